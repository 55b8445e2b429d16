"""A trial in an environment, whose states exist only once the agent has met them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from skillexp.agents.building import new_agent
from skillexp.agents.sarsa import Sarsa, new_sarsa
from skillexp.experiment.learner import Learner
from skillexp.experiment.rebuilding import renumbered_discovery
from skillexp.experiment.result import Snapshot, Trial
from skillexp.experiment.trial import Setup, TrialRecord, TrialRunner, empty_table
from skillexp.mdp.domain import Domain
from skillexp.mdp.task import Task
from skillexp.models.belief import Belief, counted_dynamics, learned_belief
from skillexp.models.counts import new_count_model
from skillexp.settings import SarsaLambda
from skillexp.skills.build import Built
from skillexp.skills.reshaping import menu_of, resized
from skillexp.skills.table import Menu
from skillexp.worlds.live import LiveWorlds


class EnvironmentTrial(TrialRunner):
    steps_at_a_time = 2**12

    def __init__(self, setup: Setup, index: int, live: LiveWorlds) -> None:
        self._live, streams = live, (live.training.stream, live.testing.stream)
        table = empty_table(actions := len(live.environment.action_names))
        model = new_count_model(live.observations, actions, setup.model.memory, may_change=False)
        agent: Any
        if isinstance(setup.agent, SarsaLambda):
            agent = new_sarsa(setup.agent, table, live.seen, live.environment.bounds()[0], streams[0])
        else:
            agent = new_agent(setup.agent, table, streams, may_change=False)
        learner = Learner((live.training, live.testing), model, agent, setup.protocol, streams)
        super().__init__(setup, index, learner, None, Built(table, []))

    def run(self, report: Callable[[int], object]) -> TrialRecord:
        def check_and_report(steps: int) -> None:
            self._live.check()
            report(steps)

        self._train(self._learner.steps_left, check_and_report)
        return self._record()

    def in_full(self) -> Trial:
        """Its domain is the states that training met, with the outcomes and rewards that it counted."""
        agent, live, states = self._learner.agent, self._live, self._learner.states
        model: Any = self._learner.model
        met, (dynamics, rewards) = model.states[:states], counted_dynamics(model)
        observations, starts = met["observation"], np.flatnonzero(met["is_start"]).astype(np.int32)
        goals = np.flatnonzero(live.are_goals(observations)).astype(np.int32)
        task = Task(starts, np.full(len(starts), 1 / len(starts)), goals, reward=rewards)
        names, environment = tuple(live.state_names[each] for each in observations.tolist()), live.environment
        layout = live.layout(observations)
        domain = Domain(dynamics, task, names, environment.action_names, environment.schedule, layout)

        def on_all_states(found: Any) -> Any:
            return renumbered_discovery(found, np.arange(states), states)

        found = {id(each.found): on_all_states(each.found) for each in self._snapshots}
        snapshots = [
            Snapshot(each.step, domain, task, np.arange(states) < len(each.seen), found[id(each.found)])
            for each in self._snapshots
        ]
        table = resized(agent.table, states, states, 0)
        values, own = agent.final_values(states)[: len(table.skill)], getattr(agent, "own", None)
        own = agent if isinstance(agent, Sarsa) else own
        visits, replica = met["visits"].copy(), live.replica(observations)
        return Trial(domain, task, on_all_states(self._found), table, values, own, snapshots, visits, replica)

    def _belief(self, menu: Menu | None) -> Belief:
        learner, live = self._learner, self._live
        model: Any = learner.model
        menu = menu_of(learner.agent.table, learner.states)
        return learned_belief(model, menu, live.state_names, live.environment.action_names)

    def _snapshot(self) -> Snapshot | None:
        """It covers the states so far, and gets its domain and its task once the trial has ended."""
        if isinstance(self._learner.agent, Sarsa):  # It has no states that could grow.
            return None
        unknown: Any = None
        return Snapshot(
            self._learner.steps, unknown, unknown, np.ones(self._learner.states, np.bool_), self._found
        )
