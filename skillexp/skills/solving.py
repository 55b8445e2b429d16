"""Solving the skills' decision problem: exactly where it is small, or else by a bounded number of sweeps."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from skillexp.compiled import hot, index, portable
from skillexp.mdp.dynamics import owners, spans
from skillexp.skills.model import Policies, can_take, onward_chances
from skillexp.skills.problem import Problem

TIE = 1e-9  # far below the cost of a step, so that tied choices never form a loop
MOST_SWEEPS = 24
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


def _value_iteration(problem: Problem, policies: Policies, sweeps: int) -> np.ndarray:
    """Each candidate's value, after at most so many sweeps of each skill."""
    values, stays = np.empty((2, len(problem.choice)))
    # One more value, of 0, is what a next pair of −1 finds.
    pair_values = np.zeros(len(policies.state) + 1)
    _sweep_skills(problem, policies.first_pair, sweeps, problem.expected_reward(), stays, pair_values, values)
    return values


@hot
def _sweep_skills(
    problem: Problem,
    first_pair: np.ndarray,
    sweeps: int,
    reward: np.ndarray,
    stays: np.ndarray,
    pair_values: np.ndarray,
    values: np.ndarray,
) -> None:
    """Gauss–Seidel sweeps from the target outwards, in which values only rise.

    They start from an estimate that has been moved halfway to that of failing. Wherever the sweeps are cut
    off, values thus still rise toward the target, and no skill is drawn away from it.
    """
    for skill in range(len(first_pair) - 1):
        first, stop = index(first_pair[skill]), index(first_pair[skill + 1])
        for pair in range(first, stop):
            pair_values[pair] = _estimate(problem, reward, stays, pair_values, pair)
        for pair in range(first, stop):
            pair_values[pair] = min(pair_values[pair] - 0.1, (pair_values[pair] - 1) / 2)
        for _ in range(sweeps):
            rise = 0.0
            for pair in range(first, stop):
                rise = max(rise, _back_up(problem, reward, stays, pair_values, values, pair))
            if rise < SETTLED:
                break


@portable
def _estimate(
    problem: Problem, reward: np.ndarray, stays: np.ndarray, pair_values: np.ndarray, pair: int
) -> float:
    """The pair's value if each move to a pair that is further off stayed in place. This fills `stays`."""
    best = -np.inf
    for candidate in range(problem.first_candidate[pair], problem.first_candidate[pair + 1]):
        total, nearer, stay = reward[candidate], 0.0, 0.0
        for link in range(problem.first_link[candidate], problem.first_link[candidate + 1]):
            onward, chance = problem.next_pair[index(link)], problem.probability[index(link)]
            total += chance * pair_values[onward]
            nearer += chance * (onward < pair)
            stay += chance * (onward == pair)
        stays[candidate] = stay
        if nearer > 0:
            best = max(best, total / nearer)
    return best


@portable
def _back_up(
    problem: Problem,
    reward: np.ndarray,
    stays: np.ndarray,
    pair_values: np.ndarray,
    values: np.ndarray,
    pair: int,
) -> float:
    """Raise the pair's value to its best candidate's, if repeated until it leaves. Return by how much."""
    old = best = pair_values[pair]
    pair_values[pair] = 0.0
    for candidate in range(index(problem.first_candidate[pair]), index(problem.first_candidate[pair + 1])):
        total = reward[index(candidate)]
        for link in range(index(problem.first_link[candidate]), index(problem.first_link[candidate + 1])):
            total += problem.probability[index(link)] * pair_values[problem.next_pair[index(link)]]
        stay = stays[index(candidate)]
        values[index(candidate)] = total + stay * old
        best = max(best, total / max(1 - stay, 1e-15) if stay else total)
    pair_values[pair] = best
    return best - old
