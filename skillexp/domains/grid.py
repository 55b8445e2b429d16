"""A grid domain from a text map."""

import re
from pathlib import Path
from statistics import mode

import numpy as np

from skillexp.catalog import PATH
from skillexp.csv_files import open_text
from skillexp.domains.cells import map_domain
from skillexp.domains.naming import StateNames
from skillexp.domains.tasks import with_task
from skillexp.errors import InputError
from skillexp.mdp.build import check_size
from skillexp.mdp.domain import Domain

WALL, START, GOAL = b"#SG"
UNKNOWN = re.compile(r"[^#.SGsg\s]")
LEGEND = "Use # for a wall, . for floor, S for a start and G for a goal."


def grid(path: str | Path, slip: float = 0.0, start: StateNames = None, goal: StateNames = None) -> Domain:
    """A map of `#` walls, `.` floor, `S` starts and `G` goals, side by side or with blanks between.

    A side of the map that is not all wall gets an outer wall. `//` begins a comment.
    """
    PATH.check("domain.path", path)
    cells = _with_outer_wall(_read_cells(path))
    starts, goals = np.argwhere(cells == START), np.argwhere(cells == GOAL)
    for places, role in ((starts, "start"), (goals, "goal")):
        if len(places) == 0:
            raise InputError(f"{path} has no {role}. Mark at least one cell with {role[0].upper()}.")
    return with_task(map_domain(cells != WALL, starts, goals, slip), start, goal)


def _read_cells(path: str | Path) -> np.ndarray:
    """Each cell's character code, [rows, columns]."""
    rows: dict[int, str] = {}
    floor_cells = 0
    with open_text(path) as file:
        for line, text in enumerate(file, 1):
            if row := _row(text.partition("//")[0], f"{path}, line {line}"):
                rows[line] = row
                floor_cells += len(row) - row.count("#")
                check_size(floor_cells, "Use a smaller map.")
    if not rows:
        raise InputError(f"{path} holds no map. {LEGEND}")
    width = mode(map(len, rows.values()))
    for line, row in rows.items():
        if len(row) != width:
            raise InputError(
                f"{path}, line {line}: the row has {len(row)} cells, but others have {width}. "
                "Make all rows equally long; a blank is not a cell."
            )
    return np.frombuffer("".join(rows.values()).encode(), np.uint8).reshape(-1, width)


def _row(text: str, place: str) -> str:
    if unknown := UNKNOWN.search(text):
        raise InputError(f"{place}, column {unknown.start() + 1}: unknown character {unknown[0]!r}. {LEGEND}")
    pieces = text.upper().split()
    row = "".join(pieces)
    if 1 < len(pieces) < len(row):
        raise InputError(
            f"{place}: the row has blanks between some cells only. A blank is not a cell. {LEGEND}"
        )
    return row


def _with_outer_wall(cells: np.ndarray) -> np.ndarray:
    is_open = [[int((side != WALL).any()) for side in view[[0, -1]]] for view in (cells, cells.T)]
    return np.pad(cells, is_open, constant_values=WALL)
