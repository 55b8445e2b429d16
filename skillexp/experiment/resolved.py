"""A run's settings once the domain has supplied its defaults."""

from dataclasses import replace
from typing import Any, NamedTuple

from skillexp.rules import Section
from skillexp.settings import Evaluation, Skills, Training


class Resolved(NamedTuple):
    """A run's settings, none of which is left to the domain."""

    skills: Skills
    agent: Any  # a built-in's settings, or what makes a user's agent
    model: Any
    change: Any
    abstraction: Any  # None where there is a table
    training: Training
    evaluation: Evaluation


def filled[S: Section](section: S, **defaults: object) -> S:
    """The section with these defaults for those of its settings that are None."""
    missing = {name: value for name, value in defaults.items() if getattr(section, name, False) is None}
    return replace(section, **missing)  # type: ignore[type-var]
