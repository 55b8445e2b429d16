"""Learning curves, maps over goals, and graph measures. Each figure says what it leaves out."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from skillexp.analysis.report.selection import (
    MOST_PANELS,
    for_one_legend,
    left_out,
    some_problems,
    some_variants,
)
from skillexp.analysis.report.tables import with_interval
from skillexp.analysis.runs.baselines import Baseline, pairs
from skillexp.analysis.runs.configurations import Configuration, by_problem
from skillexp.analysis.statistics import goals
from skillexp.analysis.statistics.adaptation import has_survival, survival_table
from skillexp.analysis.statistics.graphs import PREFIX
from skillexp.mdp.domain import Layout
from skillexp.plots import charts, curves

MOST_MAPS = 6  # side by side


class Picture(NamedTuple):
    """A figure, with what the report says about it."""

    name: str  # of its files
    title: str
    caption: str
    figure: Figure
    shown: Sequence[Configuration]  # the page lists the commands that made these


def file_name(*parts: object) -> str:
    """The parts that are not empty, joined by underscores into a name that is safe for a file."""
    return re.sub(r"\W+", "_", "_".join(str(part) for part in parts if part))


def curves_picture(configurations: Sequence[Configuration], score: str = "return") -> Picture:
    """The learning curves of `score`, which is return or success."""
    problems = for_one_legend(some_problems([c for c in configurations if score in c.scores]))
    panels = []
    for problem in problems:
        own = [
            curves.mean_curve(c.variant, c.method, c.arrays["steps"], c.arrays[f"eval_{score}"])
            for c in problem
        ]
        arrays = max(problem, key=lambda c: c.trials).arrays
        optimum = curves.optimum_curve(
            arrays["steps"], arrays.get("eval_optimal") if score == "return" else None
        )
        panels.append(curves.Panel(problem[0].problem, own, optimum, problem[0].change_steps.tolist()))
    shown = [c for problem in problems for c in problem]
    figure = curves.draw_curves(panels, left_out(len(shown), len(configurations), "configurations"), score)
    caption = f"The greedy policy's {score}: the mean over trials, with a band of one standard error."
    if any(panel.changes for panel in panels):
        caption += " Grey lines mark the changes of the world."
    if score == "success":
        return Picture("success_curves", "Success, where no optimum is known", caption, figure, shown)
    return Picture("learning_curves", "Learning curves", caption, figure, shown)


def success_pictures(configurations: Sequence[Configuration]) -> Iterator[Picture]:
    """Without an optimum, returns alone do not show how good a policy is."""
    if own := [c for c in configurations if "success" in c.scores and "regret" not in c.scores]:
        yield curves_picture(own, "success")


def survival_pictures(configurations: Sequence[Configuration]) -> Iterator[Picture]:
    rebuilt = [c for c in configurations if has_survival(c)]
    if not rebuilt:
        return
    problems, panels = for_one_legend(some_problems(rebuilt)), []
    rows = survival_table(rebuilt).groupby(["problem", "variant"])[["steps", "survival", "survival_se"]]
    for problem in problems:
        own = [
            curves.Curve(c.variant, c.method, *rows.get_group((c.problem, c.variant)).to_numpy().T)
            for c in problem
        ]
        panels.append(curves.Panel(problem[0].problem, own, changes=problem[0].change_steps.tolist()))
    shown, others = [c for problem in problems for c in problem], len(configurations) - len(rebuilt)
    notes = [
        left_out(len(shown), len(rebuilt), "configurations that rebuilt skills"),
        f"No skills were rebuilt in {others:,} of the {len(configurations):,} configurations." * (others > 0),
    ]
    caption = (
        "The share of a method’s skills that outlast a rebuild: the mean over the trials that rebuilt in "
        "each stretch of training, with a band of one standard error."
    )
    figure = curves.draw_survival(panels, " ".join(filter(None, notes)))
    yield Picture("survival", "Survival of skills", caption, figure, shown)


def goal_pictures(
    configurations: Sequence[Configuration], baselines: Sequence[Baseline]
) -> Iterator[Picture]:
    mappable, everyone = [c for c in configurations if goals.can_map(c)], by_problem(configurations)
    problems = some_problems(mappable)
    for index, problem in enumerate(problems, 1):
        shown, arrays, title = some_variants(problem, MOST_MAPS), problem[0].arrays, problem[0].problem
        score = "regret" if "regret" in problem[0].scores else "failure"
        differences = {
            one.variant: (baseline.variant, goals.difference_by_goal(one, baseline))
            for one, baseline in pairs(problem, baselines[:1])
            if one in shown
        }
        shown.sort(key=lambda c: c.variant in differences)  # the baseline first
        regrets = {c.variant: goals.by_goal(c) for c in shown}
        notes = [
            f"{title}.",
            left_out(len(shown), len(everyone[title]), "variants"),
            left_out(len(problems), len(by_problem(mappable)), "problems' maps"),
        ]
        layout = Layout(arrays["positions"], bool(arrays["cells"]))
        figure = charts.draw_goal_maps(layout, regrets, differences, " ".join(filter(None, notes)), score)
        name = file_name("goals", index, problem[0].settings["domain"])
        caption = f"Each state has the mean {score} of the trials whose goal it was. Grey was never a goal."
        yield Picture(name, f"{score.capitalize()} by goal: {title}", caption, figure, problem)


def graph_pictures(
    graphs: pd.DataFrame, correlations: pd.DataFrame, configurations: Sequence[Configuration]
) -> Iterator[Picture]:
    if len(correlations):
        rows = list(correlations.itertuples())[:MOST_PANELS]
        measures = {row.measure.removeprefix(PREFIX): graphs[row.measure].to_numpy() for row in rows}
        titles = ["ρ = " + text for text in with_interval(correlations[:MOST_PANELS], "correlation")]
        differences, families = graphs["regret_difference"].to_numpy(), graphs["domain"].to_numpy()
        note = f"The {len(rows)} strongest of {len(correlations)} measures." * (len(rows) < len(correlations))
        figure = charts.draw_scatter(
            measures, titles, differences, families, "Regret, graphwave − louvain", note
        )
        caption = (
            "A point is a domain; below the line GraphWave wins. ρ is Spearman's, with its 95% interval."
        )
        yield Picture("graph_measures", "Which graphs suit which method", caption, figure, configurations)
