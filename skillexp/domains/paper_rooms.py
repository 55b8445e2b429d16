"""The paper's three grid domains, at any size. `rows` and `columns` count the cells inside the outer wall."""

import numpy as np

from skillexp.domains.cells import map_domain, walled
from skillexp.mdp.build import check_size
from skillexp.mdp.domain import Domain, Schedule
from skillexp.settings import whole

PAPER_SCHEDULE = Schedule(epochs=100, epoch_steps=100, evaluation_mode="steps", evaluation_steps=100)


def empty_room(rows: int = 11, columns: int = 11, slip: float = 0.0) -> Domain:
    """One room."""
    floor = _interior(rows, columns, least=(1, 2))
    return _corner_to_corner(floor, slip, (rows, columns) == (11, 11))


def two_rooms(rows: int = 11, columns: int = 19, slip: float = 0.0) -> Domain:
    """Two rooms side by side, with a door in the middle of the wall between them."""
    floor = _interior(rows, columns, least=(1, 3))
    wall = _middle(1, columns)
    floor[:, wall] = False
    floor[_middle(1, rows), wall] = True
    return _corner_to_corner(floor, slip, (rows, columns) == (11, 19))


def four_rooms(rows: int = 11, columns: int = 11, slip: float = 0.0) -> Domain:
    """Four rooms in a ring. The upper dividing wall stands one column to the right of the lower."""
    floor = _interior(rows, columns, least=(3, 5))
    across, lower = _middle(1, rows), (columns + 1) // 2
    upper = lower + 1
    floor[across] = floor[:across, upper] = floor[across:, lower] = False
    floor[across, [_middle(1, lower - 1), _middle(upper + 1, columns)]] = True
    floor[_middle(1, across - 1), upper] = floor[_middle(across + 1, rows), lower] = True
    return _corner_to_corner(floor, slip, (rows, columns) == (11, 11))


def _interior(rows: int, columns: int, least: tuple[int, int]) -> np.ndarray:
    whole(least[0]).check("domain.rows", rows)
    whole(least[1]).check("domain.columns", columns)
    check_size(rows * columns, "Lower domain.rows or domain.columns.")
    return walled(rows, columns)


def _middle(first: int, last: int) -> int:
    return (first + last + 1) // 2


def _corner_to_corner(floor: np.ndarray, slip: float, paper_size: bool) -> Domain:
    """The start and the goal stand one cell in from opposite corners, or in them if the map is cramped."""
    rows, columns = np.subtract(floor.shape, 2)
    inset = int(min(rows, columns) >= 7)
    start, goal = (1 + inset, 1 + inset), (rows - inset, columns - inset)
    return map_domain(floor, [start], [goal], slip, PAPER_SCHEDULE if paper_size else None)
