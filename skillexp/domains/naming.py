"""The names of states: giving them, and finding the states that a user names."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from numbers import Real
from typing import Any
from unicodedata import normalize

import numpy as np

from skillexp.errors import InputError

type StateNames = str | int | Iterable[str | int] | None

# Comparing a name with every other is slow, so a misspelling is looked for among this many.
MOST_COMPARED = 20_000


def several(states: Any) -> list[Any]:
    """A list or set holds several states. Anything else, a tuple too, is one state."""
    if isinstance(states, set):
        return sorted(states, key=repr)  # a set's own order may differ from one process to the next
    return list(dict.fromkeys(states)) if isinstance(states, list) else [states]


def distinct_names(states: Iterable[Any], name: Callable[[Any], str] = str) -> list[str]:
    """The name of each state. No two may be the same."""
    names = [str(name(state)) for state in states]
    if len(set(names)) < len(names):
        shared, _ = Counter(names).most_common(1)[0]
        raise InputError(f"Two states are both named {shared!r}. Give each a name of its own.")
    return names


def plain_spelling(name: str) -> str:
    """What is left of a name without the changes that typing and spreadsheets make: Hall, hall; 3, 3.0."""
    return normalize("NFKC", name).strip().casefold().removesuffix(".0").rstrip(".")


def states_named(key: str, wanted: Any, names: Sequence[str]) -> np.ndarray:
    """The indices of the states that `wanted` names: one name, or a collection. Errors begin with `key`."""
    index = {name: state for state, name in enumerate(names)}
    one = isinstance(wanted, str) or not isinstance(wanted, Iterable) or str(wanted) in index
    items = [wanted] if one else sorted(wanted, key=str) if isinstance(wanted, set) else list(wanted)
    if wanted is None or not items:
        raise InputError(f"{key} must name at least one state, such as {key}={names[0]}.")
    return np.array(list(dict.fromkeys(_state_named(key, item, index) for item in items)), np.int32)


def _state_named(key: str, wanted: Any, index: dict[str, int]) -> int:
    """Text must match exactly. A float has lost its spelling, so it must fit one name alone."""
    text = str(wanted) if str(wanted) in index else normalize("NFC", str(wanted).strip())
    if isinstance(wanted, float) or (isinstance(wanted, Real) and text not in index):
        fitting = [name for name in index if _spells(name, wanted)]
        if len(fitting) > 1:
            raise InputError(f"{key}: {wanted} may be {fitting[0]!r} or {fitting[1]!r}. Give it as text.")
        text = fitting[0] if fitting else text
    if text not in index:
        names, plain = list(index), plain_spelling(text)
        close = [name for name in names if plain_spelling(name) == plain]
        close = close or get_close_matches(text, names[:MOST_COMPARED], 1, cutoff=0.75)
        cure = f"Did you mean {close[0]!r}?" if close else f"Use one such as {names[0]!r} or {names[-1]!r}."
        raise InputError(f"{key}: the domain has no state {text!r} that can be reached. {cure}")
    return index[text]


def _spells(name: str, value: Any) -> bool:
    if isinstance(value, bool):
        return name.lower() == str(value).lower()
    try:
        return float(name) == value
    except ValueError:
        return False
