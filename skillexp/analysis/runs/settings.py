"""A run's settings as a dict from dotted keys to values, and the parts into which they fall."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

Settings = Mapping[str, Any]
Frozen = frozenset[tuple[str, Any]]

SCHEDULE_GROUPS = ("training", "evaluation")
# Only runs that agree in these are compared. The storage `format` decides how regret is scored.
PROBLEM_GROUPS = ("domain", "task", "change", "format", *SCHEDULE_GROUPS)
PARTS = ("agent", "model", "abstraction")  # Beside the method, a variant has an option of each.
TUNED = "tuned"  # the setting that lists the keys whose values came from best.yaml
_TEXT_KEYS = re.compile(r"domain|method|agent|domain\.(start|goal)|.*\.(path|sha256|checksum)")
_WORDS = {"true": True, "false": False, "None": None, "null": None}
_ABSENT = object()


@lru_cache(maxsize=4096)
def parse(key: str, text: str) -> Any:
    """The value of a stored param, so that 1 and 1.0 are one setting. Names and lists stay text."""
    if _TEXT_KEYS.fullmatch(key):
        return None if text == "null" and "." in key else text
    if re.fullmatch(r"-?(0|[1-9]\d*)", text):
        return int(text)
    if re.fullmatch(r"-?\d+(\.\d+|(\.\d+)?e[+-]?\d+)", text):
        return int(float(text)) if float(text).is_integer() else float(text)
    if key == "abstraction.bins" and (same := re.fullmatch(r"\[(\d+)(, ?\1)*\]", text)):
        return int(same[1])  # as it was typed, and as it suits any number of dimensions
    if text.startswith("["):
        return text.replace(", ", ",")
    return _WORDS.get(text, _WORDS.get(text.lower(), text))


def spell(key: str, value: object) -> str:
    """A setting as it is typed on the command line."""
    if value is None or isinstance(value, bool):
        value = "null" if value is None else str(value).lower()
    return f"{key}={str(value)[:8] if key.endswith(('.sha256', '.checksum')) else value}"


def tuned_keys(settings: Settings) -> list[str]:
    return re.findall(r"[^][,]+", settings.get(TUNED) or "")


def group_of(key: str) -> str:
    return key.partition(".")[0]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def only(settings: Settings, *groups: str) -> dict[str, Any]:
    """The settings of these groups: `domain` stands for `domain` and every `domain.*`."""
    return {key: value for key, value in settings.items() if group_of(key) in groups}


def without(settings: Settings, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in keys}


def problem_part(settings: Settings) -> dict[str, Any]:
    return only(settings, *PROBLEM_GROUPS)


def variant_part(settings: Settings) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if group_of(key) not in PROBLEM_GROUPS}


def without_schedule(settings: Settings) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if group_of(key) not in SCHEDULE_GROUPS}


def frozen(settings: Settings) -> Frozen:
    """The settings in a form that can key a dict."""
    return frozenset(settings.items())


def varying(everyone: Sequence[Settings], absence_counts: bool = False) -> list[str]:
    """The keys that have more than one value. With `absence_counts`, lacking a key is a value of it."""
    keys = sorted({key for settings in everyone for key in settings})
    ignored = set() if absence_counts else {_ABSENT}
    return [key for key in keys if len({settings.get(key, _ABSENT) for settings in everyone} - ignored) > 1]


def sort_key(settings: Settings) -> list[tuple[Any, ...]]:
    """Orders settings by their keys, then by their values, with numbers in order of size."""
    return [(key, is_number(v), v if is_number(v) else str(v)) for key, v in sorted(settings.items())]


def grouped[T](items: Iterable[T], key: Callable[[T], Any]) -> dict[Any, list[T]]:
    """Items by `key(item)`, in the order of first appearance."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)
