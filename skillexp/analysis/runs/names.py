"""Settings as values, and names that say how they differ."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from functools import lru_cache, partial
from inspect import signature
from typing import Any, TypeVar

from skillexp import discovery
from skillexp.settings import Agent, Clustering, Louvain, Skills, Wavelet

T = TypeVar("T")
Settings = Mapping[str, Any]  # by dotted key
Frozen = frozenset[tuple[str, Any]]

DEFAULTS = {
    section.prefix + item.name: item.default
    for section in (Wavelet, Clustering, Louvain, Skills, Agent)
    for item in fields(section)
} | {"skills": Skills.name}
DEFAULTS |= {
    f"method.{argument.name}": argument.default
    for method in discovery.METHODS
    for argument in signature(getattr(discovery, method)).parameters.values()
    if isinstance(argument.default, int | float | None)
}
SCHEDULE_GROUPS = ("training", "evaluation")
PROBLEM_GROUPS = ("domain", "task", *SCHEDULE_GROUPS)
_TEXT_KEYS = re.compile(r"domain|method|.*\.(path|sha256)")
_WORDS = {"true": True, "false": False, "none": None, "null": None}
_ABSENT = object()
_FEW_SETTINGS = 3


@lru_cache(maxsize=4096)
def parse(key: str, text: str) -> Any:
    """The value of a stored param, so that 1 and 1.0 are one setting. Lists stay text."""
    if _TEXT_KEYS.fullmatch(key):
        return text
    if re.fullmatch(r"-?(0|[1-9]\d*)", text):
        return int(text)
    if re.fullmatch(r"-?\d+(\.\d+|(\.\d+)?e[+-]?\d+)", text):
        return int(float(text)) if float(text).is_integer() else float(text)
    return _WORDS.get(text.lower(), text.replace(", ", ",") if text.startswith("[") else text)


def group_of(key: str) -> str:
    return key.partition(".")[0]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def spell(key: str, value: object) -> str:
    """A setting as on the command line."""
    if value is None or isinstance(value, bool):
        value = "null" if value is None else str(value).lower()
    return f"{key}={str(value)[:8] if key.endswith('.sha256') else value}"


def name(head: str, settings: Settings, keys: Iterable[str]) -> str:
    words = ", ".join(spell(key, settings[key]) for key in keys if key in settings)
    return f"{head} ({words})" if words else head


def varying(everyone: Sequence[Settings], absence_counts: bool = False) -> list[str]:
    """The keys that have more than one value."""
    keys = sorted({key for settings in everyone for key in settings})
    ignored = set() if absence_counts else {_ABSENT}
    return [key for key in keys if len({settings.get(key, _ABSENT) for settings in everyone} - ignored) > 1]


def departures(settings: Settings) -> int:
    """How many settings are not at their defaults."""
    return sum(value != DEFAULTS.get(key, value) for key, value in settings.items())


def sort_key(settings: Settings) -> list[tuple[Any, ...]]:
    """Orders by key, and numbers by size."""
    return [(key, is_number(v), v if is_number(v) else str(v)) for key, v in sorted(settings.items())]


def without(settings: Settings, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in keys}


def frozen(settings: Settings) -> Frozen:
    return frozenset(settings.items())


def grouped(items: Iterable[T], key: Callable[[T], Any]) -> dict[Any, list[T]]:
    """Items by `key(item)`, in the order of first appearance."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def variant_names(variants: Sequence[Settings]) -> list[str]:
    """A different name for each different variant: its method, and the settings that set it apart.

    A default goes unsaid, unless it is one of several numbers that were tried and few settings vary.
    """
    everywhere = varying(variants)
    names: dict[Frozen, str] = {}
    for method, kin in grouped(variants, lambda settings: settings["method"]).items():
        within, used_by_some = varying(kin), varying(kin, absence_counts=True)
        keys = [key for key in everywhere if key in within or group_of(key) != "method"]
        tried = within if len(keys) <= _FEW_SETTINGS else []
        short = {frozen(s): name(method, s, [k for k in keys if _is_news(s, k, tried)]) for s in kin}
        distinct = len(set(short.values())) == len(short)
        names |= short if distinct else {frozen(s): name(method, s, used_by_some) for s in kin}
    return [names[frozen(settings)] for settings in variants]


def _is_news(settings: Settings, key: str, tried: Sequence[str]) -> bool:
    if key.endswith(".sha256"):  # the path usually says it
        return False
    value = settings.get(key)
    return value != DEFAULTS.get(key, _ABSENT) or (is_number(value) and key in tried)


def problem_names(problems: Sequence[Settings]) -> list[str]:
    """A different name for each different problem. A schedule that follows from the domain goes unsaid."""
    task = ["task"] if any(settings["task"] != "default" for settings in problems) else []
    names: dict[Frozen, str] = {}
    for domain, family in grouped(problems, lambda settings: settings["domain"]).items():
        own = ["domain.id", "domain.path"]
        own += [k for k in varying(family, True) if group_of(k) == "domain" and k not in own]
        own = [key for key in own if key != "domain.sha256"]
        for alike in grouped(family, partial(name, domain, keys=own)).values():
            rest = [key for key in varying(alike, True) if key not in own + task]
            names |= {frozen(settings): name(domain, settings, own + task + rest) for settings in alike}
    return [names[frozen(settings)] for settings in problems]
