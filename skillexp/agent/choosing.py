"""Choosing at the top level, and following skills from state to state."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import below, hot, index, record, uniform
from skillexp.mdp.sampling import draw
from skillexp.mdp.task import MDP
from skillexp.skills.table import PASSING, VALUED, SkillTable, find_entry

# What is remembered about entries has at most this many slots, which the entries of a larger table share.
SLOTS = 2**24
# Where an entry's skill went on last time, or ~state if it ended there.
ONWARD = record(entry="i4", found="i4")
# A state's highest Q, how many entries have it, and the first of them.
TOP = record(best="f8", ties="u4", leader="u4")


class Mind(NamedTuple):
    """The Q-table, and what is kept so as not to search it or the skill table at every step."""

    values: np.ndarray  # float64 [entries]: Q; −∞ for an entry that has none
    top: np.ndarray  # TOP [states]
    onward: np.ndarray  # ONWARD [slots]


def new_mind(table: SkillTable, values: np.ndarray | float) -> Mind:
    """`values` is one for all entries, or one for each."""
    states, entries = len(table.first_entry) - 1, len(table.skill)
    values = np.where(table.role == VALUED, values, np.float64(-np.inf))
    mind = Mind(values, np.empty(states, TOP), np.zeros(min(entries, SLOTS), ONWARD))
    rank_all(table, mind)
    return mind


@hot
def rank(table: SkillTable, mind: Mind, state: int) -> None:
    """Find a state's top afresh, in one pass without branches."""
    first, stop = index(table.first_entry[state]), index(table.first_entry[state + 1])
    best, ties, leader = -np.inf, 0, first
    for entry in range(first, stop):
        value = mind.values[index(entry)]
        ties = 1 if value > best else ties + (value == best)
        leader = entry if value > best else leader
        best = max(best, value)
    top = mind.top[state]
    top.best, top.ties, top.leader = best, ties, leader


@hot
def rank_all(table: SkillTable, mind: Mind) -> None:
    for state in range(len(mind.top)):
        rank(table, mind, state)


@hot
def greedy(mind: Mind, state: int, stream: np.ndarray) -> int:
    """An entry with the highest value; ties are broken uniformly."""
    top = mind.top[state]
    entry, ties_to_pass = index(top.leader), below(stream, top.ties)
    while ties_to_pass:
        entry += 1
        ties_to_pass -= mind.values[index(entry)] == top.best
    return entry


@hot
def epsilon_greedy(table: SkillTable, mind: Mind, state: int, epsilon: float, stream: np.ndarray) -> int:
    if uniform(stream) >= epsilon:
        return greedy(mind, state, stream)
    first, stop = table.first_entry[state], table.first_entry[state + 1]
    while True:
        entry = index(first + below(stream, stop - first))
        if table.role[entry] != PASSING:
            return entry


@hot
def going_on(table: SkillTable, mind: Mind, entry: int, state: int) -> int:
    """The entry by which this entry's skill goes on in `state`, or −1 if it ends there.

    A choice nearly always leads where it led before, so the last answer is kept.
    """
    known = mind.onward[entry & (SLOTS - 1)]
    if known.entry == entry:
        if table.first_entry[state] <= known.found < table.first_entry[state + 1]:
            return index(known.found)
        if known.found == ~state:
            return -1
    found = find_entry(table, state, table.skill[entry])
    known.entry, known.found = entry, found if found >= 0 else ~state
    return found


@hot
def draw_start(mdp: MDP, stream: np.ndarray) -> int:
    if len(mdp.starts) == 1:
        return index(mdp.starts[0])
    # With equal weights the first guess is right, however many starts there are.
    chance = uniform(stream)
    start = int(chance * len(mdp.starts))
    while chance < mdp.start_bounds[start]:
        start -= 1
    while chance >= mdp.start_bounds[start + 1]:
        start += 1
    return index(mdp.starts[start])


@hot
def draw_outcome(mdp: MDP, move: int, stream: np.ndarray) -> int:
    if len(mdp.first_outcome) == len(mdp.next_state) + 1:
        return index(move)
    return index(draw(mdp.probability, mdp.first_outcome[move], mdp.first_outcome[move + 1], stream))
