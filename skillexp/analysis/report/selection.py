"""What a figure shows when it cannot show everything. Results play no part in the choice."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from skillexp.analysis.runs.configurations import Configuration, by_problem, nearest_defaults_first
from skillexp.analysis.runs.settings import grouped

MOST_PANELS = 16
MOST_LINES = 20
MOST_VARIANTS = 4  # of one method, once some must be left out


def take_in_turns[T](
    items: Sequence[T], kind: Callable[[T], Any], most: int, most_alike: int | None = None
) -> list[T]:
    """At most `most` items, and `most_alike` of a kind, picked from each kind in turn and kept in order."""
    kinds = grouped(range(len(items)), lambda index: kind(items[index])).values()
    turns = zip_longest(*(indices[:most_alike] for indices in kinds))
    taken = [index for turn in turns for index in turn if index is not None]
    return [items[index] for index in sorted(taken[:most])]


def some_problems(configurations: Sequence[Configuration]) -> list[list[Configuration]]:
    """As many problems as a figure has panels, with some of every domain."""
    return take_in_turns(
        list(by_problem(configurations).values()), lambda p: p[0].settings["domain"], MOST_PANELS
    )


def some_variants(
    problem: Sequence[Configuration], most: int, most_alike: int | None = None
) -> list[Configuration]:
    """At most `most` of a problem's configurations: of each method, those nearest the defaults."""
    chosen = set(take_in_turns(nearest_defaults_first(problem), lambda c: c.method, most, most_alike))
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


def listed(names: Sequence[str], most: int = 3) -> str:
    """The first few names, and how many more there are."""
    return "; ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def left_out(shown: int, total: int, things: str) -> str:
    """The sentence that says how much a figure shows; empty if it shows everything."""
    return f"{shown:,} of {total:,} {things} are shown; filter chooses others." if shown < total else ""
