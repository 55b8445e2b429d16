"""A score against the settings that were varied: lines for one setting, and heat maps for two."""

from collections.abc import Iterator, Sequence

import numpy as np

from skillexp.analysis.report.figures import Chart, Picture, file_name
from skillexp.analysis.report.selection import MOST_LINES, MOST_PANELS, MOST_VARIANTS, left_out, take_in_turns
from skillexp.analysis.report.styles import line_styles
from skillexp.analysis.runs.configurations import Configuration, by_problem
from skillexp.analysis.runs.labels import brief
from skillexp.analysis.runs.names import variant_names
from skillexp.analysis.runs.settings import PROBLEM_GROUPS, group_of, grouped, spell
from skillexp.analysis.statistics.ablations import Series, ablations, references, score_grid
from skillexp.plots import curves, heat_maps
from skillexp.plots.style import SCORE_LABELS
from skillexp.scores import standard_error

# What a line along one of these settings shows. Where the setting is null, the agent has the whole hierarchy.
LEVEL_SETTINGS = {"skills.level": "one level alone", "skills.depth": "the finest levels"}

Names = dict[Configuration, str]  # of each one's variant, without the ablated settings
Drawn = tuple[str, Chart, str, list[Configuration]]  # the last four fields of a Picture


def ablation_pictures(configurations: Sequence[Configuration]) -> Iterator[Picture]:
    """For each ablation a figure of regret; and for problems without an optimum, of return and of success."""
    rename = configurations[0].labels.rename
    for keys, owner, everything in ablations(configurations):
        variants = [c.as_variant.without(*keys) for c in configurations]
        names = dict(zip(configurations, map(rename, variant_names(variants)), strict=True))
        for score in "regret", "return", "success":
            if series := [one for one in everything if score in _scores_to_draw(one)]:
                if len(keys) == 1:
                    drawn = _lines(keys[0], score, series, names)
                else:
                    drawn = _heat_maps(keys[0], keys[1], score, series, names)
                name = file_name("ablation", "_by_".join(keys), owner, score != "regret" and score)
                title = (
                    f"{score.capitalize()} against {' and '.join(map(rename, keys))}"
                    + f" of {rename(owner)}" * bool(owner)
                )
                yield Picture(name, title, *drawn)


def _scores_to_draw(series: Series) -> set[str]:
    shared = set.intersection(*(set(c.scores) for c in series.points))
    return {"regret"} if "regret" in shared else shared


def _lines(key: str, score: str, series: list[Series], names: Names) -> Drawn:
    problems = by_problem(list(names))
    panels: list[curves.Panel] = []
    shown: list[tuple[str, Configuration]] = []  # each with the name of its line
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
        along_axis = [(names[one.points[0]] + suffix, one.points) for one in own]
        across = [(_constant_name(c, key, names, along), [c]) for c in constants]
        lines = [_curve(name, score, points, key) for name, points in along_axis]
        lines += [_curve(name, score, points, None) for name, points in across]
        panel = curves.Panel(brief(title), SCORE_LABELS[score], lines)
        panels.append(panel._replace(log=_is_geometric(panel.x_values)))
        shown += [(name, c) for name, points in along_axis + across for c in points]
    note = left_out(sum(len(panel.curves) for panel in panels), total, "lines")
    caption = "The mean over trials ± one standard error. Horizontal lines have no place on this axis."
    chart = curves.Lines(panels, line_styles(shown), shown[0][1].labels.rename(key))
    return caption, chart, note, [c for _, c in shown]


def _is_geometric(values: np.ndarray) -> bool:
    gaps = np.diff(values)
    return bool(values[0] > 0 and values[-1] >= 8 * values[0] and gaps.max() > 2 * gaps.min())


def _constant_name(c: Configuration, key: str, names: Names, along: set[str]) -> str:
    """The name of a horizontal line. `along` are the methods that have a line along the axis too."""
    if key not in c.settings or (c.settings[key] is None and c.method not in along):
        return names[c]
    value = "whole hierarchy" if key in LEVEL_SETTINGS else c.labels.setting(spell(key, c.settings[key]))
    return f"{names[c]}, {value}"


def _curve(name: str, score: str, points: list[Configuration], key: str | None) -> curves.Curve:
    """The points' mean scores along `key`; without a key, one point's as a constant."""
    points = sorted(points, key=lambda c: c.settings[key]) if key else points
    x = np.array([c.settings[key] for c in points] if key else [], float)
    mean, error = np.array([(c.scores[score].mean(), standard_error(c.scores[score])) for c in points]).T
    return curves.Curve(name, x, mean, error)


def _heat_maps(x_key: str, y_key: str, score: str, series: list[Series], names: Names) -> Drawn:
    some = take_in_turns(series, lambda one: (one.problem, one.points[0].method), MOST_PANELS)
    grids = [score_grid(one, score, x_key, y_key) for one in some]
    maps = []
    for one, grid in zip(some, grids, strict=True):
        # Returns have a scale for each problem.
        sharing = [
            own[2]
            for other, own in zip(some, grids, strict=True)
            if score != "return" or other.problem == one.problem
        ]
        low, high = min(map(np.nanmin, sharing)), max(map(np.nanmax, sharing))
        scale = heat_maps.Scale(
            SCORE_LABELS[score], "viridis_r" if score == "regret" else "viridis", low, high
        )
        maps.append(heat_maps.HeatMap(f"{brief(one.problem)}: {names[one.points[0]]}", scale, *grid))
    shown = [c for one in some for c in one.points]
    chart = heat_maps.HeatMaps(maps, *map(shown[0].labels.rename, (x_key, y_key)))
    caption = "The mean over trials. Yellow is best, and grey was not run."
    return caption, chart, left_out(len(some), len(series), "heat maps"), shown
