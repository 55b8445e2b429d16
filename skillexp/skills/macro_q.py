"""Learning skills offline by macro-Q (McGovern, Sutton and Fagg 1997), as the paper does."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import draw_index, hot, kernel, new_stream, uniform
from skillexp.mdp.dynamics import owners
from skillexp.mdp.sampling import draw
from skillexp.progress import progress_bar
from skillexp.skills.model import Policies
from skillexp.skills.problem import Problem

ALPHA = 0.4
EPSILON = 0.2
CHOICES_PER_STATE = 10  # an episode is cut off after this many choices for each state of its skill


class Learned(NamedTuple):
    policies: Policies
    steps: float
    unconverged: int


def learn(
    problem: Problem, policies: Policies, optimal: np.ndarray, budget: int, rng: np.random.Generator
) -> Learned:
    """Learn each skill from episodes that start in each of its states in turn, for at most `budget` rounds.

    A skill has converged when all its greedy choices are `optimal`. That decides only when to stop.
    With chance, a fixed α keeps the values swinging by far more than a step costs. So a skill that has not
    converged is greedy in its values averaged over the second half of its rounds.
    """
    values, sums, stream = np.zeros(len(problem.choice)), np.zeros(len(problem.choice)), new_stream(rng)
    # Planning lists a skill's states nearest first, which would be a hint.
    starts = np.lexsort((policies.state, owners(policies.first_pair)))
    steps, unconverged = 0.0, 0
    with progress_bar("learning skills", len(starts), "states") as bar:
        for own in np.split(starts, policies.first_pair[1:-1]):
            spent, converged = _learn_skill(problem, values, sums, optimal, own, budget, stream)
            steps, unconverged = steps + spent, unconverged + (not converged)
            bar.update(len(own))
    chosen = problem.draw(values == problem.best(values), rng)
    return Learned(policies._replace(choice=problem.choice[chosen]), steps, unconverged)


@hot
def _best_value(problem: Problem, values: np.ndarray, pair: int) -> float:
    best = -np.inf
    for candidate in range(problem.first_candidate[pair], problem.first_candidate[pair + 1]):
        best = max(best, values[candidate])
    return best


@hot
def _choose(problem: Problem, values: np.ndarray, pair: int, stream: np.ndarray) -> int:
    first, stop = problem.first_candidate[pair], problem.first_candidate[pair + 1]
    if uniform(stream) < EPSILON:
        return first + draw_index(stream, stop - first)
    best, chosen, ties = _best_value(problem, values, pair), first, 0
    for candidate in range(first, stop):
        if values[candidate] == best:
            ties += 1
            if ties == 1 or draw_index(stream, ties) == 0:
                chosen = candidate
    return chosen


@hot
def _converged(problem: Problem, values: np.ndarray, optimal: np.ndarray, pairs: np.ndarray) -> bool:
    for pair in pairs:
        best = _best_value(problem, values, pair)
        for candidate in range(problem.first_candidate[pair], problem.first_candidate[pair + 1]):
            if values[candidate] == best and not optimal[candidate]:
                return False
    return True


@kernel
def _learn_skill(
    problem: Problem,
    values: np.ndarray,
    sums: np.ndarray,
    optimal: np.ndarray,
    starts: np.ndarray,
    budget: int,
    stream: np.ndarray,
) -> tuple[float, bool]:
    if len(starts) == 0:
        return 0.0, True
    steps, own = 0.0, range(problem.first_candidate[starts.min()], problem.first_candidate[starts.max() + 1])
    for done in range(budget):
        for pair in starts:
            for _choice in range(CHOICES_PER_STATE * len(starts)):
                chosen = _choose(problem, values, pair, stream)
                link = draw(
                    problem.probability, problem.first_link[chosen], problem.first_link[chosen + 1], stream
                )
                pair = problem.next_pair[link]
                later = _best_value(problem, values, pair) if pair >= 0 else 0.0
                values[chosen] += ALPHA * (problem.reward[link] + later - values[chosen])
                steps += problem.duration[chosen]
                if pair < 0:
                    break
        if _converged(problem, values, optimal, starts):
            return steps, True
        if done >= budget // 2:
            for candidate in own:
                sums[candidate] += values[candidate]
    for candidate in own:
        values[candidate] = sums[candidate]
    return steps, False
