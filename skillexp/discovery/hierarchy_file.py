"""hierarchy.csv: a row for each state, with its cluster at each level, finest first."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

import numpy as np

from skillexp.catalog import File
from skillexp.csv_files import CsvFile, read_csv, write_csv
from skillexp.discovery.check import connected_hierarchy
from skillexp.discovery.kinds import Hierarchy
from skillexp.errors import InputError
from skillexp.mdp.graph import StateGraph, shared_stage

WHOLE = re.compile(r"([+-]?\d{1,100})([.,]0)?")
# What tools write, among numbers, in place of one that they lack.
MISSING = re.compile(r"nan|n/?a|<na>|null|none|[+-]?inf(inity)?|#n/a|#.+[!?]", re.IGNORECASE)


def write_hierarchy(path: str | Path, hierarchy: Hierarchy, names: Sequence[str]) -> None:
    """Write the file that `file` reads."""
    header = ["state", *(f"level_{level + 1}" for level in range(len(hierarchy.labels)))]
    write_csv(path, header, zip(names, *hierarchy.labels.tolist(), strict=True))


def file(graph: StateGraph, rng: np.random.Generator, path: str | Path) -> Hierarchy:
    """The hierarchy in a CSV file, for every trial. Rows may be in any order, and labels may be any text."""
    File(path)
    place = Path(os.path.expanduser(path)).absolute()
    written = place.stat().st_mtime_ns if os.path.exists(place) else None
    return Hierarchy(_read(graph, path, (place, written)).labels.copy())


@shared_stage
def _read(graph: StateGraph, path: str | Path, version: object) -> Hierarchy:
    """The file's hierarchy. `version` differs once the path means other contents, which are then read."""
    table = read_csv(path)
    columns = _level_columns(table)
    rows = _row_of_each_state(table, graph.names)
    levels = [_labels(table, column)[rows] for column in columns]
    try:
        return connected_hierarchy(levels, graph, "Give each connected piece its own label.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _level_columns(table: CsvFile) -> list[str]:
    """The columns level_N, by number. Others, such as notes or coordinates, are passed over."""
    matches = [match for name in table.header if (match := re.fullmatch(r"level_?(\d+)", name))]
    if not matches and table.header != ["state"]:
        raise InputError(
            f"{table.path} has no column level_1. "
            "Name the columns state, level_1, level_2 and so on, finest first."
        )
    return [match[0] for match in sorted(matches, key=lambda match: int(match[1]))]


def _labels(table: CsvFile, column: str) -> np.ndarray:
    """Each row's label as text, in which 7, 07 and 7.0 are the same."""
    numbered = any(WHOLE.fullmatch(table.texts[code]) for code in np.unique(table.codes(column)).tolist())

    def label(text: str) -> str:
        if not text or (numbered and MISSING.fullmatch(text)):
            raise ValueError("Give every state a cluster at every level.")
        return str(int(whole[1])) if (whole := WHOLE.fullmatch(text)) else text

    return table.parsed(column, label)


def _row_of_each_state(table: CsvFile, names: Sequence[str]) -> np.ndarray:
    states = {normalize("NFC", name.strip()): state for state, name in enumerate(names)}
    rows = [-1] * len(names)
    for row, name in enumerate(table.column("state")):
        if name not in states:
            raise table.error(
                row,
                f"the domain has no state {name!r} that can be reached from its starts. "
                f"Its states have names such as {names[0]} and {names[-1]}.",
            )
        if rows[states[name]] >= 0:
            raise table.error(row, f"{name} is also on line {table.lines[rows[states[name]]]}. Keep one row.")
        rows[states[name]] = row
    if -1 in rows:
        raise InputError(
            f"{table.path} leaves out {rows.count(-1):,} of the {len(names):,} states, "
            f"such as {names[rows.index(-1)]}. Give each a row."
        )
    return np.array(rows)
