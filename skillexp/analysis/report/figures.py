"""The figures of an analysis. Each keeps to what a reader can take in, and says what it leaves out."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from skillexp.analysis.report.selection import (
    MOST_LINES,
    MOST_PANELS,
    MOST_VARIANTS,
    for_one_legend,
    left_out,
    some_problems,
    some_variants,
    spread,
)
from skillexp.analysis.report.tables import with_interval
from skillexp.analysis.runs.baselines import Baseline, pairs
from skillexp.analysis.runs.configurations import Configuration, by_problem, variant_part
from skillexp.analysis.runs.names import (
    PROBLEM_GROUPS,
    departures,
    group_of,
    grouped,
    spell,
    variant_names,
    without,
)
from skillexp.analysis.statistics import goals
from skillexp.analysis.statistics.ablations import Sweep, ablations, references, regret_grid
from skillexp.analysis.statistics.differences import ALL_DOMAINS
from skillexp.analysis.statistics.graphs import PREFIX
from skillexp.mdp.domain import Layout
from skillexp.plots import charts, curves
from skillexp.scores import standard_error

MOST_ROWS = 30
MOST_MAPS = 6  # side by side
Names = dict[Configuration, str]  # of each one's variant, without the ablated settings
Drawn = tuple[str, Figure, list[Configuration]]  # the last three fields of a Picture


class Picture(NamedTuple):
    name: str  # of its files
    title: str
    caption: str
    figure: Figure
    shown: Sequence[Configuration]


def curves_picture(configurations: Sequence[Configuration]) -> Picture:
    problems = for_one_legend(some_problems(configurations))
    panels = [
        curves.Panel(
            problem[0].problem,
            [curves.curve(c.variant, c.method, c.arrays["steps"], c.arrays["eval_return"]) for c in problem],
            max(problem, key=lambda c: c.trials).arrays["optimal_return"].mean(),
        )
        for problem in problems
    ]
    shown = [c for problem in problems for c in problem]
    figure = curves.draw_curves(panels, left_out(len(shown), len(configurations), "configurations"))
    caption = "The greedy policy's return: the mean over trials, with a band of one standard error."
    return Picture("learning_curves", "Learning curves", caption, figure, shown)


def ablation_pictures(configurations: Sequence[Configuration]) -> Iterator[Picture]:
    for keys, sweeps in ablations(configurations):
        rests = [without(variant_part(c.settings), *keys) for c in configurations]
        names = dict(zip(configurations, variant_names(rests), strict=True))
        drawn = (
            _lines(keys[0], sweeps, names) if len(keys) == 1 else _heat_maps(keys[0], keys[1], sweeps, names)
        )
        name = re.sub(r"\W", "_", "ablation_" + "_by_".join(keys))
        yield Picture(name, "Regret against " + " and ".join(keys), *drawn)


def _lines(key: str, sweeps: list[Sweep], names: Names) -> Drawn:
    problems = by_problem(list(names))
    lines: list[tuple[str, list[Configuration], str | None]] = []  # panel, points, and the key along x
    for title, own in list(grouped(sweeps, lambda sweep: sweep.problem).items())[:MOST_PANELS]:
        own.sort(key=lambda sweep: departures(without(sweep.points[0].settings, key)))
        own = spread(own, lambda sweep: sweep.points[0].method, MOST_LINES, MOST_VARIANTS)
        beside = [] if group_of(key) in PROBLEM_GROUPS else problems[own[0].points[0].problem]
        lines += [(title, sweep.points, key) for sweep in own]
        lines += [(title, [c], None) for c in some_variants(references(own, key, beside), MOST_LINES // 2)]
    panels: dict[str, list[curves.Line]] = {}
    for title, points, x_key in lines:
        name = names[points[0]]
        if x_key is None and key in points[0].settings:
            name += ", " + spell(key, points[0].settings[key])
        panels.setdefault(title, []).append(_line(name, points, x_key))
    note = left_out(sum(x_key is not None for *_, x_key in lines), len(sweeps), "lines")
    figure = curves.draw_ablation(key, [curves.Panel(*panel) for panel in panels.items()], note)
    caption = "The mean over trials ± one standard error. Horizontal lines have no number for this setting."
    return caption, figure, [c for _, points, _ in lines for c in points]


def _line(name: str, points: list[Configuration], key: str | None) -> curves.Line:
    points = sorted(points, key=lambda c: c.settings[key]) if key else points
    x = np.array([c.settings[key] for c in points] if key else [], float)
    mean, error = np.array([(c.regret.mean(), standard_error(c.regret)) for c in points]).T
    return curves.Line(name, points[0].method, x, mean, error)


def _heat_maps(x_key: str, y_key: str, sweeps: list[Sweep], names: Names) -> Drawn:
    chosen = spread(sweeps, lambda sweep: (sweep.problem, sweep.points[0].method), MOST_PANELS)
    maps = [
        charts.HeatMap(f"{s.problem}: {names[s.points[0]]}", *regret_grid(s, x_key, y_key)) for s in chosen
    ]
    figure = charts.draw_heat_maps(x_key, y_key, maps, left_out(len(chosen), len(sweeps), "heat maps"))
    return "The mean over trials. Grey was not run.", figure, [c for sweep in chosen for c in sweep.points]


def goal_pictures(
    configurations: Sequence[Configuration], baselines: Sequence[Baseline]
) -> Iterator[Picture]:
    for index, problem in enumerate(some_problems([c for c in configurations if goals.can_map(c)]), 1):
        shown, arrays = some_variants(problem, MOST_MAPS), problem[0].arrays
        differences = {
            one.variant: (baseline.variant, goals.difference_by_goal(one, baseline))
            for one, baseline in pairs(problem, baselines[:1])
            if one in shown
        }
        shown.sort(key=lambda c: c.variant in differences)  # the baseline first
        regrets = {c.variant: goals.by_goal(c, c.regret) for c in shown}
        note = f"{problem[0].problem}. {left_out(len(shown), len(problem), 'variants')}".strip(". ")
        figure = charts.draw_goal_maps(
            Layout(arrays["positions"], bool(arrays["cells"])), regrets, differences, note
        )
        name = re.sub(r"\W", "_", f"goals_{index}_{problem[0].settings['domain']}")
        caption = "Each state has the mean regret of the trials whose goal it was. Grey was never a goal."
        yield Picture(name, f"Regret by goal: {problem[0].problem}", caption, figure, problem)


def iqm_pictures(comparisons: pd.DataFrame, configurations: Sequence[Configuration]) -> Iterator[Picture]:
    rows = comparisons.dropna(subset="iqm")
    if len(rows):
        fewer = rows["domains"] < rows.groupby("task")["domains"].transform("max")
        rows = rows.assign(
            row=rows["variant"].mask(
                fewer, rows["variant"] + ", on " + rows["domains"].astype(str) + " domains"
            ),
            panel="task=" + rows["task"],
        )
        figure = _intervals(rows, "iqm", "Interquartile mean of 1 − regret", ratio=False)
        caption = "Every domain weighs the same, and higher is better. Bars are 95% intervals."
        yield Picture("across_domains", "Across domains", caption, figure, configurations)


def ratio_pictures(
    ratios: pd.DataFrame, configurations: Sequence[Configuration], baselines: Sequence[Baseline]
) -> Iterator[Picture]:
    names = ", ".join(baseline.name for baseline in baselines)
    label = f"Regret relative to {'the best of ' * (sum(len(b.variants) for b in baselines) > 1)}{names}"
    for task, rows in ratios.dropna(subset="ratio").groupby("task") if len(ratios) else []:
        rows = rows.sort_values("problem", key=lambda names: names != ALL_DOMAINS, kind="stable")
        problems, entrants = rows["problem"].replace(ALL_DOMAINS, "geometric mean"), rows["entrant"]
        problems = problems.str.replace(rf" \(task={task}\)|, task={task}|task={task}, ", "", regex=True)
        title = f"{label}, task={task}"
        by_entrant = entrants.nunique() <= min(4, problems.nunique()) or problems.nunique() > MOST_PANELS
        rows = (
            rows.assign(row=problems, panel=entrants)
            if by_entrant
            else rows.assign(row=entrants, panel=problems)
        )
        figure = _intervals(rows, "ratio", title, ratio=True)
        caption = (
            "Each side has its best variant on each domain, and lower is better. Bars are 95% intervals."
        )
        shown = [c for c in configurations if c.settings["task"] == task]
        yield Picture(f"ratios_{task}", title, caption, figure, shown)


def _intervals(table: pd.DataFrame, value: str, label: str, ratio: bool) -> Figure:
    """The table's `value` and its interval, placed by its columns `panel` and `row`."""
    names = table.drop_duplicates("row")[["row", "domain", "method"]].to_numpy().tolist()
    kept = [row for row, *_ in spread(names, lambda name: tuple(name[1:]), MOST_ROWS)]
    rows = table[table["row"].isin(kept) & table["panel"].isin(table["panel"].unique()[:MOST_PANELS])]
    columns = ["row", "method", value, f"{value}_low", f"{value}_high"]
    panels = {
        str(title): [charts.Interval(*row) for row in own[columns].itertuples(index=False)]
        for title, own in rows.groupby("panel", sort=False)
    }
    return charts.draw_intervals(panels, label, ratio, left_out(len(rows), len(table), "rows"))


def graph_pictures(
    graphs: pd.DataFrame, correlations: pd.DataFrame, configurations: Sequence[Configuration]
) -> Iterator[Picture]:
    if len(correlations):
        rows = list(correlations.itertuples())[:MOST_PANELS]
        measures = {row.measure.removeprefix(PREFIX): graphs[row.measure].to_numpy() for row in rows}
        titles = ["ρ = " + text for text in with_interval(correlations[:MOST_PANELS], "correlation")]
        differences, families = graphs["regret_difference"].to_numpy(), graphs["domain"].to_numpy()
        figure = charts.draw_scatter(measures, titles, differences, families, "Regret, graphwave − louvain")
        caption = (
            "A point is a domain; below the line GraphWave wins. ρ is Spearman's, with its 95% interval."
        )
        yield Picture("graph_measures", "Which graphs suit which method", caption, figure, configurations)
