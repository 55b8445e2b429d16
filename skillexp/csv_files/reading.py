"""CSV files as spreadsheets save and open them."""

import csv
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, islice
from math import isfinite, nan
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from skillexp.errors import InputError
from skillexp.progress import progress_bar

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # lines
LINES_AT_A_TIME = 10_000

# A spreadsheet takes these for formulas unless an apostrophe comes first. Text that already begins
# with apostrophes gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)['\s]*[=+\-@]")
# In 1,234 and 1.234 the mark may group thousands or begin the decimals.
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write numbers as numbers, None and NaN as empty cells, and text so that no spreadsheet runs it."""
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_guarded, header))
        writer.writerows(map(_guarded, row) for row in rows)


def _guarded(cell: object) -> object:
    if isinstance(cell, str):
        return "'" + cell if _FORMULA.match(cell) else cell
    return None if cell != cell else cell


def _unguarded(cell: str) -> str:
    cell = cell.strip()
    return cell[1:].strip() if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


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
        plain = "".join(text for text in texts if not _GROUPED.fullmatch(text.replace("−", "-").rstrip("% ")))
        decimal = "," if "," in plain else "." if "." in plain or self.delimiter != ";" else None
        return self.parsed(name, lambda text: _number(text, decimal) if text or empty is None else empty)


def _number(text: str, decimal: str | None) -> float:
    """`decimal` is the decimal mark of the other cells in the column, if they show it."""
    digits = text.replace("−", "-").removesuffix("%").strip()
    if (grouped := _GROUPED.fullmatch(digits)) and grouped[1] != decimal:
        raise ValueError(
            f"The '{grouped[1]}' may mark thousands or decimals. Leave it out, or add a decimal 0."
        )
    numerator, slash, denominator = digits.replace(",", ".").partition("/")
    try:
        value = float(numerator) / (float(denominator) if slash else 1) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        value = nan
    if not isfinite(value):
        raise ValueError("Write a number, such as -0.5, with no unit or thousands separator.")
    return value


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """Open a user's file for reading, with short errors."""
    try:
        with open(path, encoding="utf-8-sig") as file:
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
        line, delimiter, header = _find_header(file, path, required)
        texts, cells, lines = _encoded(_rows(file, path, line, delimiter, len(header)), len(header))
    filled = cells.any(axis=1)
    if not filled.any():
        raise InputError(f"{path} has no rows under its header. Add some.")
    named = np.array([bool(name) for name in header])
    return CsvFile(
        path, delimiter, [name for name in header if name], texts, cells[filled][:, named], lines[filled]
    )


def _find_header(file: TextIO, path: str | Path, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line, delimiter and names. Titles and notes may stand above it."""
    missing = list(required)
    for line, text in enumerate(islice(file, HEADER_WITHIN), 1):
        for delimiter in DELIMITERS:
            cells = next(
                csv.reader([text[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
            )
            header = [re.sub(r"[\s-]+", "_", _unguarded(cell).lower()) for cell in cells]
            missing = min(missing, [name for name in required if name not in header], key=len)
            if missing or not any(header):
                continue
            for name in [name for name in header if name and header.count(name) > 1]:
                raise InputError(f"{path}, line {line}: two columns are named {name}. Remove one.")
            while not header[-1]:
                header.pop()
            return line, delimiter, header
    raise InputError(f"{path} has no column {missing[0]}. It needs a header with {', '.join(required)}.")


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
    recode = np.array([clean.setdefault(_unguarded(text), len(clean)) for text in raw], np.int32)
    return list(clean), recode[np.asarray(cells)].reshape(-1, width), np.asarray(lines)
