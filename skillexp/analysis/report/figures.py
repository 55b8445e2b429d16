"""Learning curves, maps over goals, and graph measures. Each figure says what it leaves out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from skillexp.analysis.report.cells import with_interval
from skillexp.analysis.report.selection import (
    MOST_PANELS,
    for_one_legend,
    left_out,
    some_problems,
    some_variants,
)
from skillexp.analysis.report.styles import variant_styles
from skillexp.analysis.runs.baselines import Baseline, pairs
from skillexp.analysis.runs.configurations import Configuration, by_problem
from skillexp.analysis.runs.labels import brief
from skillexp.analysis.statistics import goals
from skillexp.analysis.statistics.adaptation import has_survival, survival_table
from skillexp.analysis.statistics.graphs import PREFIX
from skillexp.analysis.statistics.skill_scores import scored_skill_sets, values_of
from skillexp.mdp.domain import Layout
from skillexp.plots import charts, curves, heat_maps
from skillexp.plots.panels import Sheet
from skillexp.plots.sizes import inches_of

MOST_MAPS = 6  # side by side


Chart = curves.Lines | charts.Intervals | charts.Scatter | heat_maps.HeatMaps | heat_maps.GoalMaps


class Picture(NamedTuple):
    """The data of a figure, for print and for the page alike, with what the report says about it."""

    name: str  # of its files
    title: str
    caption: str
    chart: Chart
    note: str  # on what it leaves out
    shown: Sequence[Configuration]  # the page lists the commands that made these

    def figures(self, sheet: Sheet) -> list[Figure]:
        return list(self.chart.draw(sheet, self.note))

    def whole(self, width: str | float = "page") -> Figure:
        """In one figure, as tall as that takes."""
        (figure,) = self.figures(Sheet(inches_of(width)))
        return figure


def file_name(*parts: object) -> str:
    """The parts that are not empty, joined by underscores into a name that is safe for a file."""
    return re.sub(r"\W+", "_", "_".join(str(part) for part in parts if part))


def curves_picture(
    configurations: Sequence[Configuration], score: str = "return", only: Sequence[Configuration] = ()
) -> Picture:
    """The learning curves of `score`, which is return or success; of `only` some configurations, if given."""
    wanted = only or configurations
    problems = for_one_legend(some_problems([c for c in wanted if score in c.scores]))
    panels = [_learning_panel(problem, score) for problem in problems]
    shown = [c for problem in problems for c in problem]
    chart = curves.Lines(panels, variant_styles(shown, configurations))
    note = left_out(len(shown), len(wanted), "configurations")
    caption = f"The greedy policy’s {score}: the mean over trials, with a band of one standard error."
    if any(panel.label == curves.NORMALISED for panel in panels):
        caption += " Where tasks vary, the normalised return keeps their differences out of the bands."
    if any(panel.changes for panel in panels):
        caption += " Grey lines mark the changes of the world."
    if score == "success":
        return Picture("success_curves", "Success, where no optimum is known", caption, chart, note, shown)
    return Picture("learning_curves", "Learning curves", caption, chart, note, shown)


def _learning_panel(problem: Sequence[Configuration], score: str) -> curves.Panel:
    longest = max(problem, key=lambda c: c.trials)
    steps, changes = longest.arrays["steps"], longest.change_steps.tolist()
    label, values = f"Evaluation {score}", [c.arrays[f"eval_{score}"] for c in problem]
    optimal = longest.arrays.get("eval_optimal") if score == "return" else None
    if score == "return" and all(c.tasks_vary and "regret" in c.scores for c in problem):
        label, values, optimal = curves.NORMALISED, [1 - c.arrays["eval_regret"] for c in problem], np.ones(1)
    lines = [
        curves.mean_curve(c.variant, c.arrays["steps"], own) for c, own in zip(problem, values, strict=True)
    ]
    optimum = curves.optimum_line(steps, optimal, changes)
    return curves.Panel(brief(longest.problem), label, lines, optimum, changes, share=score == "success")


def success_pictures(configurations: Sequence[Configuration]) -> Iterator[Picture]:
    """Without an optimum, returns alone do not show how good a policy is."""
    if own := [c for c in configurations if "success" in c.scores and "regret" not in c.scores]:
        yield curves_picture(configurations, "success", own)


def survival_pictures(configurations: Sequence[Configuration]) -> Iterator[Picture]:
    rebuilt = [c for c in configurations if has_survival(c)]
    if not rebuilt:
        return
    problems, panels = for_one_legend(some_problems(rebuilt)), []
    rows = survival_table(rebuilt).groupby(["problem", "variant"])[["steps", "survival", "survival_se"]]
    for problem in problems:
        own = [curves.Curve(c.variant, *rows.get_group((c.problem, c.variant)).to_numpy().T) for c in problem]
        title, changes = brief(problem[0].problem), problem[0].change_steps.tolist()
        panel = curves.Panel(title, "Share of skills that survive", own, changes=changes, share=True)
        # Rebuilds come ever more rarely.
        panels.append(panel._replace(log=bool(panel.x_values[-1] > 10 * panel.x_values[0])))
    shown, others = [c for problem in problems for c in problem], len(configurations) - len(rebuilt)
    notes = [
        left_out(len(shown), len(rebuilt), "configurations that rebuilt skills"),
        f"No skills were rebuilt in {others:,} of the {len(configurations):,} configurations." * (others > 0),
    ]
    caption = (
        "The share of a method’s skills that outlast a rebuild: the mean over the trials that rebuilt in "
        "each stretch of training, with a band of one standard error."
    )
    chart = curves.Lines(panels, variant_styles(shown, configurations))
    yield Picture("survival", "Survival of skills", caption, chart, " ".join(filter(None, notes)), shown)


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
        notes = [
            left_out(len(shown), len(everyone[title]), "variants"),
            left_out(len(problems), len(by_problem(mappable)), "problems' maps"),
        ]
        layout = Layout(arrays["positions"], bool(arrays["cells"]))
        chart = heat_maps.GoalMaps(brief(title), layout, list(_goal_rows(shown, differences, score)))
        name = file_name("goals", index, problem[0].settings["domain"])
        caption = f"Each state has the mean {score} of the trials whose goal it was. Grey was never a goal."
        yield Picture(
            name,
            f"{score.capitalize()} by goal: {title}",
            caption,
            chart,
            " ".join(filter(None, notes)),
            problem,
        )


def _goal_rows(
    shown: Sequence[Configuration], differences: Mapping[str, tuple[str, np.ndarray]], score: str
) -> Iterator[list[heat_maps.GoalMap | None]]:
    """Each variant's map; then, given a baseline's name and values for some variants, their differences."""
    scores = {c.variant: goals.by_goal(c) for c in shown}
    scale = heat_maps.Scale(score.capitalize(), "viridis_r", 0, max(0.01, *map(np.nanmax, scores.values())))
    yield [heat_maps.GoalMap(name, scale, values) for name, values in scores.items()]
    if differences:
        reach = max(0.01, *(np.nanmax(np.abs(values), initial=0) for _, values in differences.values()))
        scale = heat_maps.Scale("Difference (blue is better)", "RdBu_r", -reach, reach)
        maps = {
            name: heat_maps.GoalMap(f"{name} − {baseline}", scale, values)
            for name, (baseline, values) in differences.items()
        }
        yield [maps.get(name) for name in scores]


def graph_pictures(
    graphs: pd.DataFrame, correlations: pd.DataFrame, configurations: Sequence[Configuration]
) -> Iterator[Picture]:
    if len(correlations):
        rows = list(correlations.itertuples())[:MOST_PANELS]
        measures = {row.measure.removeprefix(PREFIX): graphs[row.measure].to_numpy() for row in rows}
        titles = ["ρ = " + text for text in with_interval(correlations[:MOST_PANELS], "correlation")]
        rename = configurations[0].labels.rename
        differences, families = (
            graphs["regret_difference"].to_numpy(),
            graphs["domain"].map(rename).to_numpy(),
        )
        note = f"The {len(rows)} strongest of {len(correlations)} measures." * (len(rows) < len(correlations))
        label = f"Regret, {rename('graphwave')} − {rename('louvain')}"
        names = graphs["problem"].to_numpy()
        panels = [
            charts.Dots(title, *measure, differences, names, families)
            for title, measure in zip(titles, measures.items(), strict=True)
        ]
        chart = charts.Scatter(panels, label)
        caption = (
            "A point is a domain; below the line GraphWave wins. ρ is Spearman's, with its 95% interval."
        )
        yield Picture(
            "graph_measures", "Which graphs suit which method", caption, chart, note, configurations
        )


def score_pictures(correlations: pd.DataFrame, configurations: Sequence[Configuration]) -> Iterator[Picture]:
    if len(correlations):
        problems = list(scored_skill_sets(configurations).values())[:MOST_PANELS]
        panels = [
            charts.Dots(
                brief(row.problem),
                f"Skill score; ρ = {row.score:.2f}",
                *values_of(own),
                np.array([c.variant for c in own]),
                np.array([c.labels.rename(c.method) for c in own]),
            )
            for row, own in zip(correlations.itertuples(), problems, strict=False)
        ]
        shown = [c for own in problems for c in own]
        colours = {c.labels.rename(c.method): c.colour for c in reversed(shown)}
        note = f"The first {len(panels)} of {len(correlations)} problems." * (len(panels) < len(correlations))
        caption = "A point is a variant. Its score needs no learning, and lower is better. ρ is Spearman's."
        chart = charts.Scatter(panels, "Regret", colours)
        yield Picture("skill_scores", "Skill score and regret", caption, chart, note, shown)
