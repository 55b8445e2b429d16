"""Solving the skills' decision problem: exactly where it is small, or else by a bounded number of sweeps."""

import numpy as np

from skillexp.mdp.dynamics import owners, spans
from skillexp.skills.absorption import factorised
from skillexp.skills.model import Policies, can_take, onward_chances
from skillexp.skills.problem import Problem
from skillexp.skills.sweeps import value_iteration

TIE = 1e-9  # far below the cost of a step, so that tied choices never form a loop


def optimality_gaps(problem: Problem, policies: Policies, exact: bool) -> np.ndarray:
    """V*(s) − Q*(s, c) for each candidate c. `policies` are the shortest routes, nearest pairs first.

    Without chance, sweeps are exact too.
    """
    if exact and not problem.deterministic:
        values = _policy_iteration(problem, policies)
    else:
        values = value_iteration(problem, policies.first_pair)
    return problem.gaps(values, TIE)


def best_choices(
    problem: Problem, routes: Policies, gaps: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """One of each pair's best choices. Where sweeps that were cut off leave a loop, the route's is kept."""
    chosen = problem.draw(gaps, rng)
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
    reward, total = problem.expected_reward(), -np.inf
    while True:
        pair_values = factorised(steps[chosen]).solve(reward[chosen])
        values = reward + steps @ pair_values
        better = np.flatnonzero((problem.gaps(values) == 0) & (values > values[chosen][pair] + TIE / 10))
        # Each round raises the total, unless rounding is all that is left.
        if len(better) == 0 or not pair_values.sum() > total:
            return values
        chosen[pair[better]], total = better, pair_values.sum()
