"""The highest and lowest expected total reward in so many steps, by backward induction.

Values are kept relative to earning the *usual* reward, the one nearest 0, at each step. Most then stay as
they are from one step to the next, and only the states just before a change need work.
"""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable
from skillexp.mdp.dynamics import owners
from skillexp.mdp.grouping import group_by
from skillexp.mdp.task import MDP
from skillexp.progress import progress_bar

CELLS_AT_ONCE = 2**22  # states × steps, between two looks at the progress bar
# Once this share of the states changes in a step, going through all in order is quicker than finding which.
MANY_CHANGES = 1 / 8


class _Problem(NamedTuple):
    """After the states come two more: the end of an episode, and an arrival that must be avoided."""

    mdp: MDP
    then: np.ndarray  # int32 [outcomes]: the state that follows
    reward: np.ndarray  # float64 [outcomes], less the usual one
    expected: np.ndarray  # float64 [moves]: the mean of that
    # The states that can lead to each state, and to the end of an episode.
    first_before: np.ndarray
    before: np.ndarray
    usual: float
    restart: bool
    settled: float
    follows_lowest: bool  # The lowest total keeps changing where the expected one has settled.


class _Work(NamedTuple):
    mean: np.ndarray  # [states + 2]: the expected total
    lowest: np.ndarray  # [states + 2]: the least that bad luck can make of it
    fresh: np.ndarray  # [states, 2]: both anew, for the states in `stale`
    of_move: np.ndarray  # room for the expected totals of one state's moves
    changed: np.ndarray  # the states that the last step changed
    stale: np.ndarray  # those that lead to them
    stale_at: np.ndarray  # the last step at which each state was


class Induction:
    """With `restart`, a new episode begins when one ends. A change of at most `settled` is not made."""

    def __init__(self, mdp: MDP, steps: int, restart: bool, settled: float) -> None:
        self._steps, self._states = steps, len(mdp.first_move) - 1
        usual = float(mdp.reward[np.abs(mdp.reward).argmin()])  # The smallest costs no precision.
        then, reward = np.where(mdp.ends, np.int32(self._states), mdp.next_state), mdp.reward - usual
        entering, first_before = group_by(then, self._states + 1)
        before = owners(mdp.first_outcome[mdp.first_move])[entering]
        expected = np.add.reduceat(mdp.probability * reward, mdp.first_outcome[:-1])
        self._problem = _Problem(
            mdp, then, reward, expected, first_before, before, usual, restart, settled, follows_lowest=False
        )

    def highest(self) -> tuple[float, float]:
        """The best policy's expected total reward, and the lowest that it can come to by bad luck."""
        return self._solve(self._problem._replace(follows_lowest=True), "optimal return")

    def lowest_mean(self) -> float:
        """The worst policy's expected total reward."""
        own = self._problem
        opposite = own._replace(reward=-own.reward, expected=-own.expected, usual=-own.usual)
        return -self._solve(opposite, "worst return")[0]

    def highest_without_arriving(self) -> float:
        """Each move's outcomes are taken on the condition that they do not force an arrival. −∞ if all do."""
        then = np.where(self._problem.mdp.arrives, np.int32(self._states + 1), self._problem.then)
        return self._solve(self._problem._replace(then=then), "floor")[0]

    def _solve(self, problem: _Problem, stage: str) -> tuple[float, float]:
        steps, count = self._steps, self._states + 1
        mean, lowest = np.zeros((2, count + 1))
        mean[-1] = -np.inf
        room = np.empty((count, 2)), np.empty(problem.mdp.actions)
        work = _Work(mean, lowest, *room, np.arange(count), np.arange(count), np.zeros(count, np.int64))
        at_once = max(CELLS_AT_ONCE // count, 100)
        with progress_bar(stage, steps, "steps") as bar:
            for done in range(0, steps, at_once):
                count = _go_back(problem, work, count, done, min(done + at_once, steps))
                bar.update(min(at_once, steps - done))
        total, least = (mean[-2], lowest[-2]) if problem.restart else _at_start(problem.mdp, mean, lowest)
        return float(total + problem.usual * steps), float(least + problem.usual * steps)


@hot
def _go_back(problem: _Problem, work: _Work, changes: int, done: int, stop: int) -> int:
    """Lengthen the horizon from `done` steps to `stop`. Return how many states the last step changed."""
    fresh, end = work.fresh, len(work.mean) - 2
    for step in range(done + 1, stop + 1):
        count = _find_stale(problem, work, changes, step)
        for place in range(count):
            fresh[place, 0], fresh[place, 1] = _back_up(problem, work, index(work.stale[place]))
        changes = 0
        for place in range(count):
            state = work.changed[index(changes)] = index(work.stale[place])
            changes += _store(problem, work, state, fresh[place, 0], fresh[place, 1])
        mean = lowest = -problem.usual * step
        if problem.restart:
            mean, lowest = _at_start(problem.mdp, work.mean, work.lowest)
        work.changed[changes] = end
        changes += _store(problem, work, end, mean, lowest)
    return changes


@portable
def _back_up(problem: _Problem, work: _Work, state: int) -> tuple[float, float]:
    """The best move's expected total, and its lowest possible one. Of equal moves, the safest counts."""
    mdp = problem.mdp
    first, stop = index(mdp.first_move[state]), index(mdp.first_move[state + 1])
    best, safest, move, outcome = -np.inf, -np.inf, first, index(mdp.first_outcome[first])
    while move < stop:
        mean, last = problem.expected[move], index(mdp.first_outcome[move + 1])
        while outcome < last:
            mean += mdp.probability[outcome] * work.mean[index(problem.then[outcome])]
            outcome = index(outcome + 1)
        if mean == -np.inf:
            mean = _mean_without_arriving(problem, work, move)
        work.of_move[index(move - first)], best, move = mean, max(best, mean), index(move + 1)
    if problem.follows_lowest:
        for move in range(first, stop):
            if work.of_move[index(move - first)] == best:
                safest = max(safest, _lowest(problem, work, index(move)))
    return best, safest


@portable
def _mean_without_arriving(problem: _Problem, work: _Work, move: int) -> float:
    mdp, total, kept = problem.mdp, 0.0, 0.0
    for outcome in range(mdp.first_outcome[move], mdp.first_outcome[move + 1]):
        later = work.mean[problem.then[outcome]]
        if later > -np.inf:
            total += mdp.probability[outcome] * (problem.reward[outcome] + later)
            kept += mdp.probability[outcome]
    return total / kept if kept else -np.inf


@portable
def _lowest(problem: _Problem, work: _Work, move: int) -> float:
    lowest, outcome = np.inf, index(problem.mdp.first_outcome[move])
    while outcome < problem.mdp.first_outcome[move + 1]:
        lowest = min(lowest, problem.reward[outcome] + work.lowest[index(problem.then[outcome])])
        outcome = index(outcome + 1)
    return lowest


@hot
def _at_start(mdp: MDP, mean: np.ndarray, lowest: np.ndarray) -> tuple[float, float]:
    total, least = 0.0, np.inf
    for place, start in enumerate(mdp.starts):
        total += (mdp.start_bounds[place + 1] - mdp.start_bounds[place]) * mean[start]
        least = min(least, lowest[start])
    return total, least


@portable
def _find_stale(problem: _Problem, work: _Work, changes: int, step: int) -> int:
    """List the states whose values may change at this step, and return how many there are."""
    first_move, count = problem.mdp.first_move, 0
    states = len(first_move) - 1
    if changes > MANY_CHANGES * states:
        for state in range(states):
            work.stale[index(count)] = state
            count += first_move[state] < first_move[state + 1]
        return count
    for state in work.changed[:changes]:
        for earlier in problem.before[problem.first_before[state] : problem.first_before[state + 1]]:
            if work.stale_at[earlier] != step:
                work.stale_at[earlier], work.stale[count] = step, earlier
                count += 1
    return count


@portable
def _store(problem: _Problem, work: _Work, state: int, mean: float, lowest: float) -> bool:
    """Return whether this changed anything."""
    changed = abs(work.mean[state] - mean) > problem.settled or (
        problem.follows_lowest and work.lowest[state] != lowest
    )
    if changed:
        work.mean[state], work.lowest[state] = mean, lowest
    return changed
