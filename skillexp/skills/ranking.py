"""Keeping each state's highest Q-value at hand, for the agent and for skills that are learned."""

from typing import Protocol

import numpy as np

from skillexp.compiled import hot, index, portable, record

# A state's highest Q-value, how many of its entries have it, and the first of them.
TOP = record(best="f8", ties="u4", leader="u4")


class Ranked(Protocol):
    @property
    def values(self) -> np.ndarray: ...  # float64 [entries]
    @property
    def top(self) -> np.ndarray: ...  # TOP [states]


@hot
def rank(first_entry: np.ndarray, q: Ranked, state: int) -> None:
    """Find a state's top afresh, in one pass without branches."""
    first, stop = index(first_entry[state]), index(first_entry[state + 1])
    best, ties, leader, entry = -np.inf, 0, first, first
    while entry < stop:
        value = q.values[entry]
        ties = 1 if value > best else ties + (value == best)
        leader = entry if value > best else leader
        best, entry = max(best, value), index(entry + 1)
    top = q.top[state]
    top.best, top.ties, top.leader = best, ties, leader


@hot
def rank_all(first_entry: np.ndarray, q: Ranked) -> None:
    for state in range(len(q.top)):
        rank(first_entry, q, state)


@portable
def set_value(q: Ranked, state: int, entry: int, new: float) -> bool:
    """Change one Q-value. Return whether the state must now be ranked afresh."""
    old, top = q.values[entry], q.top[state]
    q.values[entry] = new
    if new > top.best:
        top.best, top.ties, top.leader = new, 1, entry
        return False
    if (new == top.best) == (old == top.best):
        return False
    if entry <= top.leader:
        return True
    # It joins or leaves the ties behind the leader.
    top.ties = top.ties + 1 if new > old else top.ties - 1
    return False
