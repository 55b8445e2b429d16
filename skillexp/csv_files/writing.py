"""Writing CSV files whose text no spreadsheet runs as a formula, and undoing that guard."""

import csv
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

# A spreadsheet takes these for formulas unless an apostrophe comes first. Text that already begins
# with apostrophes gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)['\s]*[=+\-@]")


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write numbers as numbers, None and NaN as empty cells, and text so that no spreadsheet runs it."""
    with open(os.path.expanduser(path), "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_guarded, header))
        writer.writerows(map(_guarded, row) for row in rows)


def _guarded(cell: object) -> object:
    if isinstance(cell, str):
        return "'" + cell if _FORMULA.match(cell) else cell
    return None if cell != cell else cell


def unguarded(cell: str) -> str:
    """A cell's text without the blanks around it, and without an apostrophe that `write_csv` added."""
    cell = cell.strip()
    return cell[1:].strip() if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
