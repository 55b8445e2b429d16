"""The greedy policy that an agent has learned."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from skillexp.agents.q_table import greedy, new_q_table
from skillexp.compiled import draw_index, new_stream
from skillexp.engine.call_stack import Follower
from skillexp.mdp.domain import Domain
from skillexp.skills.table import SkillTable, action_entries


class Trained(Protocol):
    @property
    def domain(self) -> Domain: ...
    @property
    def skills(self) -> SkillTable: ...
    @property
    def values(self) -> np.ndarray: ...


def greedy_actions(table: SkillTable, values: np.ndarray) -> np.ndarray:
    """The action that the best choice in each state begins with; −1 at endings. The first of ties counts."""
    actions, acting = np.full(len(table.first_entry) - 1, -1), np.diff(table.first_entry) > 0
    actions[acting] = table.skill[action_entries(table, new_q_table(table, values).top["leader"][acting])]
    return actions


def play(trial: Trained, first_state: int, step: Callable[[int], int | None], seed: int | None = 0) -> None:
    """Act greedily for one episode in an outside environment, as evaluation does.

    `step(action)` returns the next state, or None once the episode is over or cut off. Both are indices
    into the domain's names. `seed` breaks ties, and draws the action in a state that the agent never saw.
    """
    table, stream = trial.skills, new_stream(np.random.default_rng(seed))
    q, follower, state = new_q_table(table, trial.values), Follower(table), int(first_state)
    dynamics = trial.domain.dynamics
    while len(allowed := dynamics.action[slice(*dynamics.first_move[state : state + 2])]):
        if follower.running:
            action = follower.go_on(state)
        elif table.first_entry[state] < table.first_entry[state + 1]:
            action = follower.start(greedy(q, state, stream), state)
        else:
            action = int(allowed[draw_index(stream, len(allowed))])
        if (reached := step(action)) is None:
            return
        state = int(reached)
        follower.arrive(state)
