"""Seeking out what has not been tried, in training alone, so that the greedy policy never pays for it."""

from typing import Any, NamedTuple

import numpy as np

from skillexp.compiled import draw_index, portable, uniform
from skillexp.skills.table import SkillTable


class Curiosity(NamedTuple):
    tried: np.ndarray  # bool [entries]
    frontier_stop: int  # the frontier skills come right after the actions, and before this skill


@portable
def curious_choice(
    table: SkillTable, curiosity: Curiosity | None, state: int, epsilon: float, stream: np.ndarray
) -> int:
    """An untried action if there is one; or else, with probability `epsilon`, a frontier skill; or −1."""
    if curiosity is None:
        return -1
    entry: Any = np.int64(table.first_entry[state])
    stop, chosen, untried = table.first_entry[state + 1], -1, 0
    while entry < stop and table.call[entry] < 0:
        if not curiosity.tried[entry]:
            untried += 1
            chosen = entry if draw_index(stream, untried) == 0 else chosen
        entry += 1
    first_skill = entry
    while entry < stop and table.skill[entry] < curiosity.frontier_stop:
        entry += 1
    if chosen >= 0:
        curiosity.tried[chosen] = True
    elif entry > first_skill and uniform(stream) < epsilon:
        chosen = first_skill + draw_index(stream, entry - first_skill)
    return chosen
