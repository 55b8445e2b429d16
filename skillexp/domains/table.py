"""A domain from a CSV table of transitions."""

import re
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from unicodedata import normalize

import numpy as np

from skillexp.csv_files import PATH, CsvFile, read_csv
from skillexp.errors import InputError
from skillexp.mdp.build import Outcomes, build_domain
from skillexp.mdp.domain import Domain

COLUMNS = ("state", "action", "next_state", "reward")
# Names under which an optional column would otherwise be ignored, and the domain silently wrong.
LOOKALIKES = {"probability": r"p|prob.*|chance", "terminal": r"(is_)?(termin.*|done|ends?|final)"}
TRUE, FALSE = {"true", "t", "yes", "y", "x", "1", "1.0"}, {"false", "f", "no", "n", "", "0", "0.0"}


def table(path: str | Path, start: str | int | Sequence[str | int]) -> Domain:
    """One row for each outcome: `state,action,next_state,reward`, and perhaps `probability` and `terminal`.

    `start` names one start state or several. A state without rows is an ending.
    """
    PATH.check("domain.path", path)
    file = read_csv(path, COLUMNS)
    _check_columns(file)
    states, state_names = _numbered(file, "state", "next_state")
    actions, action_names = _numbered(file, "action")
    ends = (
        file.parsed("terminal", _flag) if "terminal" in file.header else np.zeros(len(file.lines), np.bool_)
    )
    starts = _starts(start, state_names, path)
    _check_spelling(file, states, ends, starts, state_names)
    chances = _probabilities(file, states[0].astype(np.int64) * len(action_names) + actions[0])
    outcomes = Outcomes(states[0], actions[0], states[1], chances, ends, file.numbers("reward"))
    return build_domain(outcomes, state_names, action_names, starts)


def _check_columns(file: CsvFile) -> None:
    for column, pattern in LOOKALIKES.items():
        for name in file.header:
            if column not in file.header and re.fullmatch(pattern, name):
                raise InputError(f"{file.path} has a column {name}. Name it {column}, or remove it.")


def _numbered(file: CsvFile, *columns: str) -> tuple[np.ndarray, list[str]]:
    """The columns [columns, rows] as numbers, given in order of first appearance, and each number's name."""
    codes = np.stack([file.codes(column) for column in columns])
    for row, column in np.argwhere(codes.T == 0):
        raise file.error(row, f"{columns[column]} is empty. Fill it in, or remove the row.")
    used, first = np.unique(codes, return_index=True)
    used = used[np.argsort(first)]
    number = np.zeros(len(file.texts), np.int32)
    number[used] = np.arange(len(used))
    return number[codes], [file.texts[code] for code in used.tolist()]


def _flag(text: str) -> bool:
    if text.lower() not in TRUE | FALSE:
        raise ValueError("Write true or false, or 1 or 0.")
    return text.lower() in TRUE


def _probabilities(file: CsvFile, moves: np.ndarray) -> np.ndarray | float:
    """`moves` is equal in the rows of one state and action."""
    if "probability" not in file.header:
        return 1.0
    chances = file.numbers("probability", empty=1.0)
    for row in np.flatnonzero((chances < 0) | (chances > 1)).tolist():
        raise file.error(row, f"probability is {chances[row]:g}. It must be from 0 to 1.")
    never = np.flatnonzero(chances == 0)
    for row in never[~np.isin(moves[never], moves[chances > 0])].tolist():
        raise file.error(row, "the probabilities of this state and action sum to 0. Make them sum to 1.")
    return chances


def _loosely(name: object) -> str:
    return normalize("NFKC", str(name)).strip().casefold().removesuffix(".0").rstrip(".")


def _check_spelling(
    file: CsvFile, states: np.ndarray, ends: np.ndarray, starts: list[int], names: list[str]
) -> None:
    """Refuse a state with no way in, or none out, that is another misspelled: Hall and hall, 3.0 and 3."""
    has_rows, entered = (np.bincount(column, minlength=len(names)) > 0 for column in states)
    entered[starts] = True
    for column, stray, sound in (
        (1, ~has_rows[states[1]] & ~ends, has_rows),
        (0, ~entered[states[0]], entered),
    ):
        spellings = {_loosely(name): name for name in compress(names, sound)} if stray.any() else {}
        for row in np.flatnonzero(stray).tolist():
            name = names[states[column, row]]
            if twin := spellings.get(_loosely(name)):
                raise file.error(
                    row, f"{name!a} looks like the state {twin!a}. Spell them alike, or rename one."
                )


def _starts(start: object, names: list[str], path: str | Path) -> list[int]:
    wanted = start if isinstance(start, Sequence) and not isinstance(start, str) else [start]
    if start is None or not wanted:
        raise InputError(f"domain.start must name the start states, such as domain.start={names[0]}.")
    index = {name: state for state, name in enumerate(names)}
    starts = []
    for name in wanted:
        # The command line turns TRUE and 3.0 into values, whose spelling is lost.
        exact = index.get(str(name).strip())
        found = [exact] if exact is not None else [index[n] for n in names if _loosely(n) == _loosely(name)]
        if len(found) != 1:
            raise InputError(f"domain.start: {path} has no state {name!r}. Use one such as {names[0]!r}.")
        starts += found
    return list(dict.fromkeys(starts))
