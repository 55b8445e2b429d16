"""The exact evaluation results that scores are measured against, by backward induction."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, kernel
from skillexp.mdp.dynamics import owners
from skillexp.mdp.grouping import group_by
from skillexp.mdp.task import MDP

# Two returns this close, relative to their size, differ only by rounding.
ROUNDING = 1e-12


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


def return_bounds(mdp: MDP, steps: int, restart: bool) -> Bounds:
    """The bounds on the total reward in `steps` steps.

    With `restart`, a new episode begins whenever one ends; without, the first episode is all that counts.
    """
    states = len(mdp.first_move) - 1
    # Values are kept relative to earning `usual` at each step. Most then stay as they are from one step to
    # the next, and only states just before a change need work. The smallest reward costs no precision.
    usual = float(mdp.reward[np.abs(mdp.reward).argmin()])
    entering, first_before = group_by(np.where(mdp.ends, np.int32(states), mdp.next_state), states + 1)
    before = _Predecessors(first_before, owners(mdp.first_outcome[mdp.first_move])[entering])
    optimal, unluckiest = _induct(mdp, before, steps, restart, usual, False)
    worst = -_induct(mdp._replace(reward=-mdp.reward), before, steps, restart, -usual, False)[0]
    never = _induct(mdp, before, steps, restart, usual, True)[0] if mdp.arrives.any() else optimal
    floor = never if exceeds(optimal, never) else worst
    has_goals = bool(mdp.arrives.any()) and (never == -np.inf or exceeds(optimal, never))
    return Bounds(optimal, worst, floor, min(floor, unluckiest), has_goals)


class _Predecessors(NamedTuple):
    """The states that can lead to each state. The end of the episode counts as one more, the last."""

    first: np.ndarray  # [states + 2]
    state: np.ndarray


@hot
def _backup(mdp: MDP, values: np.ndarray, state: int, usual: float, avoid_goals: bool) -> tuple[float, float]:
    """The best move's expected value, and its lowest possible one.

    To avoid goals, a move's outcomes are taken on the condition that they do not force an arrival.
    """
    best = (-np.inf, -np.inf)
    for move in range(mdp.first_move[state], mdp.first_move[state + 1]):
        mean, lowest, kept = 0.0, np.inf, 0.0
        for outcome in range(mdp.first_outcome[move], mdp.first_outcome[move + 1]):
            then = len(values) - 1 if mdp.ends[outcome] else mdp.next_state[outcome]
            if not (avoid_goals and (mdp.arrives[outcome] or values[then, 0] == -np.inf)):
                mean += mdp.probability[outcome] * (mdp.reward[outcome] - usual + values[then, 0])
                lowest = min(lowest, mdp.reward[outcome] - usual + values[then, 1])
                kept += mdp.probability[outcome]
        if kept > 0:
            option = (mean / kept if avoid_goals else mean, lowest)
            best = option if option > best else best
    return best


@hot
def _at_start(mdp: MDP, values: np.ndarray) -> tuple[float, float]:
    mean, lowest = 0.0, np.inf
    for index, start in enumerate(mdp.starts):
        mean += (mdp.start_bounds[index + 1] - mdp.start_bounds[index]) * values[start, 0]
        lowest = min(lowest, values[start, 1])
    return mean, lowest


@kernel
def _induct(
    mdp: MDP, before: _Predecessors, steps: int, restart: bool, usual: float, avoid_goals: bool
) -> tuple[float, float]:
    """The best policy's expected total reward, and the lowest that it can come to by bad luck."""
    end = len(mdp.first_move) - 1
    values, fresh = np.zeros((end + 1, 2)), np.zeros((end + 1, 2))
    changed, stale, stale_at = np.arange(end + 1), np.arange(end + 1), np.zeros(end + 1, np.int64)
    changes = end + 1
    for step in range(1, steps + 1):
        count = 0
        for state in changed[:changes]:
            for earlier in before.state[before.first[state] : before.first[state + 1]]:
                if stale_at[earlier] != step:
                    stale_at[earlier], stale[count] = step, earlier
                    fresh[count, 0], fresh[count, 1] = _backup(mdp, values, earlier, usual, avoid_goals)
                    count += 1
        changes = 0
        for index in range(count):
            changed[changes] = stale[index]
            changes += _store(values, stale[index], fresh[index, 0], fresh[index, 1])
        mean, lowest = _at_start(mdp, values) if restart else (-usual * step, -usual * step)
        changed[changes] = end
        changes += _store(values, end, mean, lowest)
    mean, lowest = _at_start(mdp, values)
    return mean + usual * steps, lowest + usual * steps


@hot
def _store(values: np.ndarray, state: int, mean: float, lowest: float) -> bool:
    """Return whether this changed anything."""
    changed = values[state, 0] != mean or values[state, 1] != lowest
    values[state, 0], values[state, 1] = mean, lowest
    return changed
