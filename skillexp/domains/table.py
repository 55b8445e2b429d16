"""A domain from a CSV table of transitions."""

import re
from itertools import compress
from pathlib import Path

import numpy as np

from skillexp.catalog import PATH
from skillexp.csv_files import CsvFile, read_csv
from skillexp.domains.naming import StateNames, plain_spelling, states_named
from skillexp.domains.tasks import with_task
from skillexp.errors import InputError
from skillexp.mdp.build import MOST_ROUNDING, Outcomes, build_domain
from skillexp.mdp.domain import Domain
from skillexp.recipes import with_recipe

COLUMNS = ("state", "action", "next_state", "reward")
# Names under which an optional column would otherwise be ignored, and the domain silently wrong.
LOOKALIKES = {"probability": r"p|prob.*|chance", "terminal": r"(is_)?(termin.*|done|ends?|final)"}
TRUE, FALSE = {"true", "t", "yes", "y", "x", "1", "1.0"}, {"false", "f", "no", "n", "", "0", "0.0"}


@with_recipe
def table(path: str | Path, start: StateNames = None, goal: StateNames = None) -> Domain:
    """One row for each outcome: `state,action,next_state,reward`, and perhaps `probability` and `terminal`.

    `start` must name one start state or several. A state without rows is an ending.
    `goal` is optional, and acts as in `with_task`.
    """
    PATH.check("domain.path", path)
    file = read_csv(path, COLUMNS)
    _check_columns(file)
    states, state_names = _numbered(file, "state", "next_state")
    actions, action_names = _numbered(file, "action")
    ends = (
        file.parsed("terminal", _flag) if "terminal" in file.header else np.zeros(len(file.lines), np.bool_)
    )
    starts = states_named("domain.start", start, state_names)
    _check_spelling(file, states, ends, starts, state_names)
    chances = _probabilities(file, states[0].astype(np.int64) * len(action_names) + actions[0])
    _check_actions(file, states[0], actions[0], chances, action_names)
    outcomes = Outcomes(states[0], actions[0], states[1], chances, ends, file.numbers("reward"))
    return with_task(build_domain(outcomes, state_names, action_names, starts), start, goal)


def _check_columns(file: CsvFile) -> None:
    for column, pattern in LOOKALIKES.items():
        for name in file.header:
            if column not in file.header and re.fullmatch(pattern, name):
                raise InputError(f"{file.path} has a column {name}. Name it {column}, or remove it.")


def _numbered(file: CsvFile, *columns: str) -> tuple[np.ndarray, list[str]]:
    """The columns [columns, rows] as numbers, given in order of first appearance, and each number's name."""
    codes = np.stack([file.codes(column) for column in columns])
    if not codes.all():
        row, column = np.argwhere(codes.T == 0)[0]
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
    """Each row's probability. `moves` has a number for each row, which rows of one state and action share."""
    if "probability" not in file.header:
        return 1.0
    chances = file.numbers("probability", empty=1.0)
    if len(wrong := np.flatnonzero((chances < 0) | (chances > 1))):
        raise file.error(wrong[0], f"probability is {chances[wrong[0]]:g}. It must be from 0 to 1.")
    never = np.flatnonzero(chances == 0)
    if len(wrong := never[~np.isin(moves[never], moves[chances > 0])]):
        raise file.error(wrong[0], "the probabilities of this state and action sum to 0. Make them sum to 1.")
    return chances


def _check_actions(
    file: CsvFile, states: np.ndarray, actions: np.ndarray, chances: np.ndarray | float, names: list[str]
) -> None:
    """Refuse a random action whose rows spell it in two ways, as Go and go, if neither is complete."""
    spellings = [plain_spelling(name) for name in names]
    if len(set(spellings)) == len(names):
        return
    move = np.unique(states.astype(np.int64) * len(names) + actions, return_inverse=True)[1]
    total = np.bincount(move, np.broadcast_to(chances, move.shape))[move]
    first: dict[tuple[int, str], str] = {}
    for row in np.flatnonzero(total < 1 - 2 * MOST_ROUNDING).tolist():
        name = names[actions[row]]
        if (twin := first.setdefault((states[row], spellings[actions[row]]), name)) != name:
            raise file.error(row, f"{name!a} looks like the action {twin!a}. Spell them alike.")


def _check_spelling(
    file: CsvFile, states: np.ndarray, ends: np.ndarray, starts: np.ndarray, names: list[str]
) -> None:
    """Refuse a state with no way in, or none out, that is another misspelled: Hall and hall, 3.0 and 3."""
    has_rows, entered = (np.bincount(column, minlength=len(names)) > 0 for column in states)
    entered[starts] = True
    for column, stray, sound in (
        (1, ~has_rows[states[1]] & ~ends, has_rows),
        (0, ~entered[states[0]], entered),
    ):
        spellings = {plain_spelling(name): name for name in compress(names, sound)} if stray.any() else {}
        for row in np.flatnonzero(stray).tolist():
            name = names[states[column, row]]
            if twin := spellings.get(plain_spelling(name)):
                raise file.error(
                    row, f"{name!a} looks like the state {twin!a}. Spell them alike, or rename one."
                )
