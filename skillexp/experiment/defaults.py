"""Filling in the settings whose defaults follow the domain, and refusing combinations that make no sense."""

from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from skillexp.errors import InputError
from skillexp.mdp.domain import Domain
from skillexp.mdp.traits import task_traits
from skillexp.settings import OPTIONS, Agent, Evaluation, Section, Skills, Training, Trials

S = TypeVar("S", bound=Section)

ALPHA = 0.4
ALPHA_DECAY = 0.02


class Resolved(NamedTuple):
    """A run's settings, none of which is left to the domain."""

    agent: Any  # a built-in's settings, or what makes a user's agent
    model: Any
    change: Any
    training: Training
    evaluation: Evaluation


def resolve(
    domain: Domain,
    *,
    agent: Any = Agent(),
    model: Any = None,
    change: Any = None,
    training: Training = Training(),
    evaluation: Evaluation = Evaluation(),
    task: str = Trials.task,
    skills: Skills = Skills(),
) -> Resolved:
    """`agent`, `model` and `change` are each an option's name or settings, or None for the default option."""
    for section, kind in ((skills, Skills), (training, Training), (evaluation, Evaluation)):
        if not isinstance(section, kind):
            name = kind.__name__
            raise InputError(f"{name.lower()} must be skillexp.{name}(…), not {section!r:.60}.")
    agent, model, change = _option("agent", agent), _option("model", model), _option("change", change)
    own, traits = domain.schedule, task_traits(domain, drawn=task != "default")
    horizon = own.evaluation_steps
    time_limit = domain.time_limit or (horizon if traits.has_trap else 0)
    training = _filled(training, epochs=own.epochs, epoch_steps=own.epoch_steps, time_limit=time_limit)
    evaluation = _filled(evaluation, mode=own.evaluation_mode, steps=own.evaluation_steps)
    if evaluation.every > (training.epochs or 0):
        raise InputError(
            f"evaluation.every={evaluation.every} would never evaluate. Lower it to {training.epochs}."
        )
    if isinstance(agent, Section):
        gamma = round(1 - 1 / max(horizon, 100), 8) if traits.has_chance or traits.has_free_steps else 1.0
        agent = _filled(
            agent, alpha=ALPHA, gamma=gamma, alpha_decay=ALPHA_DECAY if traits.has_chance else 0.0
        )
    return Resolved(agent, model, change, training, evaluation)


def _filled(section: S, **defaults: object) -> S:
    """The section with these defaults for those of its settings that are None."""
    missing = {name: value for name, value in defaults.items() if getattr(section, name, False) is None}
    return replace(section, **missing)  # type: ignore[type-var]


def _option(group: str, given: Any) -> Any:
    options = OPTIONS[group]
    if given is None or (isinstance(given, str) and given in options):
        return options[given or next(iter(options))]()
    if given in options.values():
        return given()
    if type(given) in options.values() or (group == "agent" and callable(given)):
        return given
    own = ", or a class of your own" if group == "agent" else ""
    first = next(iter(options.values())).__name__
    raise InputError(
        f"{group} must be one of {', '.join(options)}, or settings such as skillexp.{first}(…){own}, "
        f"not {given!r:.60}."
    )
