"""A score against the settings that were varied: lines for one setting, and heat maps for two."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure

from skillexp.analysis.report.figures import Picture, file_name
from skillexp.analysis.report.selection import MOST_LINES, MOST_PANELS, MOST_VARIANTS, left_out, take_in_turns
from skillexp.analysis.runs.configurations import Configuration, by_problem
from skillexp.analysis.runs.names import variant_names
from skillexp.analysis.runs.settings import PROBLEM_GROUPS, group_of, grouped, spell
from skillexp.analysis.statistics.ablations import Series, ablations, references, score_grid
from skillexp.plots import charts, curves
from skillexp.scores import standard_error

# What a line along one of these settings shows. Where the setting is null, the agent has the whole hierarchy.
LEVEL_SETTINGS = {"skills.level": "one level alone", "skills.depth": "the finest levels"}

Names = dict[Configuration, str]  # of each one's variant, without the ablated settings
Drawn = tuple[str, Figure, list[Configuration]]  # the last three fields of a Picture


def ablation_pictures(configurations: Sequence[Configuration]) -> Iterator[Picture]:
    """For each ablation a figure of regret; and for problems without an optimum, of return and of success."""
    for keys, owner, everything in ablations(configurations):
        variants = [c.as_variant.without(*keys) for c in configurations]
        names = dict(zip(configurations, variant_names(variants), strict=True))
        for score in "regret", "return", "success":
            if series := [one for one in everything if score in _scores_to_draw(one)]:
                if len(keys) == 1:
                    drawn = _lines(keys[0], score, series, names)
                else:
                    drawn = _heat_maps(keys[0], keys[1], score, series, names)
                name = file_name("ablation", "_by_".join(keys), owner, score != "regret" and score)
                title = f"{score.capitalize()} against {' and '.join(keys)}" + f" of {owner}" * bool(owner)
                yield Picture(name, title, *drawn)


def _scores_to_draw(series: Series) -> set[str]:
    shared = set.intersection(*(set(c.scores) for c in series.points))
    return {"regret"} if "regret" in shared else shared


def _lines(key: str, score: str, series: list[Series], names: Names) -> Drawn:
    problems = by_problem(list(names))
    panels: list[curves.Panel] = []
    shown: list[Configuration] = []
    total = len(series)
    for title, own in list(grouped(series, lambda one: one.problem).items())[:MOST_PANELS]:
        own.sort(key=lambda one: min(c.distance_from_defaults for c in one.points))
        own = take_in_turns(own, lambda one: one.points[0].method, MOST_LINES, MOST_VARIANTS)
        beside = [] if group_of(key) in PROBLEM_GROUPS else problems[own[0].points[0].problem]
        constants = references(own, key, [c for c in beside if score in c.scores])
        total += len(constants)
        constants = take_in_turns(constants, lambda c: c.method, max(MOST_LINES - len(own), MOST_LINES // 2))
        along = {one.points[0].method for one in own}
        suffix = f", {LEVEL_SETTINGS[key]}" if key in LEVEL_SETTINGS else ""
        lines = [_curve(names[one.points[0]] + suffix, score, one.points, key) for one in own]
        lines += [_curve(_constant_name(c, key, names, along), score, [c], None) for c in constants]
        panels.append(curves.Panel(title, lines))
        shown += [c for one in own for c in one.points] + constants
    note = left_out(sum(len(panel.curves) for panel in panels), total, "lines")
    caption = "The mean over trials ± one standard error. Horizontal lines have no place on this axis."
    return caption, curves.draw_ablation(key, score, panels, note), shown


def _constant_name(c: Configuration, key: str, names: Names, along: set[str]) -> str:
    """The name of a horizontal line. `along` are the methods that have a line along the axis too."""
    if key not in c.settings or (c.settings[key] is None and c.method not in along):
        return names[c]
    return f"{names[c]}, {'whole hierarchy' if key in LEVEL_SETTINGS else spell(key, c.settings[key])}"


def _curve(name: str, score: str, points: list[Configuration], key: str | None) -> curves.Curve:
    """The points' mean scores along `key`; without a key, one point's as a constant."""
    points = sorted(points, key=lambda c: c.settings[key]) if key else points
    x = np.array([c.settings[key] for c in points] if key else [], float)
    mean, error = np.array([(c.scores[score].mean(), standard_error(c.scores[score])) for c in points]).T
    return curves.Curve(name, points[0].method, x, mean, error)


def _heat_maps(x_key: str, y_key: str, score: str, series: list[Series], names: Names) -> Drawn:
    some = take_in_turns(series, lambda one: (one.problem, one.points[0].method), MOST_PANELS)
    maps = [
        charts.HeatMap(one.problem, names[one.points[0]], *score_grid(one, score, x_key, y_key))
        for one in some
    ]
    figure = charts.draw_heat_maps(x_key, y_key, score, maps, left_out(len(some), len(series), "heat maps"))
    return "The mean over trials. Grey was not run.", figure, [c for one in some for c in one.points]
