"""One trial: training, with the skills rebuilt whenever that is due. Its subclasses supply the world."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from skillexp.discovery.baselines.controls import primitive
from skillexp.discovery.calling import Method, function_of
from skillexp.discovery.kinds import Discovery
from skillexp.engine.driver import Curves, Protocol
from skillexp.engine.interfaces import Handover
from skillexp.experiment.learner import Learner
from skillexp.experiment.rebuilding import Rebuild, Rebuilder
from skillexp.experiment.result import Snapshot, Trial
from skillexp.experiment.seeds import Purpose, rng_for
from skillexp.experiment.tasks import ScoredTask
from skillexp.models.belief import Belief
from skillexp.models.counts import CountModel
from skillexp.settings import Skills
from skillexp.skills.build import Built
from skillexp.skills.effects import LevelFacts
from skillexp.skills.macro_q import Effort
from skillexp.skills.table import Menu, SkillTable, assemble

MOST_SNAPSHOTS = 64


@dataclass(frozen=True)
class Setup:
    """What the trials of a run have in common."""

    method: Method
    skills: Skills
    agent: Any
    model: Any
    protocol: Protocol
    seed: int
    stage: Callable[[str], AbstractContextManager[None]]  # times the stage of that name
    stop: Event
    only: int | None  # a trial that runs alone; it is kept in full in place of trial 0, with its visits

    @property
    def has_skills(self) -> bool:
        """False for the method that never finds any, which needs no rebuilds and gets no frontier skills."""
        return function_of(self.method) is not primitive


class TrialRecord(NamedTuple):
    """What is kept of every trial."""

    curves: Curves
    levels: list[LevelFacts]  # of the last skills
    effort: Effort  # of every build
    uses: np.ndarray
    rebuilds: list[Rebuild]
    states_seen: int
    backups: int
    tasks: list[ScoredTask] | None = None  # of each phase; None without a table
    goal_cluster_size: int = 0


def empty_table(actions: int) -> SkillTable:
    """That of an agent that has met no state yet."""
    return assemble(Menu(np.zeros(1, np.int32), np.empty(0, np.int32)), actions, [])


class TrialRunner(ABC):
    steps_at_a_time = 2**18  # between two looks at the progress bar and at Ctrl-C

    def __init__(self, setup: Setup, index: int, learner: Learner, found: Discovery, built: Built) -> None:
        """The learner starts with the skills `built`, from `found`."""
        self._setup, self._index, self._learner = setup, index, learner
        self._found, self._effort, levels = found, built.effort, built.levels
        self._levels: Callable[[], list[LevelFacts]] = lambda: levels
        self._is_kept = index == (setup.only or 0)
        self._rebuilds: list[Rebuild] = []
        self._snapshots: list[Snapshot] = []
        if isinstance(model := learner.model, CountModel) and setup.has_skills:
            if setup.model.frontier:
                table = learner.agent.table
                learner.hand_over(Handover(table, np.empty(0, np.int32), frontier_stop=len(table.level)))
            model.await_rebuild(setup.model.growth)

    @abstractmethod
    def run(self, report: Callable[[int], object]) -> TrialRecord:
        """`report` is told of the steps as they are done."""

    @abstractmethod
    def in_full(self) -> Trial:
        """The trial as it ended."""

    @abstractmethod
    def _belief(self, menu: Menu | None) -> Belief:
        """What the skills are built from now. A `menu` holds the allowed actions, if they have changed."""

    @abstractmethod
    def _snapshot(self) -> Snapshot | None:
        """The present moment, unless neither the skills nor the world can ever change."""

    def _train(self, end: int, report: Callable[[int], object], end_episode: bool = False) -> None:
        """Train up to step `end`, which with `end_episode` truncates the episode."""
        learner = self._learner
        # Without rebuilds, what the kept trial has seen is noted each time its steps have doubled.
        watched = self._is_kept and isinstance(learner.model, CountModel) and not self._setup.has_skills
        self._take_snapshot()
        while learner.steps < end and not self._setup.stop.is_set():
            before = learner.steps
            steps = min(max(before, 100) if watched else end, self.steps_at_a_time, end - before)
            with self._setup.stage("agent"):
                learner.advance(steps, end_episode=end_episode and before + steps == end)
            report(learner.steps - before)
            if learner.steps < end and learner.is_due():
                self._rebuild()
            elif watched:
                self._take_snapshot()
        self._take_snapshot()

    def _record(self) -> TrialRecord:
        learner, backups = self._learner, getattr(self._learner.agent, "backups", 0)
        with self._setup.stage("skills" if self._rebuilds else "agent"):
            levels = self._levels()
        skills = levels, self._effort, learner.agent.uses, self._rebuilds
        return TrialRecord(learner.curves, *skills, learner.states, backups)

    @cached_property
    def _rebuilder(self) -> Rebuilder:
        setup = self._setup
        rng = rng_for(setup.seed, self._index, Purpose.REBUILDS)
        model = setup.model if setup.has_skills else None
        return Rebuilder(
            setup.method, setup.skills, model, rng, setup.stage, self._learner.agent.table, self._found
        )

    def _rebuild(self, menu: Menu | None = None) -> None:
        learner = self._learner
        with self._setup.stage("skills"):
            doubt = isinstance(learner.model, CountModel) and learner.model.doubt_if_contradicted()
            belief = self._belief(menu)
        rebuilt = self._rebuilder.rebuild(belief, learner.agent.table)
        with self._setup.stage("skills"):
            learner.hand_over(rebuilt.handover._replace(doubt=doubt))
        self._found, self._levels = rebuilt.found, rebuilt.planned.facts
        self._effort = self._effort.plus(rebuilt.planned.effort)
        self._rebuilds.append(Rebuild(learner.steps, belief.states, rebuilt.survival))
        self._take_snapshot()
        if isinstance(learner.model, CountModel) and self._setup.has_skills:
            learner.model.await_rebuild(self._setup.model.growth)

    def _take_snapshot(self) -> None:
        """Only the kept trial has them."""
        if not self._is_kept or (now := self._snapshot()) is None:
            return
        if self._snapshots and self._snapshots[-1].step == now.step and self._snapshots[-1].task is now.task:
            self._snapshots.pop()
        elif len(self._snapshots) >= MOST_SNAPSHOTS:
            self._snapshots = _thinned(self._snapshots)
        self._snapshots.append(now)


def _thinned(snapshots: list[Snapshot]) -> list[Snapshot]:
    """Every other snapshot, and all that begin or end a phase."""
    tasks = [object(), *(each.task for each in snapshots), object()]
    return [each for n, each in enumerate(snapshots) if n % 2 == 0 or tasks[n] is not tasks[n + 2]]
