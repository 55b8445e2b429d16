"""One random floor of an office: halls, then rooms, then doors."""

from collections import deque
from typing import NamedTuple

import numpy as np

ROWS, COLUMNS = 40, 50  # with the outer wall
HALL_WIDTH = 2
HALL_SHARE = 0.15
LEAST_SIDE = 4  # of a room, so that one with a side of 9 or more is split
HALL_AND_WALLS = HALL_WIDTH + 2

WALL, HALL, ROOM, DOOR = range(4)


class Block(NamedTuple):
    """A rectangle of cells with a wall around it. Axis 0 is the rows and axis 1 the columns."""

    rows: range
    columns: range

    def area(self) -> int:
        return len(self.rows) * len(self.columns)

    def cells(self) -> tuple[slice, slice]:
        return slice(self.rows.start, self.rows.stop), slice(self.columns.start, self.columns.stop)

    def along(self, axis: int, span: range) -> Block:
        return Block(self.rows, span) if axis else Block(span, self.columns)

    def split(self, axis: int, at: int, gap: int) -> list[Block]:
        """The blocks on both sides of a gap that begins `at` cells along the axis."""
        return [self.along(axis, self[axis][:at]), self.along(axis, self[axis][at + gap :])]


INSIDE = Block(range(1, ROWS - 1), range(1, COLUMNS - 1))


def floor_plan(main_hall: int, rng: np.random.Generator) -> np.ndarray:
    """A connected map, whose first hall runs from top to bottom and begins at the column `main_hall`."""
    plan = np.full((ROWS, COLUMNS), WALL, np.int8)
    blocks = _cut_hall(plan, INSIDE, 1, main_hall - 2)
    while np.count_nonzero(plan) < HALL_SHARE * INSIDE.area():
        block, axis = max(_hall_sites(blocks), key=lambda site: (site[0].area(), len(site[0][site[1]])))
        blocks.remove(block)
        blocks += _cut_hall(plan, block, axis, _random_cut(block[axis], HALL_AND_WALLS, rng))
    _add_rooms(plan, [room for block in blocks for room in _rooms(block, rng)], rng)
    return plan != WALL


def _hall_sites(blocks: list[Block]) -> list[tuple[Block, int]]:
    """Each block and axis where a new hall fits, and would meet another with at least one of its ends."""
    return [
        (block, axis)
        for block in blocks
        for axis in (0, 1)
        if len(block[axis]) >= 2 * LEAST_SIDE + HALL_AND_WALLS and block[1 - axis] != INSIDE[1 - axis]
    ]


def _cut_hall(plan: np.ndarray, block: Block, axis: int, at: int) -> list[Block]:
    """Draw a hall across the block, open at both ends unless at the outer wall. Returns the two parts."""
    length, limit = block[1 - axis], INSIDE[1 - axis]
    through = range(max(length.start - 1, limit.start), min(length.stop + 1, limit.stop))
    plan[block.along(axis, block[axis][at + 1 : at + 1 + HALL_WIDTH]).along(1 - axis, through).cells()] = HALL
    return block.split(axis, at, HALL_AND_WALLS)


def _random_cut(side: range, gap: int, rng: np.random.Generator) -> int:
    return int(rng.integers(LEAST_SIDE, len(side) - LEAST_SIDE - gap + 1))


def _rooms(block: Block, rng: np.random.Generator) -> list[Block]:
    axis = int(len(block.columns) > len(block.rows))
    if len(block[axis]) <= 2 * LEAST_SIDE:
        return [block]
    halves = block.split(axis, _random_cut(block[axis], 1, rng), 1)
    return [room for half in halves for room in _rooms(half, rng)]


def _add_rooms(plan: np.ndarray, rooms: list[Block], rng: np.random.Generator) -> None:
    """Give each room one door: to a hall if it can, and otherwise to a room that has its door already."""
    waiting = deque((room, HALL) for room in rooms)
    while waiting:
        room, beyond = waiting.popleft()
        if sites := _door_sites(plan, room, beyond):
            plan[room.cells()] = ROOM
            plan[sites[rng.integers(len(sites))]] = DOOR
        else:
            waiting.append((room, ROOM))


def _door_sites(plan: np.ndarray, room: Block, beyond: int) -> list[tuple[int, int]]:
    """The cells of a room's wall that have a cell of the kind `beyond` on their other side."""
    sites = []
    for axis, view in enumerate((plan, plan.T)):
        side = room[1 - axis]
        for wall, outwards in ((room[axis].start - 1, -1), (room[axis].stop, 1)):
            if wall in INSIDE[axis]:
                kinds = view[wall + outwards, side.start : side.stop].tolist()
                places = [place for place, kind in zip(side, kinds, strict=True) if kind == beyond]
                sites += [(place, wall) if axis else (wall, place) for place in places]
    return sites
