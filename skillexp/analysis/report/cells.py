"""A table of text, and numbers as its cells show them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

NOTHING = "–"
BEST, TIED, TEXT = "best", "tied", "text"  # how a cell may be marked; the last is no number


class TextTable(NamedTuple):
    """A table whose cells are ready to print."""

    name: str  # of the CSV file that has its numbers
    title: str
    caption: str
    names: dict[str, list[str]]  # columns of names, by heading
    numbers: dict[str, list[str]]
    marks: Mapping[str, Sequence[str]] = {}  # for some columns of numbers: each cell's, or ""
    note: str = ""  # goes under the table

    def mark(self, heading: str, row: int) -> str:
        return self.marks[heading][row] if heading in self.marks else ""

    @property
    def header(self) -> list[str]:
        return [*self.names, *self.numbers]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.names.values(), *self.numbers.values(), strict=True))


def fixed(values: pd.Series | Sequence[float], digits: int | pd.Series = 0) -> list[str]:
    """The values with so many decimal places."""
    cells = zip(values, np.broadcast_to(digits, len(values)), strict=True)
    return [
        NOTHING if pd.isna(v) else f"{v:z,.{places}f}".replace("-", "−").replace("inf", "∞")
        for v, places in cells
    ]


def places_for(largest: float) -> int:
    """Enough decimal places for three figures of this value."""
    return int(np.clip(2 - np.floor(np.log10(largest if largest > 0 else 1)), 1, 8))


def with_error(frame: pd.DataFrame, name: str, digits: int | pd.Series) -> list[str]:
    value, error = (fixed(frame[key], digits) for key in (name, f"{name}_se"))
    return [v if e == NOTHING else f"{v} ± {e}" for v, e in zip(value, error, strict=True)]


def with_interval(frame: pd.DataFrame, name: str, digits: int | pd.Series = 2) -> list[str]:
    """Each row's estimate `name`, such as `0.24 [0.10, 0.51]`."""
    columns = (fixed(frame[name + suffix], digits) for suffix in ("", "_low", "_high"))
    return [v if low == NOTHING else f"{v} [{low}, {high}]" for v, low, high in zip(*columns, strict=True)]
