"""Finding the numeric settings that were varied, alone or in pairs."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from skillexp.analysis.runs.baselines import nearest
from skillexp.analysis.runs.configurations import (
    Configuration,
    problem_part,
    without_schedule,
)
from skillexp.analysis.runs.names import (
    PROBLEM_GROUPS,
    Settings,
    departures,
    frozen,
    group_of,
    grouped,
    is_number,
    problem_names,
    varying,
    without,
)

MOST_DOMAIN_SETTINGS = 3  # if more vary, they generate a sample of domains rather than an ablation

Group = tuple[Settings, list[Configuration]]  # the settings that they share, and the configurations


class Sweep(NamedTuple):
    """Configurations that differ only in the ablated settings, and their problem's name without those."""

    problem: str
    points: list[Configuration]


def ablations(configurations: Sequence[Configuration]) -> Iterator[tuple[tuple[str, ...], list[Sweep]]]:
    """Each numeric setting that was varied with all else equal, then each pair varied on a grid."""
    numbers = [{key: v for key, v in c.settings.items() if is_number(v)} for c in configurations]
    candidates = varying(numbers)
    of_domains = [key for key in candidates if group_of(key) == "domain"]
    skipped = of_domains if len(of_domains) > MOST_DOMAIN_SETTINGS else []
    keys = []
    for key in candidates:
        if key not in skipped and not key.endswith(".seed") and (sweeps := _sweeps(configurations, (key,))):
            keys.append(key)
            yield (key,), sweeps
    for pair in combinations(keys, 2):
        if sweeps := _sweeps(configurations, pair):
            yield pair, sweeps


def _sweeps(configurations: Sequence[Configuration], keys: tuple[str, ...]) -> list[Sweep]:
    having = [c for c in configurations if all(is_number(c.settings.get(key)) for key in keys)]
    groups: list[Group] = [(without(same[0].settings, *keys), same) for same in _all_else_equal(having, keys)]
    if any(group_of(key) == "domain" for key in keys):
        groups = _join_schedules(groups, keys)
    groups = [(rest, points) for rest, points in groups if _is_grid(points, keys)]
    if any(group_of(key) in PROBLEM_GROUPS for key in keys):
        problems = problem_names([problem_part(rest) for rest, _ in groups])
    else:
        problems = [points[0].problem for _, points in groups]
    return list(map(Sweep, problems, (points for _, points in groups)))


def _all_else_equal(
    configurations: Sequence[Configuration], keys: tuple[str, ...]
) -> list[list[Configuration]]:
    return list(grouped(configurations, lambda c: frozen(without(c.settings, *keys))).values())


def _join_schedules(groups: list[Group], keys: tuple[str, ...]) -> list[Group]:
    """A domain's schedule follows its size, so join groups across schedules if no point then comes twice."""
    joined: list[Group] = []
    for alike in grouped(groups, lambda group: frozen(without_schedule(group[0]))).values():
        points = [c for _, same in alike for c in same]
        once = len({tuple(c.settings[key] for key in keys) for c in points}) == len(points)
        joined += [(without_schedule(alike[0][0]), points)] if once else alike
    return joined


def _is_grid(points: Sequence[Configuration], keys: tuple[str, ...]) -> bool:
    """Whether every key varies; and for two, in more than a cross, which is two ablations of one setting."""
    counts = [len({c.settings[key] for c in points}) for key in keys]
    return min(counts) > 1 and len(points) >= sum(counts)


def references(sweeps: Sequence[Sweep], key: str, problem: Sequence[Configuration]) -> list[Configuration]:
    """What to show beside the sweeps of a problem: configurations in which `key` is no number.

    Of a swept method, those that differ from a sweep in `key` alone; of any other, the most like the sweeps.
    """
    swept = {sweep.points[0].method for sweep in sweeps}
    rests = [without(sweep.points[0].settings, key) for sweep in sweeps]
    others = sorted(
        (c for c in problem if not is_number(c.settings.get(key))), key=lambda c: departures(c.settings)
    )
    chosen = {c for c in others if without(c.settings, key) in rests}
    for candidates in grouped([c for c in others if c.method not in swept], lambda c: c.method).values():
        chosen |= {nearest(sweep.points[0], candidates) for sweep in sweeps}
    return [c for c in problem if c in chosen]


def regret_grid(sweep: Sweep, x_key: str, y_key: str) -> tuple[list[float], list[float], np.ndarray]:
    """The values of each key, and the mean regret [y, x]."""
    x, y = (sorted({c.settings[key] for c in sweep.points}) for key in (x_key, y_key))
    grid = np.full((len(y), len(x)), np.nan)
    for c in sweep.points:
        grid[y.index(c.settings[y_key]), x.index(c.settings[x_key])] = c.regret.mean()
    return x, y, grid
