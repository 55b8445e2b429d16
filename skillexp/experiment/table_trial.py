"""A trial in a domain that has a table, through each phase of the world."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from skillexp.agents.building import new_agent
from skillexp.discovery.kinds import Discovery, Hierarchy
from skillexp.experiment.changes import Phase, phase_ends
from skillexp.experiment.learner import Learner
from skillexp.experiment.rebuilding import renumbered_discovery
from skillexp.experiment.result import Snapshot, Trial
from skillexp.experiment.trial import Setup, TrialRecord, TrialRunner, empty_table
from skillexp.mdp.domain import Domain
from skillexp.mdp.dynamics import spans
from skillexp.models.belief import Belief, learned_belief, true_belief
from skillexp.models.counts import CountModel, new_count_model
from skillexp.models.known import TrueModel
from skillexp.skills.build import Built
from skillexp.skills.reshaping import menu_of, renumbered, resized
from skillexp.skills.table import Menu


class TableTrial(TrialRunner):
    def __init__(
        self,
        setup: Setup,
        index: int,
        phases: Sequence[Phase],
        streams: tuple[np.ndarray, np.ndarray],
        given: tuple[Built, Discovery] | None,
    ) -> None:
        """`given` holds the skills that a known model starts with. A learned one starts with nothing."""
        self._phases, self._phase = phases, phases[0]
        states, actions = self._domain.states, len(self._domain.action_names)
        built, found = given or (Built(empty_table(actions), []), None)
        table = built.table
        model: Any = TrueModel(states, None if setup.only is None else np.zeros(states, np.int64))
        if given is None:
            model = new_count_model(states, actions, setup.model.memory)
        elif states > len(table.first_entry) - 1:  # Later phases have more.
            found = renumbered_discovery(found, np.arange(len(table.first_entry) - 1), states)
            table = resized(table, len(table.first_entry) - 1, states, 0)
        agent = new_agent(setup.agent, table, streams)
        learner = Learner(phases[0].scored.mdp(self._domain), model, agent, setup.protocol, streams)
        super().__init__(setup, index, learner, found, built)

    @property
    def _domain(self) -> Domain:
        return self._phase.domain

    def run(self, report: Callable[[int], object]) -> TrialRecord:
        ends = phase_ends(len(self._phases), self._setup.protocol)
        for number, (phase, end) in enumerate(zip(self._phases, ends, strict=True)):
            if number:
                self._enter(phase)
            self._train(end, report, end_episode=number + 1 < len(ends))
        tasks = [phase.scored for phase in self._phases]
        size = _cluster_size(self._in_world(self._found), tasks[0].goal)
        return self._record()._replace(tasks=tasks, goal_cluster_size=size)

    def in_full(self) -> Trial:
        """Its states are those of the last phase's domain."""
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

    def _belief(self, menu: Menu | None) -> Belief:
        learner, domain = self._learner, self._domain
        if not isinstance(learner.model, CountModel):
            return true_belief(domain)
        menu = menu or menu_of(learner.agent.table, learner.states)
        return learned_belief(learner.model, menu, domain.state_names, domain.action_names)

    def _snapshot(self) -> Snapshot | None:
        if (number := self._observations()) is None and len(self._phases) == 1:
            return None
        known = np.ones(self._domain.states, np.bool_)
        if number is not None:
            known = np.bincount(number, minlength=len(known)) > 0
        step, task = self._learner.steps, self._phase.scored.task
        return Snapshot(step, self._domain, task, known, self._in_world(self._found))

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
        return None if all(map(np.array_equal, old, new, strict=True)) else new

    def _observations(self) -> np.ndarray | None:
        """The world's number for each of the agent's states, or None if they are the same."""
        model = self._learner.model
        return model.states["observation"][: model.states_met] if isinstance(model, CountModel) else None

    def _in_world(self, found: Discovery) -> Discovery:
        number = self._observations()
        return found if number is None else renumbered_discovery(found, number, self._domain.states)


def _cluster_size(found: Discovery, goal: int) -> int:
    if not isinstance(found, Hierarchy) or len(found.labels) == 0 or goal < 0 or found.labels[0, goal] < 0:
        return 0
    return int(np.count_nonzero(found.labels[0] == found.labels[0, goal]))
