"""Learning skills offline by macro-Q (McGovern, Sutton and Fagg 1997), as the paper does."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import draw_index, hot, index, new_stream, portable, uniform
from skillexp.mdp.dynamics import owners
from skillexp.mdp.sampling import draw
from skillexp.progress import progress_bar
from skillexp.skills.model import Policies
from skillexp.skills.problem import Problem
from skillexp.skills.ranking import TOP, rank, rank_all, set_value

ALPHA = 0.4
EPSILON = 0.2
# With chance, a value's step size is ALPHA / √max(1, ALPHA_DECAY × its updates); without the root, values
# pass too slowly along long skills. A skill has then converged once its greedy policy earns within TOLERANCE
# of the optimum, on average over its states.
ALPHA_DECAY = 0.5
TOLERANCE = 0.02
CHOICES_PER_STATE = 10  # an episode is cut off after this many choices for each state of its skill
MOST_ROUNDS, FEWEST_ROUNDS, LEVEL_EPISODES = 2000, 200, 2**25
MEAN_CHOICES = 100.0  # Without it, a skill that hardly ever ends would cost the square of its states.


class Effort(NamedTuple):
    """What learning spent on some skills, and how many of them it did not finish."""

    steps: float = 0.0
    unconverged: int = 0

    def plus(self, other: Effort) -> Effort:
        return Effort(self.steps + other.steps, self.unconverged + other.unconverged)


class _Learner(NamedTuple):
    values: np.ndarray  # [candidates]
    top: np.ndarray  # TOP [pairs]
    updates: np.ndarray  # [candidates]
    gaps: np.ndarray  # [candidates]: how much each is truly worth less than the best
    greedy: np.ndarray  # [pairs]: room for the candidate that each would choose
    loss: np.ndarray  # [pairs]: room for what the greedy policy loses from each
    can_end: np.ndarray  # [pairs]: room for whether it can end from each
    alpha_decay: float
    tolerance: float
    stream: np.ndarray


class Budget(NamedTuple):
    """In rounds, each of which has an episode from every state of a skill."""

    most: int
    mean: int  # What one skill leaves of it, the next may use.
    choices: float  # for each of those episodes, on average


def budget_for(pairs: int, rounds: int | None) -> Budget:
    """That of a level with so many pairs, unless the user gave the `rounds`."""
    if rounds:
        return Budget(rounds, rounds, np.inf)
    return Budget(MOST_ROUNDS, max(LEVEL_EPISODES // pairs, FEWEST_ROUNDS), MEAN_CHOICES)


def learn(
    problem: Problem, policies: Policies, gaps: np.ndarray, budget: Budget, rng: np.random.Generator
) -> tuple[np.ndarray, Effort]:
    """Learn each skill from episodes that start in each of its states in turn. Return each pair's choice.

    The planner's `gaps` say when a skill has converged. They decide only when to stop.
    """
    chance, pairs = not problem.deterministic, len(policies.state)
    values, updates = np.zeros((2, len(problem.choice)))
    room = np.zeros(pairs, np.int64), np.zeros(pairs), np.zeros(pairs, np.bool_)
    learner = _Learner(
        values,
        np.empty(pairs, TOP),
        updates,
        gaps,
        *room,
        ALPHA_DECAY * chance,
        TOLERANCE * chance,
        new_stream(rng),
    )
    rank_all(problem.first_candidate, learner)
    # Planning lists a skill's states nearest first, which would be a hint.
    starts = np.lexsort((policies.state, owners(policies.first_pair)))
    steps, unconverged, episodes = 0.0, 0, 0
    with progress_bar("learning skills", len(starts), "states") as bar:
        for own in np.split(starts, policies.first_pair[1:-1]):
            episodes += budget.mean * len(own)
            allowed = min(budget.most, episodes // max(len(own), 1))
            spent, rounds, converged = _learn_skill(problem, learner, own, allowed, budget.choices)
            episodes -= rounds * len(own)
            steps, unconverged = steps + spent, unconverged + (not converged)
            bar.update(len(own))
    chosen = problem.draw(problem.gaps(values), rng)
    return problem.choice[chosen], Effort(steps, unconverged)


@portable
def _choose(problem: Problem, learner: _Learner, pair: int) -> int:
    first, stop, stream = problem.first_candidate[pair], problem.first_candidate[pair + 1], learner.stream
    if uniform(stream) < EPSILON:
        return first + draw_index(stream, stop - first)
    top = learner.top[pair]
    chosen = candidate = index(top.leader)
    ties = 1
    while ties < top.ties:
        candidate += 1
        if learner.values[candidate] == top.best:
            ties += 1
            if draw_index(stream, ties) == 0:
                chosen = candidate
    return chosen


@portable
def _always_ends(problem: Problem, learner: _Learner, pairs: np.ndarray) -> bool:
    """Whether the greedy policy has no loop without a way out, whose loss would take very long to add up."""
    for pair in pairs:
        learner.can_end[pair] = False
    before, count = -1, 0
    while before < count < len(pairs):
        before, count = count, 0
        for pair in pairs:
            chosen = learner.greedy[pair]
            for link in range(problem.first_link[chosen], problem.first_link[chosen + 1]):
                onward = problem.next_pair[link]
                learner.can_end[pair] |= onward < 0 or learner.can_end[onward]
            count += learner.can_end[pair]
    return count == len(pairs)


@portable
def _converged(problem: Problem, learner: _Learner, pairs: np.ndarray) -> bool:
    """Whether the greedy policy, with ties broken for the worst, loses no more than the tolerance."""
    allowed, total = learner.tolerance * len(pairs), 0.0
    for pair in pairs:
        best, gap = learner.top[pair].best, -1.0
        for candidate in range(problem.first_candidate[pair], problem.first_candidate[pair + 1]):
            if learner.values[candidate] == best and learner.gaps[candidate] > gap:
                learner.greedy[pair], gap = candidate, learner.gaps[candidate]
        learner.loss[pair], total = gap, total + gap
        if total > allowed:
            return False
    # Without chance every choice is optimal by now, and optimal ones form no loop.
    if allowed > 0 and not _always_ends(problem, learner, pairs):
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
def _learn_skill(
    problem: Problem, learner: _Learner, starts: np.ndarray, rounds: int, mean_choices: float
) -> tuple[float, int, bool]:
    """The steps and rounds that it took, and whether the skill converged."""
    steps, values, stream = 0.0, learner.values, learner.stream
    choices_left = mean_choices * rounds * len(starts)
    for done in range(1, rounds + 1):
        for pair in starts:
            if choices_left <= 0:
                return steps, rounds, _converged(problem, learner, starts)
            for _choice in range(CHOICES_PER_STATE * len(starts)):
                chosen = index(_choose(problem, learner, index(pair)))
                link = draw(
                    problem.probability, problem.first_link[chosen], problem.first_link[chosen + 1], stream
                )
                left, pair = index(pair), problem.next_pair[link]
                later = learner.top[index(pair)].best if pair >= 0 else 0.0
                alpha = ALPHA / np.sqrt(max(1.0, learner.alpha_decay * learner.updates[chosen]))
                value = values[chosen] + alpha * (problem.reward[link] + later - values[chosen])
                if set_value(learner, left, chosen, value):
                    rank(problem.first_candidate, learner, left)
                learner.updates[chosen] += 1
                steps, choices_left = steps + problem.duration[chosen], choices_left - 1
                if pair < 0:
                    break
        if _converged(problem, learner, starts):
            return steps, done, True
    return steps, rounds, False
