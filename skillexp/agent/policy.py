"""The greedy policy that an agent has learned."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from skillexp.agent.choosing import greedy, new_mind
from skillexp.agent.evaluation import ascend, descend
from skillexp.compiled import new_stream
from skillexp.skills.table import SkillTable, moves_of


class Trained(Protocol):
    @property
    def skills(self) -> SkillTable: ...
    @property
    def values(self) -> np.ndarray: ...


def greedy_moves(table: SkillTable, values: np.ndarray) -> np.ndarray:
    """The move that the best choice in each state begins with; −1 at endings. Of ties, the first is shown."""
    moves, acting = np.full(len(table.first_entry) - 1, -1), np.diff(table.first_entry) > 0
    moves[acting] = moves_of(table, new_mind(table, values).top["leader"][acting])
    return moves


def play(trial: Trained, first_state: int, step: Callable[[int], int | None], seed: int | None = 0) -> None:
    """Act greedily for one episode in an outside environment, as evaluation does.

    `step(action)` returns the next state, or None once the episode is over or cut off. Both are indices
    into the domain's names. `seed` breaks ties.
    """
    table, stream = trial.skills, new_stream(np.random.default_rng(seed))
    mind = new_mind(table, trial.values)
    actions = table.skill[table.call < 0]
    stack, depth = np.zeros(table.level[-1] + 1, np.int32), 0
    state: int | None = first_state
    while state is not None and table.first_entry[state] < table.first_entry[state + 1]:
        depth = ascend(table, mind, stack, depth, int(state))
        entry = table.call[stack[depth - 1]] if depth else greedy(mind, int(state), stream)
        move, depth = descend(table, stack, depth, int(entry))
        state = step(int(actions[move]))
