"""The exact evaluation results that scores are measured against, by backward induction."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable
from skillexp.mdp.dynamics import owners
from skillexp.mdp.grouping import group_by
from skillexp.mdp.task import MDP
from skillexp.progress import progress_bar

# Two returns this close, relative to their size, differ only by rounding.
ROUNDING = 1e-12
CELLS_AT_ONCE = 2**22  # states × steps
# Under chance, a larger induction ignores changes below this share of the rewards' range.
SETTLED = 1e-9
# Once this share of the states changes in a step, going through all in order is quicker than finding which.
MANY_CHANGES = 1 / 8

Estimate = Callable[[MDP, int, bool], float | None]


class Bounds(NamedTuple):
    """Expected results of one evaluation."""

    optimal: float  # the highest that any policy can get
    worst: float  # the lowest
    # What regret 1 stands for: the most that can be earned without ever reaching a goal. Where that is no
    # less than the optimum, or cannot be done, goals say nothing of a policy's worth, and it is `worst`.
    floor: float
    # Results below this count as this, so that one disastrous evaluation cannot outweigh all the others. It
    # is `floor`, unless bad luck can take the optimal policy lower.
    cutoff: float
    has_goals: bool

    def regret(self, returns: np.ndarray) -> np.ndarray:
        return (self.optimal - np.maximum(returns, self.cutoff)) / (self.optimal - self.floor)


def exceeds(higher: float, lower: float) -> bool:
    return higher - lower > ROUNDING * max(abs(higher), abs(lower))


def return_bounds(mdp: MDP, steps: int, restart: bool, estimate: Estimate | None = None) -> Bounds:
    """The bounds on the total reward in `steps` steps.

    With `restart`, a new episode begins whenever one ends; without, the first episode is all that counts.
    Where induction would be slow, `estimate` is asked for the optimum, and may decline.
    """
    states = len(mdp.first_move) - 1
    # Values are kept relative to earning `usual` at each step. Most then stay as they are from one step to
    # the next, and only states just before a change need work. The smallest reward costs no precision.
    usual = float(mdp.reward[np.abs(mdp.reward).argmin()])
    entering, first_before = group_by(np.where(mdp.ends, np.int32(states), mdp.next_state), states + 1)
    before = _Predecessors(first_before, owners(mdp.first_outcome[mdp.first_move])[entering])
    is_large, chance = states * steps > CELLS_AT_ONCE, len(mdp.next_state) > len(mdp.action)
    horizon = _Horizon(steps, restart, usual, SETTLED * np.ptp(mdp.reward) * (is_large and chance))
    opposite = mdp._replace(reward=-mdp.reward), before, horizon._replace(usual=-usual)
    worst = -_induct(*opposite, False, "worst return")[0]
    never = _induct(mdp, before, horizon, True, "floor")[0] if mdp.arrives.any() else None
    # Without chance and with restarts, few values change at a step, and induction is linear.
    is_slow = is_large and (chance or not restart) and never not in (None, -np.inf)
    if is_slow and estimate and (optimal := estimate(mdp, steps, restart)) is not None:
        unluckiest = np.inf  # No luck is worse than never arriving.
    else:
        optimal, unluckiest = _induct(
            mdp, before, horizon._replace(follows_lowest=True), False, "optimal return"
        )
    never = optimal if never is None else never
    floor = never if exceeds(optimal, never) else worst
    has_goals = bool(mdp.arrives.any()) and (never == -np.inf or exceeds(optimal, never))
    return Bounds(optimal, worst, floor, min(floor, unluckiest), has_goals)


class _Horizon(NamedTuple):
    steps: int
    restart: bool
    usual: float
    settled: float
    follows_lowest: bool = False  # The lowest total keeps changing where the expected one has settled.


class _Work(NamedTuple):
    values: np.ndarray  # [states + 1, 2]: the expected total, and the lowest
    fresh: np.ndarray  # the new values of the states in `stale`
    changed: np.ndarray  # the states that the last step changed
    stale: np.ndarray  # those that lead to them
    stale_at: np.ndarray  # the last step at which each state was


class _Predecessors(NamedTuple):
    """The states that can lead to each state. The end of the episode counts as one more, the last."""

    first: np.ndarray  # [states + 2]
    state: np.ndarray


@portable
def _backup(mdp: MDP, values: np.ndarray, state: int, usual: float, avoid_goals: bool) -> tuple[float, float]:
    """The best move's expected value, and its lowest possible one.

    To avoid goals, a move's outcomes are taken on the condition that they do not force an arrival.
    """
    first, stop = index(mdp.first_move[state]), index(mdp.first_move[state + 1])
    best, outcome = (-np.inf, -np.inf), index(mdp.first_outcome[first])
    for move in range(first, stop):
        mean, lowest, kept = 0.0, np.inf, 0.0
        while outcome < mdp.first_outcome[move + 1]:
            then = index(len(values) - 1 if mdp.ends[outcome] else mdp.next_state[outcome])
            if not (avoid_goals and (mdp.arrives[outcome] or values[then, 0] == -np.inf)):
                mean += mdp.probability[outcome] * (mdp.reward[outcome] - usual + values[then, 0])
                lowest = min(lowest, mdp.reward[outcome] - usual + values[then, 1])
                kept += mdp.probability[outcome]
            outcome = index(outcome + 1)
        if kept > 0:
            option = (mean / kept if avoid_goals else mean, lowest)
            best = option if option > best else best
    return best


@hot
def _at_start(mdp: MDP, values: np.ndarray) -> tuple[float, float]:
    mean, lowest = 0.0, np.inf
    for place, start in enumerate(mdp.starts):
        mean += (mdp.start_bounds[place + 1] - mdp.start_bounds[place]) * values[start, 0]
        lowest = min(lowest, values[start, 1])
    return mean, lowest


def _induct(
    mdp: MDP, before: _Predecessors, horizon: _Horizon, avoid_goals: bool, stage: str
) -> tuple[float, float]:
    """The best policy's expected total reward, and the lowest that it can come to by bad luck."""
    count = len(mdp.first_move)
    values, fresh = np.zeros((2, count, 2))
    work = _Work(values, fresh, np.arange(count), np.arange(count), np.zeros(count, np.int64))
    at_once, steps = max(CELLS_AT_ONCE // count, 100), horizon.steps
    with progress_bar(stage, steps, "steps") as bar:
        for done in range(0, steps, at_once):
            count = _go_back(mdp, before, horizon, avoid_goals, work, count, done, min(done + at_once, steps))
            bar.update(min(at_once, steps - done))
    mean, lowest = values[-1] if horizon.restart else _at_start(mdp, values)
    return float(mean + horizon.usual * steps), float(lowest + horizon.usual * steps)


@hot
def _go_back(
    mdp: MDP,
    before: _Predecessors,
    horizon: _Horizon,
    avoid_goals: bool,
    work: _Work,
    changes: int,
    done: int,
    stop: int,
) -> int:
    """Lengthen the horizon from `done` steps to `stop`. Return how many states the last step changed."""
    values, fresh, changed, stale, _ = work
    end, usual = len(values) - 1, horizon.usual
    for step in range(done + 1, stop + 1):
        count = _find_stale(mdp, before, work, changes, step)
        for place in range(count):
            fresh[place, 0], fresh[place, 1] = _backup(mdp, values, stale[place], usual, avoid_goals)
        changes = 0
        for place in range(count):
            changed[changes] = stale[place]
            changes += _store(values, stale[place], fresh[place, 0], fresh[place, 1], horizon)
        mean, lowest = _at_start(mdp, values) if horizon.restart else (-usual * step, -usual * step)
        changed[changes] = end
        changes += _store(values, end, mean, lowest, horizon)
    return changes


@portable
def _find_stale(mdp: MDP, before: _Predecessors, work: _Work, changes: int, step: int) -> int:
    """List the states whose values may change at this step, and return how many there are."""
    count, states = 0, len(mdp.first_move) - 1
    if changes > MANY_CHANGES * states:
        for state in range(states):
            work.stale[count] = state
            count += mdp.first_move[state] < mdp.first_move[state + 1]
        return count
    for state in work.changed[:changes]:
        for earlier in before.state[before.first[state] : before.first[state + 1]]:
            if work.stale_at[earlier] != step:
                work.stale_at[earlier], work.stale[count] = step, earlier
                count += 1
    return count


@portable
def _store(values: np.ndarray, state: int, mean: float, lowest: float, horizon: _Horizon) -> bool:
    """Return whether this changed anything. A change of no more than `settled` is not made."""
    changed = abs(values[state, 0] - mean) > horizon.settled or (
        horizon.follows_lowest and values[state, 1] != lowest
    )
    if changed:
        values[state, 0], values[state, 1] = mean, lowest
    return changed
