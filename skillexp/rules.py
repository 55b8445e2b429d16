"""What a setting may be, and the base class of the sections that check their settings.

Like `settings.py`, it imports only the standard library.
"""

from collections.abc import Callable, Sequence
from dataclasses import field, fields
from math import isfinite
from numbers import Integral, Real
from typing import Any, NamedTuple

from skillexp.errors import InputError


class Rule(NamedTuple):
    """What a setting may be: in words, and as a test."""

    words: str
    holds: Callable[[Any], bool]

    def check(self, key: str, value: object) -> None:
        if not self.holds(value):
            raise InputError(f"{key} must be {self.words}, not {value!r}.")

    def or_none(self) -> Rule:
        return Rule(self.words, lambda value: value is None or self.holds(value))


def number(words: str, holds: Callable[[Any], bool]) -> Rule:
    return Rule(words, lambda v: isinstance(v, Real) and not isinstance(v, bool) and isfinite(v) and holds(v))


def whole(least: int, most: int | None = None) -> Rule:
    words = (
        f"a whole number of at least {least}" if most is None else f"a whole number from {least} to {most:,}"
    )
    return number(words, lambda v: isinstance(v, Integral) and least <= int(v) <= (most or int(v)))


def one_of(*names: str) -> Rule:
    return Rule("one of " + ", ".join(names), lambda value: value in names)


POSITIVE = number("a number above 0", lambda v: v > 0)
FRACTION = number("a number from 0 to 1", lambda v: 0 <= v <= 1)
FINITE = number("a finite number", lambda v: True)
STEP_SIZE = number("a number above 0, at most 1", lambda v: 0 < v <= 1)
NOT_NEGATIVE = number("a number of at least 0", lambda v: v >= 0)
FLAG = Rule("true or false", lambda value: isinstance(value, bool))


def is_list_of(rule: Rule, value: object) -> bool:
    return isinstance(value, Sequence) and len(value) > 0 and all(map(rule.holds, value))


def setting(default: object, rule: Rule, help: str) -> Any:
    return field(default=default, metadata={"rule": rule, "help": help})


class Section:
    """A group of settings, which checks them when made. Lists become tuples, so that it can key a cache."""

    prefix = ""
    stage = "agent"  # the earliest stage of a trial that these settings affect: hierarchy, skills or agent

    def __post_init__(self) -> None:
        for item in fields(self):  # type: ignore[arg-type]
            value = getattr(self, item.name)
            item.metadata["rule"].check(self.prefix + item.name, value)
            if isinstance(value, Sequence) and not isinstance(value, str):
                object.__setattr__(self, item.name, tuple(value))
