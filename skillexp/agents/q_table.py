"""A Q-value for each entry of the skill table, and choosing by those values."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import draw_index, hot, index, portable, uniform
from skillexp.engine.rollouts import Rollouts, recall
from skillexp.skills.ranking import TOP, rank_all
from skillexp.skills.table import PASSING, VALUED, SkillTable


class QTable(NamedTuple):
    values: np.ndarray  # float64 [entries]; −∞ for an entry that has no Q-value
    top: np.ndarray  # TOP [states], kept up to date so that no step need search for a maximum
    updates: np.ndarray  # float32 [entries]: how often each value was updated; empty unless α decays


def new_q_table(table: SkillTable, values: np.ndarray | float, count_updates: bool = False) -> QTable:
    """`values` is one for all entries, or one for each."""
    values = np.full(len(table.role), values, np.float64)
    values[table.role != VALUED] = -np.inf
    updates = np.zeros(len(values) * count_updates, np.float32)
    q = QTable(values, np.empty(len(table.first_entry) - 1, TOP), updates)
    rank_all(table.first_entry, q)
    return q


@hot
def greedy(q: QTable, state: int, stream: np.ndarray) -> int:
    """An entry with the highest value; ties are broken uniformly."""
    top = q.top[state]
    entry, ties_to_pass = index(top.leader), draw_index(stream, top.ties)
    while ties_to_pass:
        entry += 1
        ties_to_pass -= q.values[index(entry)] == top.best
    return entry


@portable
def epsilon_greedy(table: SkillTable, q: QTable, state: int, epsilon: float, stream: np.ndarray) -> int:
    """With probability `epsilon`, any entry that can start in the state; otherwise a greedy one."""
    if uniform(stream) >= epsilon:
        return greedy(q, state, stream)
    first, stop = table.first_entry[state], table.first_entry[state + 1]
    while True:
        entry = index(first + draw_index(stream, stop - first))
        if table.role[entry] != PASSING:
            return entry


@portable
def greedy_for_evaluation(
    q: QTable, state: int, rollouts: Rollouts, steps_left: int, stream: np.ndarray
) -> int:
    """As `greedy`, but nothing is drawn if the tied entries are known to do the same, as skills often do."""
    top = q.top[state]
    entry, ties = index(top.leader), top.ties
    if ties > 1:
        first = recall(rollouts, entry)
        # Cut short, two ways to one place could earn differently.
        alike = 0 < first.steps <= steps_left
        while alike and ties > 1:
            entry += 1
            if q.values[index(entry)] == top.best:
                alike, ties = recall(rollouts, entry) == first, ties - 1
        if not alike:
            return greedy(q, state, stream)
    return index(top.leader)
