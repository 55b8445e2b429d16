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


class Mind(NamedTuple):
    """The Q-table, and what is kept so as not to search it or the skill table at every step."""

    values: np.ndarray  # float64 [entries]: Q; −∞ for an entry that has none
    best: np.ndarray  # float64 [states]: the highest Q in each
    ties: np.ndarray  # uint32 [states]: how many entries have it; 0 until they are listed
    tied: np.ndarray  # [entries]: their distances from the state's first entry, listed from there on
    onward: np.ndarray  # ONWARD [slots]


def new_mind(table: SkillTable, initial_value: float) -> Mind:
    states, entries = len(table.first_entry) - 1, len(table.skill)
    values = np.where(table.role == VALUED, float(initial_value), -np.inf)
    best, tied = np.full(states, float(initial_value)), np.empty_like(table.first_caller)
    return Mind(values, best, np.zeros(states, np.uint32), tied, np.zeros(min(entries, SLOTS), ONWARD))


@hot
def rank(table: SkillTable, mind: Mind, state: int) -> None:
    """Find a state's highest value afresh, and list the entries that have it."""
    first, stop = index(table.first_entry[state]), index(table.first_entry[state + 1])
    best, place = -np.inf, first
    for entry in range(first, stop):
        best = max(best, mind.values[index(entry)])
    for entry in range(first, stop):
        mind.tied[index(place)] = entry - first
        place += mind.values[index(entry)] == best
    mind.best[state], mind.ties[state] = best, place - first


@hot
def count_ties(table: SkillTable, mind: Mind, state: int) -> int:
    if mind.ties[state] == 0:
        rank(table, mind, state)
    return index(mind.ties[state])


@hot
def tied_entry(table: SkillTable, mind: Mind, state: int, which: int) -> int:
    first = index(table.first_entry[state])
    return first + index(mind.tied[index(first + which)])


@hot
def greedy(table: SkillTable, mind: Mind, state: int, stream: np.ndarray) -> int:
    """An entry with the highest value; ties are broken uniformly."""
    return tied_entry(table, mind, state, below(stream, count_ties(table, mind, state)))


@hot
def epsilon_greedy(table: SkillTable, mind: Mind, state: int, epsilon: float, stream: np.ndarray) -> int:
    if uniform(stream) >= epsilon:
        return greedy(table, mind, state, stream)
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
