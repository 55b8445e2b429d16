"""What a figure shows when it cannot show everything. Results play no part in the choice."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, TypeVar

from skillexp.analysis.runs.configurations import Configuration, by_problem
from skillexp.analysis.runs.names import departures, grouped

MOST_PANELS = 16
MOST_LINES = 20
MOST_VARIANTS = 4  # of one method, once some must be left out
T = TypeVar("T")


def spread(items: Sequence[T], kind: Callable[[T], Any], most: int, most_alike: int | None = None) -> list[T]:
    """At most `most` items, taken from each kind in turn, in their own order."""
    kinds = grouped(range(len(items)), lambda index: kind(items[index])).values()
    turns = zip_longest(*(indices[:most_alike] for indices in kinds))
    taken = [index for turn in turns for index in turn if index is not None]
    return [items[index] for index in sorted(taken[:most])]


def some_problems(configurations: Sequence[Configuration]) -> list[list[Configuration]]:
    """As many problems as a figure has panels, with some of every domain."""
    return spread(list(by_problem(configurations).values()), lambda p: p[0].settings["domain"], MOST_PANELS)


def some_variants(
    problem: Sequence[Configuration], most: int, most_alike: int | None = None
) -> list[Configuration]:
    """Each method's variants nearest the defaults."""
    ranked = sorted(problem, key=lambda c: departures(c.settings))
    chosen = set(spread(ranked, lambda c: c.method, most, most_alike))
    return [c for c in problem if c in chosen]


def for_one_legend(problems: list[list[Configuration]]) -> list[list[Configuration]]:
    """Every variant if a legend can hold them all. If not, few enough of each method to read well."""

    def variants(problems: list[list[Configuration]]) -> int:
        return len({c.variant for problem in problems for c in problem})

    if variants(problems) > MOST_LINES:
        for most_alike in range(MOST_VARIANTS, 0, -1):
            problems = [some_variants(problem, MOST_LINES, most_alike) for problem in problems]
            if variants(problems) <= MOST_LINES // 2:
                break
    return problems


def left_out(shown: int, total: int, things: str) -> str:
    return f"{shown:,} of {total:,} {things} are shown; filter chooses others." if shown < total else ""
