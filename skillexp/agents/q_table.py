"""A Q-value for each entry of the skill table, and choosing by those values."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import draw_index, hot, index, record, uniform
from skillexp.engine.rollouts import Rollouts, recall
from skillexp.skills.table import PASSING, VALUED, SkillTable

# A state's highest Q-value, how many of its entries have it, and the first of them.
_TOP = record(best="f8", ties="u4", leader="u4")


class QTable(NamedTuple):
    values: np.ndarray  # float64 [entries]; −∞ for an entry that has no Q-value
    top: np.ndarray  # _TOP [states], kept up to date so that no step need search for a maximum
    updates: np.ndarray  # float32 [entries]: how often each value was updated; empty unless α decays


def new_q_table(table: SkillTable, values: np.ndarray | float, count_updates: bool = False) -> QTable:
    """`values` is one for all entries, or one for each."""
    values = np.where(table.role == VALUED, values, np.float64(-np.inf))
    updates = np.zeros(len(values) * count_updates, np.float32)
    q = QTable(values, np.empty(len(table.first_entry) - 1, _TOP), updates)
    rank_all(table.first_entry, q)
    return q


@hot
def rank(first_entry: np.ndarray, q: QTable, state: int) -> None:
    """Find a state's top afresh, in one pass without branches."""
    first, stop = index(first_entry[state]), index(first_entry[state + 1])
    best, ties, leader = -np.inf, 0, first
    for entry in range(first, stop):
        value = q.values[index(entry)]
        ties = 1 if value > best else ties + (value == best)
        leader = entry if value > best else leader
        best = max(best, value)
    top = q.top[state]
    top.best, top.ties, top.leader = best, ties, leader


@hot
def rank_all(first_entry: np.ndarray, q: QTable) -> None:
    for state in range(len(q.top)):
        rank(first_entry, q, state)


@hot
def set_value(q: QTable, state: int, entry: int, new: float) -> bool:
    """Change one Q-value. Return whether the state must now be ranked afresh."""
    old, top = q.values[entry], q.top[state]
    q.values[entry] = new
    if new > top.best:
        top.best, top.ties, top.leader = new, 1, entry
        return False
    return (new == top.best) != (old == top.best)


@hot
def greedy(q: QTable, state: int, stream: np.ndarray) -> int:
    """An entry with the highest value; ties are broken uniformly."""
    top = q.top[state]
    entry, ties_to_pass = index(top.leader), draw_index(stream, top.ties)
    while ties_to_pass:
        entry += 1
        ties_to_pass -= q.values[index(entry)] == top.best
    return entry


@hot
def epsilon_greedy(table: SkillTable, q: QTable, state: int, epsilon: float, stream: np.ndarray) -> int:
    """With probability `epsilon`, any entry that can start in the state; otherwise a greedy one."""
    if uniform(stream) >= epsilon:
        return greedy(q, state, stream)
    first, stop = table.first_entry[state], table.first_entry[state + 1]
    while True:
        entry = index(first + draw_index(stream, stop - first))
        if table.role[entry] != PASSING:
            return entry


@hot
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
