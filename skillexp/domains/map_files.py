"""Reading a text map into cells, by one table of symbols."""

import re
from enum import IntEnum
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import numpy as np

from skillexp.csv_files import open_text
from skillexp.errors import InputError
from skillexp.mdp.build import check_size


class Cell(IntEnum):
    WALL = 0
    FLOOR = 1
    START = 2
    GOAL = 3
    HOLE = 4
    NUMBER = 5  # floor with a reward


SYMBOLS = {Cell.WALL: "#XW", Cell.FLOOR: ".-F", Cell.START: "SA", Cell.GOAL: "G", Cell.HOLE: "H*"}
LEGEND = "Use # X or w for a wall, . - or F for floor, S or a for a start, G for a goal, H or * for a hole."

_CELL_OF = {each: cell for cell, symbols in SYMBOLS.items() for each in symbols + symbols.lower()}
_SIZE = re.compile(r"(\d{1,9})\s*[\s,;x×]\s*(\d{1,9})")
_NUMBER = re.compile(r"[+-]?(\d{1,20}\.?\d*|\.\d+)([eE][+-]?\d{1,2})?")


class Map(NamedTuple):
    """Both arrays are [rows, columns], and the outermost cells are all wall."""

    cells: np.ndarray  # a `Cell` each
    reward: np.ndarray  # float64: a cell's number, and 0 where it has none


def read_map(path: str | Path) -> Map:
    """The map in a file. A side that is not all wall gets an outer wall. `//` begins a comment."""
    with open_text(path) as file:
        stripped = (text.partition("//")[0].strip().rstrip(",;") for text in file)
        lines = {line: text for line, text in enumerate(stripped, 1) if text}
    first = next(iter(lines), 0)
    size = _SIZE.fullmatch(lines.get(first, ""))
    rows: dict[int, bytes] = {}
    numbers: list[float] = []
    states = 0
    for line, text in list(lines.items())[bool(size) :]:
        rows[line] = _row(text, numbers, f"{path}, line {line}")
        states += len(rows[line]) - rows[line].count(Cell.WALL)
        check_size(states, "Use a smaller map.")
    cells = _rectangle(rows, path)
    if size and sorted(map(int, size.groups())) != sorted(cells.shape):
        raise InputError(
            f"{path}, line {first}: the size is given as {size[0]}, but the map has {len(cells)} rows of "
            f"{cells.shape[1]} cells. Correct that line, or remove it."
        )
    if set(numbers) == {0, 1} and not np.isin(cells, (Cell.WALL, Cell.FLOOR)).any():
        raise InputError(f"{path} seems to mark walls with 0 or 1, but a number is a reward. {LEGEND}")
    reward = np.zeros(cells.shape)
    reward[cells == Cell.NUMBER] = numbers
    is_open = [[int((side != Cell.WALL).any()) for side in view[[0, -1]]] for view in (cells, cells.T)]
    return Map(np.pad(cells, is_open, constant_values=Cell.WALL), np.pad(reward, is_open))


def _row(text: str, numbers: list[float], place: str) -> bytes:
    """A row's cells. Its rewards are appended to `numbers`."""
    delimiter = next((mark for mark in ";," if mark in text), None)
    pieces = [piece.strip() for piece in text.split(delimiter)]
    separated = len(pieces) > 1
    cells = bytearray()
    for piece in pieces if separated else text:
        if piece in _CELL_OF:
            cells.append(_CELL_OF[piece])
        elif separated and _NUMBER.fullmatch(piece):
            cells.append(Cell.NUMBER)
            numbers.append(float(piece))
        else:
            raise InputError(f"{place}, column {len(cells) + 1}: {_fault(piece)}")
    return bytes(cells)


def _fault(piece: str) -> str:
    """Why this text is no cell, and the cure."""
    if piece.isdigit():
        return f"{piece!r} can be a reward only where blanks or commas separate all cells. {LEGEND}"
    if len(piece) == 1:
        return f"unknown character {piece!r}. {LEGEND}"
    return (
        f"{piece[:20]!r} is not one cell. A blank is not a cell: separate all cells alike, or none. {LEGEND}"
    )


def _rectangle(rows: dict[int, bytes], path: str | Path) -> np.ndarray:
    """The rows, which are keyed by their lines in the file, as one array."""
    if not rows:
        raise InputError(f"{path} holds no map. {LEGEND}")
    width = mode(map(len, rows.values()))
    for line, row in rows.items():
        if len(row) != width:
            raise InputError(
                f"{path}, line {line}: the row has {len(row)} cells, but others have {width}. "
                "Make all rows equally long; a blank is not a cell."
            )
    return np.frombuffer(b"".join(rows.values()), np.uint8).reshape(-1, width)
