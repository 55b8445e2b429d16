"""Solving the skills' decision problem: exactly where it is small, or else by a bounded number of sweeps."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from skillexp.compiled import hot, index, portable
from skillexp.mdp.dynamics import owners, spans
from skillexp.skills.model import Policies, can_take, onward_chances
from skillexp.skills.problem import Problem

TIE = 1e-9  # far below the cost of a step, so that tied choices never form a loop
MOST_SWEEPS, FULL_SWEEP_EVERY = 100, 3
SETTLED = 2e-4  # a skill's sweeps end once none raises a value by more: a fifth of a step's cost


def optimality_gaps(
    problem: Problem, policies: Policies, exact: bool, sweeps: int = MOST_SWEEPS
) -> np.ndarray:
    """V*(s) − Q*(s, c) for each candidate c. `policies` are the shortest routes, nearest pairs first.

    Without chance, sweeps are exact too.
    """
    if exact and not problem.deterministic:
        values = _policy_iteration(problem, policies)
    else:
        values = _value_iteration(problem, policies, sweeps)
    best = problem.best(values)
    return np.where(values >= best - TIE, 0, best - values)


def best_choices(
    problem: Problem, routes: Policies, gaps: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """One of each pair's best choices. Where sweeps that were cut off leave a loop, the route's is kept."""
    chosen = problem.draw(gaps == 0, rng)
    links, first_link = spans(problem.first_link, chosen)
    next_pair, pairs = problem.next_pair[links], len(chosen)
    if (np.minimum.reduceat(next_pair, first_link[:-1]) < np.arange(pairs)).all():  # Each can get nearer.
        return problem.choice[chosen]
    return np.where(can_take(first_link, next_pair, next_pair < 0), problem.choice[chosen], routes.choice)


def _policy_iteration(problem: Problem, policies: Policies) -> np.ndarray:
    """Each candidate's value. It takes a few linear solves, however unlikely progress is."""
    pair = owners(problem.first_candidate)
    chosen = np.flatnonzero(problem.choice == policies.choice[pair])
    steps = onward_chances(problem.first_link, problem.next_pair, problem.probability, len(chosen))
    reward, identity = problem.expected_reward(), sparse.eye_array(len(chosen), format="csr")
    total = -np.inf
    while True:
        pair_values = spsolve(identity - steps[chosen], reward[chosen], use_umfpack=False)
        values = reward + steps @ pair_values
        best = problem.best(values)
        better = np.flatnonzero((values == best) & (values > values[chosen][pair] + TIE / 10))
        # Each round raises the total, unless rounding is all that is left.
        if len(better) == 0 or not pair_values.sum() > total:
            return values
        chosen[pair[better]], total = better, pair_values.sum()


class _Sweeps(NamedTuple):
    reward: np.ndarray  # [candidates]: expected
    stays: np.ndarray  # [candidates]: the chance of leading back to its own pair
    values: np.ndarray  # [candidates]
    pair_values: np.ndarray  # [pairs + 1]; the last is 0, and is what a next pair of −1 finds
    leader: np.ndarray  # [pairs]: the best candidate so far


def _value_iteration(problem: Problem, policies: Policies, sweeps: int) -> np.ndarray:
    """Each candidate's value, after at most so many sweeps of each skill."""
    reward, stays, values = np.empty((3, len(problem.choice)))
    pairs = len(policies.state)
    work = _Sweeps(reward, stays, values, np.zeros(pairs + 1), problem.first_candidate[:-1].copy())
    _sweep_skills(problem, policies.first_pair, sweeps, work)
    return values


@hot
def _sweep_skills(problem: Problem, first_pair: np.ndarray, sweeps: int, work: _Sweeps) -> None:
    """Gauss–Seidel sweeps from the target outwards, in which values only rise.

    They start from an estimate that has been moved halfway to that of failing. Wherever the sweeps are cut
    off, values thus still rise toward the target, and no skill is drawn away from it. Most sweeps follow
    only the best candidates so far, as in modified policy iteration (Puterman and Shin 1978).
    """
    pair_values = work.pair_values
    for skill in range(len(first_pair) - 1):
        first, stop = index(first_pair[skill]), index(first_pair[skill + 1])
        for pair in range(first, stop):
            pair_values[pair] = _estimate(problem, work, pair)
        for pair in range(first, stop):
            pair_values[pair] = min(pair_values[pair] - 0.1, (pair_values[pair] - 1) / 2)
        weighs_all = True
        for sweep in range(1, sweeps + 1):
            rise = 0.0
            for pair in range(first, stop):
                rise = max(rise, _back_up(problem, work, pair, weighs_all))
            if rise < SETTLED and weighs_all:
                break
            weighs_all = rise < SETTLED or sweep % FULL_SWEEP_EVERY == 0 or sweep + 1 == sweeps


@portable
def _estimate(problem: Problem, work: _Sweeps, pair: int) -> float:
    """The pair's value if each move to a pair that is further off stayed in place.

    This fills its candidates' `reward` and `stays`.
    """
    best = -np.inf
    for candidate in range(index(problem.first_candidate[pair]), index(problem.first_candidate[pair + 1])):
        reward, later, nearer, stay = 0.0, 0.0, 0.0, 0.0
        for link in range(index(problem.first_link[candidate]), index(problem.first_link[candidate + 1])):
            onward, chance = problem.next_pair[index(link)], problem.probability[index(link)]
            reward += chance * problem.reward[index(link)]
            later += chance * work.pair_values[onward]
            nearer += chance * (onward < pair)
            stay += chance * (onward == pair)
        work.reward[candidate], work.stays[candidate] = reward, stay
        if nearer > 0:
            best = max(best, (reward + later) / nearer)
    return best


@portable
def _back_up(problem: Problem, work: _Sweeps, pair: int, weighs_all: bool) -> float:
    """Raise the pair's value to its best candidate's, if repeated until it leaves. Return by how much."""
    pair_values, leader = work.pair_values, index(work.leader[pair])
    first, stop = leader, leader + 1
    if weighs_all:
        first, stop = index(problem.first_candidate[pair]), index(problem.first_candidate[pair + 1])
    old, best = pair_values[pair], -np.inf
    pair_values[pair] = 0.0
    for candidate in range(first, stop):
        total = work.reward[index(candidate)]
        for link in range(index(problem.first_link[candidate]), index(problem.first_link[candidate + 1])):
            total += problem.probability[index(link)] * pair_values[problem.next_pair[index(link)]]
        stay = work.stays[index(candidate)]
        work.values[index(candidate)] = total + stay * old
        repeated = total / max(1 - stay, 1e-15) if stay else total
        leader = candidate if repeated > best else leader
        best = max(best, repeated)
    pair_values[pair], work.leader[pair] = max(best, old), leader
    return pair_values[pair] - old
