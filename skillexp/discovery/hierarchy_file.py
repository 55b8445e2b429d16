"""hierarchy.csv: a row for each state, with its cluster at each level, finest first."""

import os
import re
from collections.abc import Hashable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from skillexp.catalog import File
from skillexp.csv_files import CsvFile, read_csv, write_csv
from skillexp.discovery.check import connected_hierarchy, split_disconnected
from skillexp.discovery.kinds import Hierarchy
from skillexp.errors import InputError
from skillexp.mdp.graph import StateGraph, shared_stage

WHOLE = re.compile(r"([+-]?\d{1,100})([.,]0)?")
# What tools write, among numbers, in place of one that they lack.
MISSING = re.compile(r"nan|n/?a|<na>|null|none|[+-]?inf(inity)?|#n/a|#.+[!?]", re.IGNORECASE)


class _Contents(NamedTuple):
    table: CsvFile
    rows: dict[str, int]  # by the state's name
    levels: list[np.ndarray]  # each row's label, finest first


def write_hierarchy(path: str | Path, hierarchy: Hierarchy, names: Sequence[str]) -> None:
    """Write the file that `file` reads. A state outside the hierarchy, whose label is −1, gets no row."""
    header = ["state", *(f"level_{level + 1}" for level in range(len(hierarchy.labels)))]
    rows = zip(names, *hierarchy.labels.tolist(), strict=True)
    write_csv(path, header, (row for row in rows if -1 not in row[1:]))


def file(graph: StateGraph, rng: np.random.Generator, path: str | Path) -> Hierarchy:
    """The hierarchy in a CSV file, for every trial. Rows may be in any order, and labels may be any text.

    On a learned graph, the rows of unseen states are passed over. What has been seen of a cluster may then be
    in several pieces, and each piece becomes a cluster.
    """
    File(path)
    place = Path(os.path.expanduser(path)).absolute()
    status = place.stat() if os.path.exists(place) else None
    version = place, status and (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
    return Hierarchy(_hierarchy_of(graph, path, version).labels.copy())


@shared_stage
def _hierarchy_of(graph: StateGraph, path: str | Path, version: Hashable) -> Hierarchy:
    contents = _read(path, version)
    rows = _row_of_each_state(contents, graph)
    levels = [labels[rows] for labels in contents.levels]
    try:
        if graph.is_learned:
            return split_disconnected(graph, levels)
        return connected_hierarchy(levels, graph, "Give each connected piece its own label.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


@lru_cache(maxsize=1)
def _read(path: str | Path, version: Hashable) -> _Contents:
    """Kept for the next rebuild. `version` differs once the path means other contents."""
    table = read_csv(path)
    columns = _level_columns(table)
    rows: dict[str, int] = {}
    for row, name in enumerate(table.column("state")):
        if rows.setdefault(name, row) != row:
            raise table.error(row, f"{name} is also on line {table.lines[rows[name]]}. Keep one row.")
    return _Contents(table, rows, [_labels(table, column) for column in columns])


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


def _row_of_each_state(contents: _Contents, graph: StateGraph) -> np.ndarray:
    table, names = contents.table, graph.names
    rows = [contents.rows.get(normalize("NFC", name.strip()), -1) for name in names]
    if not graph.is_learned and (spare := set(contents.rows.values()).difference(rows)):
        raise table.error(
            min(spare),
            f"the domain has no state {table.column('state')[min(spare)]!r} that can be reached from its "
            f"starts. Its states have names such as {names[0]} and {names[-1]}. "
            "If a change adds or removes states, a file needs model=learned.",
        )
    if -1 in rows:
        seen, cure = (" seen so far", ", even one that a change adds") if graph.is_learned else ("", "")
        raise InputError(
            f"{table.path} leaves out {rows.count(-1):,} of the {len(names):,} states{seen}, "
            f"such as {names[rows.index(-1)]}. Give each a row{cure}."
        )
    return np.array(rows)
