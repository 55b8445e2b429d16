"""How Python callers name their states."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from skillexp.errors import InputError


def several(states: Any) -> list[Any]:
    """A list or set holds several states. Anything else, a tuple too, is one state."""
    if isinstance(states, set):
        return sorted(states, key=repr)  # a set's own order may differ from one process to the next
    return list(dict.fromkeys(states)) if isinstance(states, list) else [states]


def distinct_names(states: Iterable[Any], name: Callable[[Any], str] = str) -> list[str]:
    names = [str(name(state)) for state in states]
    if len(set(names)) < len(names):
        shared, _ = Counter(names).most_common(1)[0]
        raise InputError(f"Two states are both named {shared!r}. Give each a name of its own.")
    return names
