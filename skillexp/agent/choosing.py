"""Choosing at the top level, and following skills from state to state."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import below, hot, uniform
from skillexp.mdp.sampling import draw
from skillexp.mdp.task import MDP
from skillexp.skills.table import PASSING, VALUED, SkillTable, find_entry

UNKNOWN = np.iinfo(np.int32).max


class Mind(NamedTuple):
    """What training and evaluation share."""

    values: np.ndarray  # float64 [entries]: Q; −∞ for an entry that has none
    best: np.ndarray  # float64 [states]: the highest Q in each
    onward: np.ndarray  # int32 [entries]: where its skill went on last time, or ~state if it ended there
    tied: np.ndarray  # int32: room for one state's entries


def new_mind(table: SkillTable, initial_value: float) -> Mind:
    return Mind(
        np.where(table.role == VALUED, float(initial_value), -np.inf),
        np.full(len(table.first_entry) - 1, float(initial_value)),
        np.full(len(table.skill), UNKNOWN, np.int32),
        np.empty(len(table.level) + 1, np.int32),
    )


@hot
def greedy(table: SkillTable, mind: Mind, state: int, stream: np.ndarray) -> int:
    """An entry with the highest value; ties are broken uniformly."""
    best, ties = mind.best[state], 0
    for entry in range(table.first_entry[state], table.first_entry[state + 1]):
        mind.tied[ties] = entry
        ties += mind.values[entry] == best
    return mind.tied[below(stream, ties) if ties > 1 else 0]


@hot
def epsilon_greedy(table: SkillTable, mind: Mind, state: int, epsilon: float, stream: np.ndarray) -> int:
    if uniform(stream) >= epsilon:
        return greedy(table, mind, state, stream)
    first, stop = table.first_entry[state], table.first_entry[state + 1]
    while True:
        entry = first + below(stream, stop - first)
        if table.role[entry] != PASSING:
            return entry


@hot
def going_on(table: SkillTable, mind: Mind, entry: int, state: int) -> int:
    """The entry by which this entry's skill goes on in `state`, or −1 if it ends there.

    A choice nearly always leads where it led before, so the last answer is kept.
    """
    known = mind.onward[entry]
    if table.first_entry[state] <= known < table.first_entry[state + 1]:
        return known
    if known == ~state:
        return -1
    found = find_entry(table, state, table.skill[entry])
    mind.onward[entry] = found if found >= 0 else ~state
    return found


@hot
def draw_start(mdp: MDP, stream: np.ndarray) -> int:
    return mdp.starts[draw(mdp.start_probability, 0, len(mdp.starts), stream)]


@hot
def draw_outcome(mdp: MDP, move: int, stream: np.ndarray) -> int:
    return draw(mdp.probability, mdp.first_outcome[move], mdp.first_outcome[move + 1], stream)
