"""A domain that has no table: what is known of it before training, and how to make an instance of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from skillexp.environments.observations import Dimensions
from skillexp.environments.pinball_table import PinballTable
from skillexp.errors import InputError
from skillexp.mdp.domain import Schedule
from skillexp.recipes import Recipe


class Success(NamedTuple):
    """How to tell whether an episode that has ended was a success, unless its last `info` says."""

    rule: str  # paid, ended, survived or none
    least_reward: float = -np.inf  # under `ended`, a last step that brings less is a failure
    is_guess: bool = False


@dataclass(frozen=True, eq=False)
class Environment:
    """Make one with `skillexp.domains.gymnasium` or `skillexp.domains.pinball`."""

    name: str
    make: Callable[[], Any] = field(repr=False)  # a new instance, with Gymnasium's `reset` and `step`
    action_names: Sequence[str]
    schedule: Schedule
    checksum: str = field(repr=False)
    dimensions: Dimensions | None = field(repr=False)  # None unless an observation is all numbers
    seen_range: np.ndarray | None = field(repr=False)  # [2, dimensions]: the least and most in random play
    success: Success
    step_reward: float  # the usual one
    highest_reward: float  # of those that are known
    first_action: int = 0  # the environment's own number for action 0
    truncates: bool = False  # whether it is known to have a time limit of its own
    fixed_layout: bool = False  # every episode of a trial is reset with the same seed
    is_minigrid: bool = False
    table: PinballTable | None = field(default=None, repr=False)  # only Pinball has one
    plane: tuple[int, int] = (0, 1)  # the dimensions that pictures have across and upwards
    why_no_table: str = "It has no transition table P."
    recipe: Recipe | None = field(default=None, init=False, repr=False)  # the call that made it

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """[2, dimensions]: the low and high bounds, and which of them were found by experience."""
        if self.dimensions is None or self.seen_range is None:
            raise InputError(
                f"The observations of {self.name} are not all numbers. Use abstraction=exact, "
                "or an abstraction of your own."
            )
        stated = np.array([self.dimensions.low, self.dimensions.high])
        return np.where(np.isinf(stated), self.seen_range, stated), np.isinf(stated)
