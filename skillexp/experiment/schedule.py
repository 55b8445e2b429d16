"""Filling in the training and evaluation settings that are left to the domain."""

from skillexp.errors import InputError
from skillexp.mdp.domain import Domain
from skillexp.settings import Evaluation, Training


def resolve(domain: Domain, training: Training, evaluation: Evaluation) -> tuple[Training, Evaluation]:
    own = domain.schedule
    epochs = training.epochs or own.epochs
    if evaluation.every > epochs:
        raise InputError(
            f"evaluation.every={evaluation.every} would never evaluate. Lower it to at most {epochs}."
        )
    mode, steps = evaluation.mode or own.evaluation_mode, evaluation.steps or own.evaluation_steps
    return (
        Training(epochs, training.epoch_steps or own.epoch_steps),
        Evaluation(mode, steps, evaluation.runs, evaluation.every),
    )
