"""One trial's agent, which trains a number of steps at a time and is evaluated on schedule."""

from typing import NamedTuple

import numpy as np

from skillexp.agent.choosing import Mind, new_mind
from skillexp.agent.evaluation import Exam, evaluate, new_exam
from skillexp.agent.training import FOOTPRINT, FRAME, POSITION, Rates, Walk, train
from skillexp.compiled import hot
from skillexp.mdp.task import MDP
from skillexp.settings import Agent
from skillexp.skills.table import SkillTable


class Course(NamedTuple):
    """The `training.*` and `evaluation.*` settings, with the domain's defaults filled in."""

    epochs: int
    epoch_steps: int
    every: int
    evaluation_steps: int
    evaluation_runs: int
    restart: bool


class Curves(NamedTuple):
    train_return: np.ndarray  # [epochs]
    eval_return: np.ndarray  # [evaluations]


class Learner:
    """The result does not depend on how the steps are divided among calls of `advance`."""

    def __init__(
        self,
        mdp: MDP,
        table: SkillTable,
        agent: Agent,
        course: Course,
        training: np.ndarray,
        evaluation: np.ndarray,
    ) -> None:
        """`training` and `evaluation` are random streams."""
        levels = int(table.level[-1]) + 1
        self.mdp, self.table, self.course = mdp, table, course
        self.rates = Rates(float(agent.alpha), float(agent.gamma), float(agent.epsilon), agent.n_step)
        self.mind = new_mind(table, agent.initial_value)
        position = np.array([(0, -1, 0, 0, -1)], POSITION)
        frames, trail = np.zeros(levels, FRAME), np.zeros(256, FOOTPRINT)
        self.walk = Walk(position, frames, trail, np.zeros(levels, np.int64), training)
        self.exam = new_exam(
            table, course.evaluation_steps, course.evaluation_runs, course.restart, evaluation
        )
        self.curves = Curves(np.zeros(course.epochs), np.zeros(course.epochs // course.every))
        self.steps = 0

    @property
    def steps_left(self) -> int:
        return self.course.epochs * self.course.epoch_steps - self.steps

    def advance(self, steps: int) -> None:
        until = self.steps + min(steps, self.steps_left)
        while True:
            self.steps = _advance(
                self.mdp,
                self.table,
                self.mind,
                self.rates,
                self.walk,
                self.exam,
                self.course,
                self.curves,
                until,
            )
            if self.steps == until:
                return
            self.walk = self.walk._replace(trail=np.tile(self.walk.trail, 2))


@hot
def _advance(
    mdp: MDP,
    table: SkillTable,
    mind: Mind,
    rates: Rates,
    walk: Walk,
    exam: Exam,
    course: Course,
    curves: Curves,
    until: int,
) -> int:
    at = walk.position[0]
    while at.steps < until and at.trail < len(walk.trail):
        epoch = at.steps // course.epoch_steps
        epoch_end = (epoch + 1) * course.epoch_steps
        curves.train_return[epoch] = train(
            mdp, table, mind, rates, walk, min(until, epoch_end), curves.train_return[epoch]
        )
        if at.steps == epoch_end and (epoch + 1) % course.every == 0:
            curves.eval_return[epoch // course.every] = evaluate(mdp, table, mind, exam)
    return at.steps
