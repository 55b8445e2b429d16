"""Reading a user's CSV file into columns, with errors that name the line."""

import csv
import os
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, TextIO
from unicodedata import normalize

import numpy as np

from skillexp.csv_files.header import find_header
from skillexp.csv_files.numerals import decimal_mark, parse_number
from skillexp.csv_files.writing import unguarded
from skillexp.errors import InputError
from skillexp.progress import progress_bar

LINES_AT_A_TIME = 10_000


@dataclass(frozen=True, eq=False)
class CsvFile:
    """The rows under a header. Each distinct text is held once, so that large files stay small and quick."""

    path: str | Path
    delimiter: str
    header: list[str]  # in lower case, with underscores for blanks
    texts: list[str]  # without blanks around them; the first is the empty cell
    cells: np.ndarray  # [rows, columns] of indices into `texts`
    lines: np.ndarray  # [rows]: where each row stands in the file, counted from 1

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.lines[row]}: {problem}")

    def codes(self, name: str) -> np.ndarray:
        """A column as indices into `texts`."""
        return self.cells[:, self.header.index(name)]

    def column(self, name: str) -> list[str]:
        return [self.texts[code] for code in self.codes(name).tolist()]

    def parsed(self, name: str, parse: Callable[[str], Any]) -> np.ndarray:
        """A column's values. `parse` sees each distinct text once, and says what is wrong in a ValueError."""
        codes, first, inverse = np.unique(self.codes(name), return_index=True, return_inverse=True)
        values = [None] * len(codes)
        for item in np.argsort(first).tolist():
            text = self.texts[codes[item]]
            try:
                values[item] = parse(text)
            except ValueError as error:
                raise self.error(
                    first[item], f"{name} is {repr(text) if text else 'empty'}. {error}"
                ) from None
        return np.array(values)[inverse]

    def numbers(self, name: str, empty: float | None = None) -> np.ndarray:
        """A column of finite numbers, such as -0.25, -0,25, 25% or 1/4. Empty cells stand for `empty`."""
        texts = [self.texts[code] for code in np.unique(self.codes(name)).tolist()]
        decimal = decimal_mark(texts, self.delimiter)
        return self.parsed(name, lambda text: parse_number(text, decimal) if text or empty is None else empty)


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """Open a user's file for reading, with short errors. `~` is the home folder."""
    try:
        with open(os.path.expanduser(path), encoding="utf-8-sig") as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(
            f"{path} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet: CSV UTF-8)."
        ) from None


def read_csv(path: str | Path, required: Sequence[str] = ("state",)) -> CsvFile:
    """Read the rows under the first line that names the `required` columns. Blank rows are skipped."""
    with open_text(path) as file:
        line, delimiter, header = find_header(file, path, required)
        texts, cells, lines = _encoded(_rows(file, path, line, delimiter, len(header)), len(header))
    filled = cells.any(axis=1)
    if not filled.any():
        raise InputError(f"{path} has no rows under its header. Add some.")
    named = np.array([bool(name) for name in header])
    return CsvFile(
        path, delimiter, [name for name in header if name], texts, cells[filled][:, named], lines[filled]
    )


def _rows(
    file: TextIO, path: str | Path, header_line: int, delimiter: str, width: int
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its first line. Spreadsheets may leave out, or add, empty cells at the end of a row."""
    # Without `strict`, an unclosed quote would swallow the rest of the file in silence.
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for row in reader:
            if len(row) > width and "".join(row[width:]).strip():
                raise InputError(
                    f"{path}, line {line}: {len(row)} cells under {width} columns. "
                    f"Remove the extra ones, or put quotes around a cell that holds {delimiter!r}."
                )
            yield line, row if len(row) == width else (row + [""] * width)[:width]
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}. Put quotes in pairs, around whole cells.") from None


def _encoded(rows: Iterable[tuple[int, list[str]]], width: int) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The fields `texts`, `cells` and `lines` of a `CsvFile`, with its blank rows."""
    raw: dict[str, int] = defaultdict(count().__next__)
    cells, lines, code = array("i"), array("i"), raw.__getitem__
    with progress_bar("reading", 0, "lines") as bar:
        for line, row in rows:
            cells.extend(map(code, row))
            lines.append(line)
            if line % LINES_AT_A_TIME == 0:
                bar.update(LINES_AT_A_TIME)
    clean = {"": 0}
    # Some systems write an accented letter as two characters, which NFC makes one.
    texts = (normalize("NFC", unguarded(text)) for text in raw)
    recode = np.array([clean.setdefault(text, len(clean)) for text in texts], np.int32)
    return list(clean), recode[np.asarray(cells)].reshape(-1, width), np.asarray(lines)
