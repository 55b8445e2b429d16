"""Choosing at the top level, and following skills from state to state."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import below, hot, index, uniform
from skillexp.mdp.sampling import draw
from skillexp.mdp.task import MDP
from skillexp.skills.table import PASSING, VALUED, SkillTable, find_entry


class Mind(NamedTuple):
    """The Q-table, and what is kept so as not to search it or the skill table at every step."""

    values: np.ndarray  # float64 [entries]: Q; −∞ for an entry that has none
    best: np.ndarray  # float64 [states]: the highest Q in each
    ties: np.ndarray  # uint32 [states]: how many entries have it; 0 until they are listed
    tied: np.ndarray  # uint32 [entries]: those entries, from the state's first place on
    onward: np.ndarray  # int32 [entries]: where its skill went on last time, or ~state if it ended there


def new_mind(table: SkillTable, initial_value: float) -> Mind:
    states, entries = len(table.first_entry) - 1, len(table.skill)
    values = np.where(table.role == VALUED, float(initial_value), -np.inf)
    best = np.full(states, float(initial_value))
    return Mind(
        values, best, np.zeros(states, np.uint32), np.empty(entries, np.uint32), np.zeros(entries, np.int32)
    )


@hot
def rank(table: SkillTable, mind: Mind, state: int) -> None:
    """Find a state's highest value afresh, and list the entries that have it."""
    first, stop = index(table.first_entry[state]), index(table.first_entry[state + 1])
    best, place = -np.inf, first
    for entry in range(first, stop):
        best = max(best, mind.values[index(entry)])
    for entry in range(first, stop):
        mind.tied[index(place)] = entry
        place += mind.values[index(entry)] == best
    mind.best[state], mind.ties[state] = best, place - first


@hot
def count_ties(table: SkillTable, mind: Mind, state: int) -> int:
    if mind.ties[state] == 0:
        rank(table, mind, state)
    return index(mind.ties[state])


@hot
def tied_entry(table: SkillTable, mind: Mind, state: int, which: int) -> int:
    return index(mind.tied[index(table.first_entry[state] + which)])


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

    A choice nearly always leads where it led before, so the last answer is kept. A state's first
    entry is an action, so the 0 that `onward` begins with is never taken for an answer.
    """
    known = mind.onward[entry]
    if table.first_entry[state] < known < table.first_entry[state + 1]:
        return index(known)
    if known == ~state:
        return -1
    found = find_entry(table, state, table.skill[entry])
    mind.onward[entry] = found if found >= 0 else ~state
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
