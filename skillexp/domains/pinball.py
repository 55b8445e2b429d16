"""Pinball, on a table of our own or from a `.cfg` file."""

import hashlib
from functools import partial
from pathlib import Path

import numpy as np

from skillexp.catalog import PATH
from skillexp.environments import pinball_table
from skillexp.environments.environment import Environment, Success
from skillexp.environments.observations import Dimensions
from skillexp.environments.probe import SCHEDULE
from skillexp.errors import InputError
from skillexp.recipes import with_recipe
from skillexp.rules import one_of
lazy from skillexp.environments.pinball_physics import ACTIONS, PUSH_COST, TARGET_REWARD, PinballEnv

LAYOUTS = Path(pinball_table.__file__).with_name("layouts")


@with_recipe
def pinball(layout: str = "easy", path: str | Path | None = None) -> Environment:
    """A ball with the state (x, y, ẋ, ẏ) must be pushed past obstacles into a target.

    `layout` is easy or hard, and the hard one trains twice as long. `path` names a `.cfg` file instead.
    """
    PATH.or_none().check("domain.path", path)
    if path is None and str(layout).endswith(".cfg"):
        raise InputError(f"domain.layout must be easy or hard. For a file, set domain.path={layout}.")
    one_of("easy", "hard").check("domain.layout", layout)
    table = pinball_table.read_table(LAYOUTS / f"{layout}.cfg" if path is None else path)
    numbers = np.concatenate([[table.radius, *table.target], table.starts.ravel(), table.edges().ravel()])
    bounds = np.array([[0.0, 0, -1, -1], [1, 1, 1, 1]])
    return Environment(
        "Pinball",
        partial(PinballEnv, table),
        ACTIONS,
        SCHEDULE._replace(epoch_steps=SCHEDULE.epoch_steps * (2 if layout == "hard" else 1)),
        hashlib.sha256(numbers.tobytes()).hexdigest()[:32],
        Dimensions([()], ["x", "y", "ẋ", "ẏ"], bounds[0], bounds[1], np.zeros(4, np.bool_)),
        seen_range=bounds,
        success=Success("paid"),
        step_reward=-PUSH_COST,
        highest_reward=TARGET_REWARD,
        table=table,
        why_no_table="Its states are continuous.",
    )
