"""What all grid domains share: walking between the floor cells of a map.

A map is a boolean array that is true on the floor. Its outer wall is row 0, column 0 and the last of each.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from skillexp.mdp.build import Outcomes, build_domain
from skillexp.mdp.domain import Domain, Layout, Schedule
from skillexp.memory_limit import copies_that_fit
from skillexp.rules import FRACTION, whole

DIRECTIONS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
BYTES_PER_OUTCOME = 75  # while a domain is made


def walled(rows: int, columns: int) -> np.ndarray:
    """A map of one room with this many rows and columns of floor."""
    return np.pad(np.ones((rows, columns), np.bool_), 1)


def map_rng(seed: int) -> np.random.Generator:
    """The random stream of a generated map, which all trials of a run share."""
    whole(0).check("domain.seed", seed)
    return np.random.default_rng(seed)


def cell_states(floor: np.ndarray) -> np.ndarray:
    """The state of each cell, in reading order; −1 for a wall."""
    return np.where(floor, np.cumsum(floor, dtype=np.int32).reshape(floor.shape) - 1, -1)


def cell_names(cells: np.ndarray) -> list[str]:
    """A name such as r2c3 for each (row, column)."""
    return [f"r{row}c{column}" for row, column in zip(*cells.T.tolist(), strict=True)]


def grid_moves(floor: np.ndarray, slip: float, acting: np.ndarray | slice = slice(None)) -> Outcomes:
    """A step in each direction from each floor cell, which a wall turns into staying in place.

    With probability `slip` the step goes in one of the other three directions, each as likely.
    `acting` picks the states that get moves; the others become endings.
    """
    FRACTION.check("domain.slip", slip)
    states = cell_states(floor)
    rows, columns = np.argwhere(floor)[acting].T
    here = states[rows, columns][:, None]
    beside = np.stack([states[rows + down, columns + right] for down, right in DIRECTIONS.values()], axis=1)
    chance = np.where(np.eye(len(DIRECTIONS)), 1 - slip, slip / 3)
    action, direction = np.nonzero(chance)
    copies_that_fit(len(here) * len(action), BYTES_PER_OUTCOME, "Use a smaller one.", "The domain")
    return Outcomes(here, action, np.where(beside < 0, here, beside)[:, direction], chance[action, direction])


def map_domain(
    floor: np.ndarray, starts: ArrayLike, goals: ArrayLike, slip: float, schedule: Schedule | None = None
) -> Domain:
    """The domain of a map. Starts and goals are lists of (row, column)."""
    states, cells = cell_states(floor), np.argwhere(floor)
    domain = build_domain(
        grid_moves(floor, slip),
        cell_names(cells),
        tuple(DIRECTIONS),
        states[tuple(np.transpose(starts))],
        states[tuple(np.transpose(goals))],
        schedule=schedule,
        layout=Layout(cells, cells=True),
    )
    return replace(domain, slip=slip)
