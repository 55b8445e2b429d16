"""The skill score: how well a set of skills will serve tasks that are not yet known, without any learning.

For a start and a goal, take all plans with the fewest top-level choices whose last one ends at the goal.
Their *description* is the bits that it takes to name one: −log₂ of the chance that random choices follow
any. Their *detour* is their mean steps, weighted by that chance, over those of the shortest path. An agent
soon finds a plan that has a short description, and then keeps its detour. Lower is better.
"""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable, record
from skillexp.mdp.dynamics import Dynamics
from skillexp.skills.table import VALUED, SkillTable, find_entry

DETOUR_POWER = 1.5  # fitted to regret in rooms, mazes and Hanoi
_GOLDEN = (5**0.5 - 1) / 2  # Its multiples spread evenly, however many are taken.
# Where an entry's skill ends, and in how many steps. Those are 0 before it is followed. While it is, they are
# minus the steps to the entry by which it goes on, and `state` holds that entry.
_JUMP = record(state="i4", steps="i4")
# The plans to a state: their choices, their summed steps × chance, and their chance in units of 2^−bits.
_PLANS = record(choices="i8", steps="f8", chance="f8", bits="f8")


class SkillScore(NamedTuple):
    """Geometric means over starts, and over the goals at least the median distance from each."""

    score: float  # description × detour ** DETOUR_POWER
    description: float  # bits
    detour: float  # 1 for a shortest path
    choices: float  # in the plan


def score_table(dynamics: Dynamics, table: SkillTable, starts: int, skipped: int = 0) -> SkillScore | None:
    """From so many starts of a fixed sequence, after the `skipped` ones. None if they lead nowhere."""
    acting = np.flatnonzero(dynamics.first_move[1:] > dynamics.first_move[:-1])
    if starts < len(acting):
        acting = acting[
            (np.arange(skipped + 1, skipped + starts + 1) * _GOLDEN % 1 * len(acting)).astype(int)
        ]
    entries, states, logs = len(table.skill), dynamics.states, np.zeros(4)
    jumps = _Jumps(np.zeros(entries, _JUMP), np.empty((entries + 1, 2), np.int32))
    _score(dynamics, table, acting, jumps, np.empty((2, states), _PLANS), np.empty(states, np.int32), logs)
    if logs[3] == 0:
        return None
    description, detour, choices = np.exp(logs[:3] / logs[3]).tolist()
    return SkillScore(description * detour**DETOUR_POWER, description, detour, choices)


class _Plan(NamedTuple):
    choices: int
    steps: float
    chance: float  # in units of 2^−bits, so that a long plan's does not round to 0
    bits: float


class _Jumps(NamedTuple):
    """Where skills lead, worked out when a search first asks."""

    of: np.ndarray  # _JUMP [entries]
    stack: np.ndarray  # [entries, 2]: the states and entries that are being followed


@hot
def _score(
    dynamics: Dynamics,
    table: SkillTable,
    starts: np.ndarray,
    jumps: _Jumps,
    plans: np.ndarray,
    queue: np.ndarray,
    logs: np.ndarray,
) -> None:
    """Add to `logs` each start's mean logarithms of description, detour and choices, and then 1."""
    for start in starts:
        reached = len(queue)
        for with_skills in range(2):
            reached = _search(dynamics, table, jumps, with_skills, start, plans[with_skills], queue[:reached])
            if not with_skills:
                median = max(plans[0, queue[reached // 2]].choices, 1)
        description = detour = choices = goals = 0.0
        for goal in range(len(queue)):
            plan, shortest = plans[1, goal], plans[0, goal]
            if shortest.choices >= median:
                description, detour = (
                    description + np.log(max(plan.bits - np.log2(plan.chance), 1)),
                    detour + np.log(plan.steps / plan.chance / shortest.choices),
                )
                choices, goals = choices + np.log(plan.choices), goals + 1
        if goals:
            for part, total in enumerate((description, detour, choices, goals)):
                logs[part] += total / goals


@portable
def _follow(
    dynamics: Dynamics, table: SkillTable, jumps: np.ndarray, stack: np.ndarray, state: int, entry: int
) -> None:
    """Find the jump of an entry, and first those of the entries that it calls or goes on by."""
    depth, stack[0, 0], stack[0, 1] = 1, state, entry
    while depth:
        state, entry = index(stack[depth - 1, 0]), index(stack[depth - 1, 1])
        jump, called = jumps[entry], index(table.call[entry])
        if jump.steps < 0:
            rest = jumps[jump.state]
            jump.state, jump.steps, depth = rest.state, rest.steps - jump.steps, depth - 1
        elif table.call[called] >= 0 and jumps[called].steps == 0:
            stack[depth, 0], stack[depth, 1], depth = state, called, depth + 1
        else:
            jump.steps = -max(jumps[called].steps, 1)
            state, onward = _next(dynamics, table, jumps, state, entry)
            if onward < 0:
                jump.state, jump.steps, depth = state, -jump.steps, depth - 1
            else:
                jump.state = onward
                if jumps[onward].steps == 0:
                    stack[depth, 0], stack[depth, 1], depth = state, onward, depth + 1


@portable
def _next(
    dynamics: Dynamics, table: SkillTable, jumps: np.ndarray, state: int, entry: int
) -> tuple[int, int]:
    """The state that the entry's choice leads to, and the entry by which its skill goes on there, or −1.

    Under chance an action takes its likeliest outcome that closes no loop. A skill ends where all would.
    """
    called, skill = index(table.call[entry]), table.skill[entry]
    if table.call[called] >= 0:
        state = index(jumps[called].state)
        onward = find_entry(table, state, skill)
        return state, onward if onward >= 0 and jumps[onward].steps >= 0 else -1
    move, likeliest, onward = dynamics.first_move[state] + called - table.first_entry[state], 0.0, -1
    first, stop = index(dynamics.first_outcome[move]), index(dynamics.first_outcome[move + 1])
    usual = first
    for outcome in range(first + 1, stop):
        usual = outcome if dynamics.probability[outcome] > dynamics.probability[usual] else usual
    # The likeliest of all goes first, and mostly saves the others' search.
    for turn in range(first - 1, stop):
        outcome = index(usual if turn < first else turn)
        if dynamics.probability[outcome] > likeliest:
            then = index(dynamics.next_state[outcome])
            found = -1 if dynamics.ends[outcome] else find_entry(table, then, skill)
            if found < 0 or jumps[found].steps >= 0:
                likeliest, state, onward = dynamics.probability[outcome], then, found
    return state, onward


@portable
def _search(
    dynamics: Dynamics,
    table: SkillTable,
    jumps: _Jumps,
    with_skills: int,
    start: int,
    plans: np.ndarray,
    queue: np.ndarray,
) -> int:
    """Breadth-first search for the plans to each state. Return how many it reached, which `queue` lists.

    It stops once `queue` is full and no further plan can be as short, which spares it the largest layer.
    """
    for state in range(len(plans)):
        plans[state].choices = -1
    done, reached = 0, _add(plans, queue, index(0), index(start), _Plan(index(0), 0.0, 1.0, 0.0))
    while done < reached:
        if reached == len(queue) and plans[queue[done]].choices == plans[queue[reached - 1]].choices:
            break
        state, done = index(queue[done]), done + 1
        first_move, stop_move = dynamics.first_move[state], dynamics.first_move[state + 1]
        first = index(table.first_entry[state] + stop_move - first_move)
        stop, offered = index(table.first_entry[state + 1]) * with_skills, stop_move - first_move
        for entry in range(first, stop):
            offered += table.role[index(entry)] == VALUED
        so_far = plans[state]
        choices, steps, bits = so_far.choices + 1, so_far.steps / so_far.chance, so_far.bits
        chance = so_far.chance / max(offered, 1)
        if chance < 1e-30 or chance > 1e30:
            chance, bits = 1.0, bits - np.log2(chance)
        for outcome in range(dynamics.first_outcome[first_move], dynamics.first_outcome[stop_move]):
            onward = _Plan(choices, steps + 1, chance * dynamics.probability[outcome], bits)
            reached = _add(plans, queue, reached, index(dynamics.next_state[outcome]), onward)
        for entry in range(first, stop):
            if table.role[index(entry)] == VALUED:
                jump = jumps.of[index(entry)]
                if jump.steps == 0:
                    _follow(dynamics, table, jumps.of, jumps.stack, state, entry)
                reached = _add(
                    plans, queue, reached, index(jump.state), _Plan(choices, steps + jump.steps, chance, bits)
                )
    return reached


@portable
def _add(plans: np.ndarray, queue: np.ndarray, reached: int, state: int, new: _Plan) -> int:
    """Count a plan to this state, unless it has one with fewer choices. Return the new count of states."""
    known = plans[state]
    if known.choices < 0:
        known.choices, known.steps, known.chance, known.bits = new.choices, 0.0, 0.0, new.bits
        queue[reached], reached = state, reached + 1
    if known.choices == new.choices:
        chance = new.chance if known.bits == new.bits else new.chance * np.exp2(known.bits - new.bits)
        known.chance += chance
        known.steps += chance * new.steps
    return reached
