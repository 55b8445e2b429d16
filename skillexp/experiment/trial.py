"""One trial: training through each phase of the world, with the skills rebuilt whenever that is due."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from skillexp.agents.building import new_agent
from skillexp.discovery.baselines.controls import primitive
from skillexp.discovery.calling import Method, function_of
from skillexp.discovery.kinds import Discovery, Hierarchy
from skillexp.engine.driver import Curves, Protocol
from skillexp.engine.interfaces import Handover
from skillexp.experiment.changes import Phase, phase_ends
from skillexp.experiment.learner import Learner
from skillexp.experiment.rebuilding import Rebuild, Rebuilder, renumbered_discovery
from skillexp.experiment.result import Snapshot, Trial
from skillexp.experiment.seeds import Purpose, agent_streams, rng_for
from skillexp.experiment.tasks import ScoredTask
from skillexp.mdp.domain import Domain
from skillexp.mdp.dynamics import spans
from skillexp.models.belief import learned_belief, true_belief
from skillexp.models.counts import CountModel, new_count_model
from skillexp.models.known import TrueModel
from skillexp.settings import Skills
from skillexp.skills.build import Built, LevelFacts
from skillexp.skills.reshaping import menu_of, renumbered, resized
from skillexp.skills.table import Menu, assemble

STEPS_AT_A_TIME = 2**18
MOST_SNAPSHOTS = 64
_NO_STATES = Menu(np.zeros(1, np.int32), np.empty(0, np.int32))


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

    tasks: list[ScoredTask]  # of each phase
    curves: Curves
    goal_cluster_size: int
    levels: list[LevelFacts]  # of the last skills
    all_levels: list[LevelFacts]  # of every build
    uses: np.ndarray
    rebuilds: list[Rebuild]
    states_seen: int
    backups: int


class TrialRunner:
    def __init__(
        self, setup: Setup, index: int, phases: Sequence[Phase], given: tuple[Built, Discovery] | None
    ) -> None:
        """`given` holds the skills that a known model starts with. A learned one starts with nothing."""
        self._setup, self._index, self._phases = setup, index, phases
        self._is_kept = index == (setup.only or 0)
        self._phase, streams = phases[0], agent_streams(setup.seed, index)
        actions = len(self._domain.action_names)
        (table, self._levels), self._found = given or (Built(assemble(_NO_STATES, actions, []), []), None)
        visits = None if setup.only is None else np.zeros(self._domain.states, np.int64)
        model: Any = TrueModel(self._domain.states, visits)
        if given is None:
            model = new_count_model(self._domain.states, actions, setup.model.memory)
        elif (states := self._domain.states) > len(table.first_entry) - 1:  # Later phases have more.
            self._found = renumbered_discovery(self._found, np.arange(len(table.first_entry) - 1), states)
            table = resized(table, len(table.first_entry) - 1, states, 0)
        agent = new_agent(setup.agent, table, streams)
        self._learner = Learner(phases[0].scored.mdp(self._domain), model, agent, setup.protocol, streams)
        self._all_levels = list(self._levels)  # of every build
        self._rebuilds: list[Rebuild] = []
        self._snapshots: list[Snapshot] = []
        if given is None and setup.has_skills:
            if setup.model.frontier:
                self._learner.hand_over(Handover(table, np.empty(0, np.int32), frontier_stop=actions))
            model.await_rebuild(setup.model.growth)

    @property
    def _domain(self) -> Domain:
        return self._phase.domain

    def run(self, report: Callable[[int], object]) -> TrialRecord:
        """`report` is told of the steps as they are done."""
        learner, protocol = self._learner, self._setup.protocol
        ends = phase_ends(len(self._phases), protocol)
        # Without rebuilds, what the kept trial has seen is noted each time its steps have doubled.
        watched = self._is_kept and isinstance(learner.model, CountModel) and not self._setup.has_skills
        for number, (phase, end) in enumerate(zip(self._phases, ends, strict=True)):
            if number:
                self._enter(phase)
            self._take_snapshot()
            while learner.steps < end and not self._setup.stop.is_set():
                before = learner.steps
                steps = min(max(before, 100) if watched else STEPS_AT_A_TIME, STEPS_AT_A_TIME, end - before)
                with self._setup.stage("agent"):
                    learner.advance(steps, end_episode=before + steps == end and number + 1 < len(ends))
                report(learner.steps - before)
                if learner.steps < end and learner.is_due():
                    self._rebuild()
                elif watched:
                    self._take_snapshot()
            self._take_snapshot()
        found, tasks = self._in_world(self._found), [phase.scored for phase in self._phases]
        return TrialRecord(
            tasks,
            learner.curves,
            _cluster_size(found, tasks[0].goal),
            self._levels,
            self._all_levels,
            learner.agent.uses,
            self._rebuilds,
            learner.states,
            getattr(learner.agent, "backups", 0),
        )

    def in_full(self) -> Trial:
        """The trial as it ended, on the states of the last phase's domain."""
        agent, task = self._learner.agent, self._phase.scored.task
        model: Any = self._learner.model
        table, values = agent.table, agent.final_values(self._learner.states)
        if (number := self._observations()) is not None:
            table, old = renumbered(table, number, self._domain.states)
            values, visits = values[old], np.zeros(self._domain.states, np.int64)
            visits[number] = model.states["visits"][: len(number)]
        else:
            visits = model.visits
        found, own = self._in_world(self._found), getattr(agent, "own", None)
        return Trial(self._domain, task, found, table, values, own, self._snapshots, visits)

    def _enter(self, phase: Phase) -> None:
        learner, new_dynamics = self._learner, phase.domain is not self._domain
        self._phase = phase
        with self._setup.stage("agent"):
            learner.enter(phase.scored.mdp(phase.domain))
        if new_dynamics and (menu := self._allowed_actions()) is not None:
            self._rebuild(menu)

    def _allowed_actions(self) -> Menu | None:
        """The actions in the agent's states after a change, or None if it has no way of noticing the change.

        Like an action mask, they are shown even to an agent that must learn what the actions do.
        """
        dynamics, number = self._domain.dynamics, self._observations()
        if number is None:
            return Menu(dynamics.first_move, dynamics.action)
        old = menu_of(self._learner.agent.table, len(number))
        # A state that is gone keeps its actions, or the agent would know that it is gone.
        first = np.append(old.first_move[:-1], len(old.action) + dynamics.first_move)
        present = np.diff(dynamics.first_move)[number] > 0
        moves, first_move = spans(first, np.where(present, len(number) + number, np.arange(len(number))))
        new = Menu(first_move, np.append(old.action, dynamics.action)[moves])
        return None if all(map(np.array_equal, old, new)) else new

    @cached_property
    def _rebuilder(self) -> Rebuilder:
        setup = self._setup
        rng = rng_for(setup.seed, self._index, Purpose.REBUILDS)
        model = setup.model if setup.has_skills else None
        return Rebuilder(
            setup.method, setup.skills, model, rng, setup.stage, self._learner.agent.table, self._found
        )

    def _rebuild(self, menu: Menu | None = None) -> None:
        learner, model = self._learner, self._learner.model
        with self._setup.stage("skills"):
            doubt = isinstance(model, CountModel) and model.doubt_if_contradicted()
            if isinstance(model, CountModel):
                belief = learned_belief(
                    model, menu or menu_of(learner.agent.table, learner.states), self._domain
                )
            else:
                belief = true_belief(self._domain)
        rebuilt = self._rebuilder.rebuild(belief, learner.agent.table)
        with self._setup.stage("skills"):
            learner.hand_over(rebuilt.handover._replace(doubt=doubt))
        self._found, self._levels = rebuilt.found, rebuilt.levels
        self._all_levels += self._levels
        self._rebuilds.append(Rebuild(learner.steps, belief.states, rebuilt.survival))
        self._take_snapshot()
        if isinstance(model := learner.model, CountModel) and self._setup.has_skills:
            model.await_rebuild(self._setup.model.growth)

    def _observations(self) -> np.ndarray | None:
        """The world's number for each of the agent's states, or None if they are the same."""
        model = self._learner.model
        return model.states["observation"][: model.states_met] if isinstance(model, CountModel) else None

    def _in_world(self, found: Discovery) -> Discovery:
        number = self._observations()
        return found if number is None else renumbered_discovery(found, number, self._domain.states)

    def _take_snapshot(self) -> None:
        """Only the kept trial has them, and only if its skills or its world can change."""
        if not self._is_kept or ((number := self._observations()) is None and len(self._phases) == 1):
            return
        known = np.ones(self._domain.states, np.bool_)
        if number is not None:
            known = np.bincount(number, minlength=len(known)) > 0
        step, task = self._learner.steps, self._phase.scored.task
        if self._snapshots and self._snapshots[-1].step == step and self._snapshots[-1].task is task:
            self._snapshots.pop()
        elif len(self._snapshots) >= MOST_SNAPSHOTS:
            self._snapshots = _thinned(self._snapshots)
        self._snapshots.append(Snapshot(step, self._domain, task, known, self._in_world(self._found)))


def _thinned(snapshots: list[Snapshot]) -> list[Snapshot]:
    """Every other snapshot, and all that begin or end a phase."""
    tasks = [None, *(each.task for each in snapshots), None]
    return [each for n, each in enumerate(snapshots) if n % 2 == 0 or tasks[n] is not tasks[n + 2]]


def _cluster_size(found: Discovery, goal: int) -> int:
    if not isinstance(found, Hierarchy) or len(found.labels) == 0 or goal < 0 or found.labels[0, goal] < 0:
        return 0
    return int(np.count_nonzero(found.labels[0] == found.labels[0, goal]))
