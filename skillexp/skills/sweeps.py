"""Value iteration for large skills, in time that is linear in their size.

The sweeps are Gauss–Seidel's, from the target outwards. A slip backwards reads a value that the sweep has not
reached, so plain sweeps need a round for each such slip on the way. Successive over-relaxation (Young 1950)
lets those values rise in advance, and mostly settles within a few. It can overshoot, though, and a skill
would rather wait at a value that is too high than go on. A skill that it does not settle therefore starts
again with plain sweeps, in which values only rise: wherever those are cut off, they still lead to the target.
"""

from typing import Any, NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable, record
from skillexp.skills.problem import Problem

# The most work that a skill gets, in sweeps over all its candidates.
OVER_RELAXED_SWEEPS, PLAIN_SWEEPS = 30, 60
SETTLED = 0.2  # A skill has settled once a whole sweep moves no value by more than this many steps' cost.
WEIGH_EVERY = 3  # Long sweeps between these follow the leaders alone (Puterman and Shin 1978).

# A candidate's expected reward, its chance of leading back to its own pair, how often it must be repeated to
# leave, and by what share of a change its pair's value overshoots.
_CANDIDATE = record(reward="f8", stays="f8", repeats="f8", overshoot="f8")


class _Work(NamedTuple):
    candidates: Any  # _CANDIDATE
    values: np.ndarray  # [candidates]
    leader: np.ndarray  # [pairs]: the best candidate so far
    # These two hold pair p at p + 1. A next pair of −1, where the skill ends, thus finds a value of 0.
    pair_values: np.ndarray
    stale: np.ndarray  # whether a neighbour has changed since its last backup


def value_iteration(problem: Problem, first_pair: np.ndarray) -> np.ndarray:
    """Each candidate's value. A skill's pairs must come in order of their distance from its target."""
    candidates, places = len(problem.choice), len(problem.first_candidate)
    work = _Work(
        np.empty(candidates, _CANDIDATE),
        np.empty(candidates),
        problem.first_candidate[:-1].copy(),
        np.empty(places),
        np.zeros(places, np.bool_),
    )
    _sweep_skills(problem, first_pair, work)
    return work.values


@hot
def _sweep_skills(problem: Problem, first_pair: np.ndarray, work: _Work) -> None:
    work.pair_values[0] = 0.0
    for skill, step_cost in enumerate(problem.step_cost):
        first, stop = index(first_pair[skill]), index(first_pair[skill + 1])
        for attempt in range(2):
            _start_low(problem, work, first, stop)
            if _settle(problem, work, first, stop, SETTLED * step_cost, attempt == 0):
                break


@portable
def _start_low(problem: Problem, work: _Work, first: int, stop: int) -> None:
    """Give these pairs an estimate that has been moved halfway to that of failing."""
    values = work.pair_values
    for place in range(first + 1, stop + 1):
        values[place] = 0.0
    for pair in range(first, stop):
        values[pair + 1] = _estimate(problem, work, pair)
    for place in range(first + 1, stop + 1):
        values[place] = min(values[place] - 0.1, (values[place] - 1) / 2)


@portable
def _settle(problem: Problem, work: _Work, first: int, stop: int, settled: float, over_relaxed: bool) -> bool:
    """Sweep until these pairs have settled, or the work is used up. Return whether they have.

    Soon only a few values still change, so all but the first sweep and the last pass over the others.
    """
    pairs = stop - first
    work_left = (OVER_RELAXED_SWEEPS if over_relaxed else PLAIN_SWEEPS) * pairs
    sweep, backups, whole = 0, 0, True
    while True:
        weighs_all = whole or 4 * backups < pairs or sweep % WEIGH_EVERY == 0
        sweep, backups, largest = sweep + 1, 0, 0.0
        for pair in range(first, stop):
            if whole or work.stale[pair + 1]:
                change = _back_up(problem, work, pair, weighs_all, over_relaxed)
                if change > settled / 2:
                    _mark_neighbours(problem, work, pair)
                work.stale[pair + 1], backups, largest = False, backups + 1, max(largest, change)
        # Following a leader takes about a third of a backup's time, and passing a pair a thirtieth.
        work_left -= (backups if weighs_all else backups // 3) + pairs // 30 + 1
        is_over = largest < settled or work_left <= 0
        if whole and is_over:
            return largest < settled
        whole = is_over


@portable
def _estimate(problem: Problem, work: _Work, pair: int) -> float:
    """The pair's value if each move to a pair that is further off stayed in place.

    This fills its `candidates`. The overshoot is the best one for a corridor with the same chances.
    """
    first, stop = index(problem.first_candidate[pair]), index(problem.first_candidate[pair + 1])
    best, link = -np.inf, index(problem.first_link[first])
    for candidate in range(first, stop):
        reward, later, nearer, stays = 0.0, 0.0, 0.0, 0.0
        while link < problem.first_link[candidate + 1]:
            onward, chance = problem.next_pair[link], problem.probability[link]
            reward += chance * problem.reward[link]
            later += chance * work.pair_values[index(onward + 1)]
            nearer += chance * (onward < pair)
            stays += chance * (onward == pair)
            link = index(link + 1)
        known, tries = work.candidates[candidate], 1 / max(nearer, 1e-300)
        known.reward, known.stays, known.repeats = reward, stays, 1 / max(1 - stays, 1e-15)
        overshoot = (1 - stays) * tries - 1
        known.overshoot = overshoot * (0 < overshoot < 1)
        best = max(best, (reward + later) * tries if nearer > 0 else -np.inf)
    return best


@portable
def _back_up(problem: Problem, work: _Work, pair: int, weighs_all: bool, over_relaxed: bool) -> float:
    """Move the pair's value to its best candidate's, if repeated until it leaves. Return by how much."""
    pair_values, leader = work.pair_values, index(work.leader[pair])
    first, stop = leader, leader + 1
    if weighs_all:
        first, stop = index(problem.first_candidate[pair]), index(problem.first_candidate[pair + 1])
    old, best, link = pair_values[pair + 1], -np.inf, index(problem.first_link[first])
    pair_values[pair + 1] = 0.0
    for candidate in range(first, stop):
        known, last = work.candidates[candidate], index(problem.first_link[candidate + 1])
        total = known.reward
        while link < last:  # The compiler would unroll a `for`, which costs more than it saves on four links.
            total += problem.probability[link] * pair_values[index(problem.next_pair[link] + 1)]
            link = index(link + 1)
        work.values[candidate], repeated = total + known.stays * old, total * known.repeats
        leader = candidate if repeated > best else leader
        best = max(best, repeated)
    new = best + (best - old) * work.candidates[leader].overshoot if over_relaxed else max(best, old)
    pair_values[pair + 1], work.leader[pair] = new, leader
    return abs(new - old)


@portable
def _mark_neighbours(problem: Problem, work: _Work, pair: int) -> None:
    """Where a pair leads mostly leads back to it. The last sweep, which is whole, finds what this misses."""
    leader = index(work.leader[pair])
    link, last = index(problem.first_link[leader]), index(problem.first_link[leader + 1])
    while link < last:
        work.stale[index(problem.next_pair[link] + 1)] = True
        link = index(link + 1)
