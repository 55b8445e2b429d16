"""Statistics, tables and figures: of a store's runs, or of results in memory.

Data flows one way: `runs` pools and names the runs, `statistics` turns them into numbers, and `report` turns
those into figures, LaTeX and a page.
"""

import warnings
from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure

from skillexp.analysis.report.figures import curves_picture, survival_pictures
from skillexp.analysis.runs.baselines import find_baselines
from skillexp.analysis.runs.experiments import usual_experiment
from skillexp.analysis.runs.in_memory import Results, from_results
from skillexp.analysis.runs.labels import Labels
from skillexp.analysis.runs.pooling import pool_runs
from skillexp.analysis.statistics.differences import comparisons_table
from skillexp.analysis.statistics.frames import TABLES, Frames
from skillexp.analysis.statistics.standings import SCORES
from skillexp.errors import InputError
from skillexp.plots.sizes import WIDTH
from skillexp.rules import one_of
from skillexp.tracking.read import read_runs

__all__ = ["comparisons", "learning_curves", "load_results", "summarize"]


def load_results(
    uri: str | None = None,
    experiment: str | None = None,
    filter: str | None = None,
    *,
    table: str = "summary",
    baseline: str | Sequence[str] | None = None,
    best_of: Sequence[str] | None = None,
    score: str | None = None,
    names: Mapping[str, str] | None = None,
    order: Sequence[str] = (),
) -> pd.DataFrame:
    """What `analyze.py` writes into summary.csv, or into the CSV file that `table` names.

    `uri` is the store, by default MLFLOW_TRACKING_URI or ./mlflow.db. The rest are the command's settings.
    """
    one_of(*TABLES).check("table", table)
    one_of(*SCORES).or_none().check("score", score)
    runs, unread = read_runs(uri, experiment or usual_experiment(uri), filter)
    configurations, unpooled = pool_runs(runs, Labels(names or {}, order))
    for note in unread + unpooled:
        warnings.warn(note, stacklevel=2)
    return Frames(configurations, find_baselines(configurations, baseline), best_of, score)[table]


def summarize(results: Results, table: str = "summary") -> pd.DataFrame:
    """A row of scores for each result. The keys are labels, or pairs of a domain's name and a label.

    `table="recovery"` has a row for each change instead, and `"survival"` for each stretch of training.
    """
    one_of("summary", "recovery", "survival").check("table", table)
    return Frames(from_results(results), [], None)[table]


def comparisons(results: Results, baseline: str | Sequence[str] | None = None) -> pd.DataFrame:
    """Each result against the one labelled `baseline` that has its domain, task, change and schedule."""
    configurations = from_results(results)
    return comparisons_table(configurations, find_baselines(configurations, baseline))


def learning_curves(
    results: Results,
    score: str = "return",
    *,
    width: str | float = "page",
    names: Mapping[str, str] | None = None,
    order: Sequence[str] = (),
    colours: Mapping[str, str] | None = None,
) -> Figure:
    """A panel for each problem, with a curve for each result. `score` is return, success or survival.

    The rest are as for `analyze.py`, whose `figure.width` is `width` here.
    """
    one_of("return", "success", "survival").check("score", score)
    WIDTH.check("width", width)
    configurations = from_results(results, Labels(names or {}, order, colours or {}))
    if score == "survival":
        if picture := next(survival_pictures(configurations), None):
            return picture.whole(width)
        raise InputError(
            "None of these results rebuilt any skills. Use a learned model, or change the doors."
        )
    if not any(score in c.scores for c in configurations):
        raise InputError("None of these domains has a notion of success. Use score='return'.")
    return curves_picture(configurations, score).whole(width)
