"""Rooms joined by doors. In the paper's three, `rows` and `columns` count the cells inside the outer wall."""

import numpy as np

from skillexp.domains.cells import map_domain, map_rng, walled
from skillexp.domains.naming import StateNames
from skillexp.domains.tasks import with_task
from skillexp.mdp.build import check_size
from skillexp.mdp.domain import Domain, Schedule
from skillexp.recipes import with_recipe
from skillexp.rules import whole

PAPER_SCHEDULE = Schedule(epochs=100, epoch_steps=100, evaluation_mode="steps", evaluation_steps=100)
NINE_ROOMS_SCHEDULE = Schedule(epochs=100, epoch_steps=750, evaluation_mode="steps", evaluation_steps=200)


@with_recipe
def empty_room(
    rows: int = 11, columns: int = 11, slip: float = 0.0, start: StateNames = None, goal: StateNames = None
) -> Domain:
    """One room."""
    floor = _interior(rows, columns, least=(1, 2))
    domain = _corner_to_corner(floor, slip, PAPER_SCHEDULE if (rows, columns) == (11, 11) else None)
    return with_task(domain, start, goal)


@with_recipe
def two_rooms(
    rows: int = 11, columns: int = 19, slip: float = 0.0, start: StateNames = None, goal: StateNames = None
) -> Domain:
    """Two rooms side by side, with a door in the middle of the wall between them."""
    floor = _interior(rows, columns, least=(1, 3))
    wall = _middle(1, columns)
    floor[:, wall] = False
    floor[_middle(1, rows), wall] = True
    domain = _corner_to_corner(floor, slip, PAPER_SCHEDULE if (rows, columns) == (11, 19) else None)
    return with_task(domain, start, goal)


@with_recipe
def four_rooms(
    rows: int = 11, columns: int = 11, slip: float = 0.0, start: StateNames = None, goal: StateNames = None
) -> Domain:
    """Four rooms in a ring. The upper dividing wall stands one column to the right of the lower."""
    floor = _interior(rows, columns, least=(3, 5))
    across, lower = _middle(1, rows), (columns + 1) // 2
    upper = lower + 1
    floor[across] = floor[:across, upper] = floor[across:, lower] = False
    floor[across, [_middle(1, lower - 1), _middle(upper + 1, columns)]] = True
    floor[_middle(1, across - 1), upper] = floor[_middle(across + 1, rows), lower] = True
    domain = _corner_to_corner(floor, slip, PAPER_SCHEDULE if (rows, columns) == (11, 11) else None)
    return with_task(domain, start, goal)


@with_recipe
def nine_rooms(
    room_size: int = 7, slip: float = 0.0, start: StateNames = None, goal: StateNames = None
) -> Domain:
    """Three by three square rooms, with a door in the middle of each shared wall."""
    floor = _lattice(3, 3, room_size, door_width=1, rng=None)
    domain = _corner_to_corner(floor, slip, NINE_ROOMS_SCHEDULE if room_size == 7 else None)
    return with_task(domain, start, goal)


@with_recipe
def rooms(
    rows: int = 2,
    columns: int = 3,
    room_size: int = 7,
    door_width: int = 1,
    seed: int = 0,
    slip: float = 0.0,
    start: StateNames = None,
    goal: StateNames = None,
) -> Domain:
    """`rows` by `columns` square rooms, with a door at a random place in each shared wall."""
    whole(1).check("domain.rows", rows)
    whole(1).check("domain.columns", columns)
    floor = _lattice(rows, columns, room_size, door_width, map_rng(seed))
    return with_task(_corner_to_corner(floor, slip, None), start, goal)


def _lattice(
    rows: int, columns: int, room_size: int, door_width: int, rng: np.random.Generator | None
) -> np.ndarray:
    """A map of `rows` by `columns` rooms. `rng` places the doors; without it they are in the middle."""
    whole(2).check("domain.room_size", room_size)
    whole(1, room_size).check("domain.door_width", door_width)
    rows, columns, room_size, door_width = map(int, (rows, columns, room_size, door_width))  # no overflow
    doors = 2 * rows * columns - rows - columns
    check_size(rows * columns * room_size**2 + doors * door_width, "Use fewer or smaller rooms.")
    pitch, spare = room_size + 1, room_size - door_width
    floor = np.outer(np.arange(rows * pitch + 1) % pitch > 0, np.arange(columns * pitch + 1) % pitch > 0)
    for view, walls, rooms_along in ((floor, rows - 1, columns), (floor.T, columns - 1, rows)):
        wall, room = np.indices((walls, rooms_along, 1))[:2]
        offset = spare // 2 if rng is None else rng.integers(spare + 1, size=wall.shape)
        view[(wall + 1) * pitch, room * pitch + 1 + offset + np.arange(door_width)] = True
    return floor


def _interior(rows: int, columns: int, least: tuple[int, int]) -> np.ndarray:
    whole(least[0]).check("domain.rows", rows)
    whole(least[1]).check("domain.columns", columns)
    check_size(int(rows) * int(columns), "Lower domain.rows or domain.columns.")
    return walled(rows, columns)


def _middle(first: int, last: int) -> int:
    return (first + last + 1) // 2


def _corner_to_corner(floor: np.ndarray, slip: float, schedule: Schedule | None) -> Domain:
    """The start and the goal stand one cell in from opposite corners, or in them where rooms are tiny."""
    rows, columns = np.subtract(floor.shape, 2)
    inset = int(floor[1:4, 1:4].sum() == floor[-4:-1, -4:-1].sum() == 9 and max(rows, columns) > 3)
    start, goal = (1 + inset, 1 + inset), (rows - inset, columns - inset)
    return map_domain(floor, [start], [goal], slip, schedule)
