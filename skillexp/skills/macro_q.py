"""Learning skills offline by macro-Q (McGovern, Sutton and Fagg 1997), as the paper does."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import draw_index, hot, new_stream, uniform
from skillexp.mdp.dynamics import owners
from skillexp.mdp.sampling import draw
from skillexp.progress import progress_bar
from skillexp.skills.model import Policies
from skillexp.skills.problem import Problem

ALPHA = 0.4
EPSILON = 0.2
# With chance, a value's step size is ALPHA / √max(1, ALPHA_DECAY × its updates); without the root, values
# pass too slowly along long skills. A skill has then converged once its greedy policy earns within TOLERANCE
# of the optimum, on average over its states.
ALPHA_DECAY = 0.5
TOLERANCE = 0.02
CHOICES_PER_STATE = 10  # an episode is cut off after this many choices for each state of its skill


class Learned(NamedTuple):
    policies: Policies
    steps: float
    unconverged: int


class _Learner(NamedTuple):
    values: np.ndarray  # [candidates]
    updates: np.ndarray  # [candidates]
    gaps: np.ndarray  # [candidates]: how much each is truly worth less than the best
    greedy: np.ndarray  # [pairs]: room for the candidate that each would choose
    loss: np.ndarray  # [pairs]: room for what the greedy policy loses from each
    alpha_decay: float
    tolerance: float
    stream: np.ndarray


def learn(
    problem: Problem, policies: Policies, gaps: np.ndarray, budget: int, rng: np.random.Generator
) -> Learned:
    """Learn each skill from episodes that start in each of its states in turn, for at most `budget` rounds.

    The planner's `gaps` say when a skill has converged. They decide only when to stop.
    """
    chance, pairs = not problem.deterministic, len(policies.state)
    values, updates = np.zeros((2, len(problem.choice)))
    room = np.zeros(pairs, np.int64), np.zeros(pairs)
    learner = _Learner(
        values, updates, gaps, *room, ALPHA_DECAY * chance, TOLERANCE * chance, new_stream(rng)
    )
    # Planning lists a skill's states nearest first, which would be a hint.
    starts = np.lexsort((policies.state, owners(policies.first_pair)))
    steps, unconverged = 0.0, 0
    with progress_bar("learning skills", len(starts), "states") as bar:
        for own in np.split(starts, policies.first_pair[1:-1]):
            spent, converged = _learn_skill(problem, learner, own, budget)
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
def _converged(problem: Problem, learner: _Learner, pairs: np.ndarray) -> bool:
    """Whether the greedy policy, with ties broken for the worst, loses no more than the tolerance."""
    allowed, total = learner.tolerance * len(pairs), 0.0
    for pair in pairs:
        best, gap = _best_value(problem, learner.values, pair), -1.0
        for candidate in range(problem.first_candidate[pair], problem.first_candidate[pair + 1]):
            if learner.values[candidate] == best and learner.gaps[candidate] > gap:
                learner.greedy[pair], gap = candidate, learner.gaps[candidate]
        learner.loss[pair], total = gap, total + gap
        if total > allowed:
            return False
    # A policy's loss is the sum of the gaps on its way. These sweeps approach it from below.
    while True:
        before, total = total, 0.0
        for pair in pairs:
            chosen = learner.greedy[pair]
            loss = learner.gaps[chosen]
            for link in range(problem.first_link[chosen], problem.first_link[chosen + 1]):
                if problem.next_pair[link] >= 0:
                    loss += problem.probability[link] * learner.loss[problem.next_pair[link]]
            learner.loss[pair], total = loss, total + loss
        if total > allowed or total - before <= 1e-4 * total:
            return total <= allowed


@hot
def _learn_skill(problem: Problem, learner: _Learner, starts: np.ndarray, budget: int) -> tuple[float, bool]:
    """The steps that it took, and whether the skill converged."""
    steps, values, stream = 0.0, learner.values, learner.stream
    for _round in range(budget):
        for pair in starts:
            for _choice in range(CHOICES_PER_STATE * len(starts)):
                chosen = _choose(problem, values, pair, stream)
                link = draw(
                    problem.probability, problem.first_link[chosen], problem.first_link[chosen + 1], stream
                )
                pair = problem.next_pair[link]
                later = _best_value(problem, values, pair) if pair >= 0 else 0.0
                alpha = ALPHA / np.sqrt(max(1.0, learner.alpha_decay * learner.updates[chosen]))
                values[chosen] += alpha * (problem.reward[link] + later - values[chosen])
                learner.updates[chosen] += 1
                steps += problem.duration[chosen]
                if pair < 0:
                    break
        if _converged(problem, learner, starts):
            return steps, True
    return steps, False
