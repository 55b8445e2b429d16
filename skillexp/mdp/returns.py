"""The evaluation results that scores are measured against."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skillexp.mdp.induction import Induction
from skillexp.mdp.task import MDP

# Two returns this close, relative to their size, differ only by rounding.
ROUNDING = 1e-12
MANY_CELLS = 2**22  # states × steps
# Under chance, a larger induction ignores changes below this share of the rewards' range.
SETTLED = 1e-9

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
    is_large = (len(mdp.first_move) - 1) * steps > MANY_CELLS
    chance = len(mdp.next_state) > len(mdp.action)
    induction = Induction(mdp, steps, restart, SETTLED * np.ptp(mdp.reward) * (is_large and chance))
    worst = induction.lowest_mean()
    never = induction.highest_without_arriving() if mdp.arrives.any() else None
    # Without chance and with restarts, few values change at a step, and induction is linear.
    is_slow = is_large and (chance or not restart) and never not in (None, -np.inf)
    if is_slow and estimate and (optimal := estimate(mdp, steps, restart)) is not None:
        unluckiest = np.inf  # No luck is worse than never arriving.
    else:
        optimal, unluckiest = induction.highest()
    never = optimal if never is None else never
    floor = never if exceeds(optimal, never) else worst
    has_goals = bool(mdp.arrives.any()) and (never == -np.inf or exceeds(optimal, never))
    return Bounds(optimal, worst, floor, min(floor, unluckiest), has_goals)
