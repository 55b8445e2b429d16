"""Finding the numeric settings that were varied, alone or in pairs."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from skillexp.analysis.runs.baselines import nearest
from skillexp.analysis.runs.configurations import Configuration, nearest_defaults_first
from skillexp.analysis.runs.names import problem_names
from skillexp.analysis.runs.settings import (
    PROBLEM_GROUPS,
    Settings,
    frozen,
    group_of,
    grouped,
    is_number,
    problem_part,
    varying,
    without,
    without_schedule,
)
from skillexp.settings import OPTIONS

MOST_DOMAIN_SETTINGS = 3  # if more vary, they generate a sample of domains rather than an ablation

Group = tuple[Settings, list[Configuration]]  # the settings that they share, and the configurations


class Series(NamedTuple):
    """Configurations that differ only in the ablated settings, and their problem's name without those."""

    problem: str
    points: list[Configuration]


class Ablation(NamedTuple):
    """One or two settings, and the series along them that may share an axis."""

    keys: tuple[str, ...]
    owner: str  # the method or agent whose settings they are, where another has settings of the same names
    series: list[Series]


def ablations(configurations: Sequence[Configuration]) -> Iterator[Ablation]:
    """Each numeric setting that was varied with all else equal, then each pair varied on a grid."""
    numbers = [{key: v for key, v in c.settings.items() if is_number(v)} for c in configurations]
    candidates = [key for key in varying(numbers) if key != "format" and not key.endswith(".seed")]
    if sum(group_of(key) == "domain" for key in candidates) > MOST_DOMAIN_SETTINGS:
        candidates = [key for key in candidates if group_of(key) != "domain"]
    alone = [found for key in candidates for found in _ablations_of(configurations, (key,))]
    yield from alone
    for pair in combinations(dict.fromkeys(found.keys[0] for found in alone), 2):
        yield from _ablations_of(configurations, pair)


def _ablations_of(configurations: Sequence[Configuration], keys: tuple[str, ...]) -> list[Ablation]:
    having = [c for c in configurations if all(is_number(c.settings.get(key)) for key in keys)]
    by_owner = grouped(_series(having, keys), lambda series: _owner(series.points[0], keys))
    shared_name = len({_owner(c, keys) for c in having}) > 1
    return [Ablation(keys, owner if shared_name else "", series) for owner, series in by_owner.items()]


def _owner(c: Configuration, keys: Sequence[str]) -> str:
    """The method that owns any `method.*` among the keys, and the user's agent that owns any `agent.*`."""
    own_groups = ["method"] if c.settings["agent"] in OPTIONS["agent"] else ["method", "agent"]
    return ", ".join(c.settings[group] for group in own_groups if group in map(group_of, keys))


def _series(having: Sequence[Configuration], keys: tuple[str, ...]) -> list[Series]:
    across_problems = any(group_of(key) in PROBLEM_GROUPS for key in keys)

    def rest(c: Configuration) -> Settings:
        # From one problem to the next, defaults that follow the domain may move too.
        return without({**problem_part(c.settings), **c.chosen} if across_problems else c.settings, *keys)

    groups: list[Group] = [
        (rest(same[0]), same) for same in grouped(having, lambda c: frozen(rest(c))).values()
    ]
    if any(group_of(key) == "domain" for key in keys):
        groups = _join_schedules(groups, keys)
    groups = [(shared, points) for shared, points in groups if _is_grid(points, keys)]
    if across_problems:
        names = problem_names([problem_part(shared) for shared, _ in groups])
        problems = [having[0].labels.rename(name) for name in names]
    else:
        problems = [points[0].problem for _, points in groups]
    return list(map(Series, problems, (points for _, points in groups), strict=True))


def _join_schedules(groups: list[Group], keys: tuple[str, ...]) -> list[Group]:
    """A domain's schedule follows its size, so join groups across schedules if no point then comes twice."""
    joined: list[Group] = []
    for alike in grouped(groups, lambda group: frozen(without_schedule(group[0]))).values():
        points = [c for _, same in alike for c in same]
        once = len({tuple(c.settings[key] for key in keys) for c in points}) == len(points)
        joined += [(without_schedule(alike[0][0]), points)] if once else alike
    return joined


def _is_grid(points: Sequence[Configuration], keys: tuple[str, ...]) -> bool:
    """Whether every key varies. Two keys need more points than a cross, which varies only one at a time."""
    counts = [len({c.settings[key] for c in points}) for key in keys]
    return min(counts) > 1 and len(points) >= sum(counts)


def references(series: Sequence[Series], key: str, problem: Sequence[Configuration]) -> list[Configuration]:
    """The configurations of a problem that have no place on the axis of `key`, and run across the panel.

    First come those that differ from a series in `key` alone, such as the whole hierarchy beside single
    levels. Then, of each other method or agent, those that are most like the series.
    """
    firsts = [one.points[0] for one in series]
    owner = _owner(firsts[0], [key])
    others = [c for c in problem if not is_number(c.settings.get(key)) or _owner(c, [key]) != owner]
    # Chosen settings, since a value of `key` may leave another setting unused, and so absent.
    rests = [without(c.chosen, key) for c in firsts]
    found = [c for c in others if without(c.chosen, key) in rests]
    drawn = {(c.method, c.settings["agent"]) for c in firsts}
    for kind, own in grouped(
        nearest_defaults_first(others), lambda c: (c.method, c.settings["agent"])
    ).items():
        found += [] if kind in drawn else [nearest(first, own) for first in firsts]
    return list(dict.fromkeys(found))


def score_grid(
    series: Series, score: str, x_key: str, y_key: str
) -> tuple[list[float], list[float], np.ndarray]:
    """The values of each key, and the mean score [y, x], which is NaN where nothing was run."""
    x, y = (sorted({c.settings[key] for c in series.points}) for key in (x_key, y_key))
    grid = np.full((len(y), len(x)), np.nan)
    for c in series.points:
        grid[y.index(c.settings[y_key]), x.index(c.settings[x_key])] = c.scores[score].mean()
    return x, y, grid
