"""Which graphs suit GraphWave, and which suit Louvain."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from skillexp.analysis.runs.baselines import nearest
from skillexp.analysis.runs.configurations import Configuration, align, nearest_defaults_first, suites
from skillexp.analysis.runs.settings import grouped
from skillexp.analysis.runs.versions import VERSION_KEYS
from skillexp.analysis.statistics import estimates
from skillexp.analysis.statistics.differences import ALL_DOMAINS

METHODS = ("graphwave", "louvain")
LEAST_DOMAINS = 20
PREFIX = "graph/"
RIDGE = 0.1  # for each domain, on measures of unit variance; fixed, so that no family left out can tune it


def graphs_table(configurations: Sequence[Configuration]) -> pd.DataFrame:
    """A row for each domain: its graph's measures, and GraphWave's regret less Louvain's.

    It covers the suite with the most such domains, and is empty if they are few.
    """
    with_regret = [problems for suite, problems in suites(configurations).items() if suite.score == "regret"]
    tables = [[row for problem in problems if (row := _row(problem))] for problems in with_regret]
    rows = max(tables, key=len, default=[])
    # Only the commonest versions of the two methods, so that different code is not pooled.
    rows = max(grouped(rows, lambda row: row.pop("versions")).values(), key=len, default=[])
    return pd.DataFrame(rows if len(rows) >= LEAST_DOMAINS else [])


def _row(problem: Sequence[Configuration]) -> dict[str, Any] | None:
    by_method = grouped(nearest_defaults_first(problem), lambda c: c.method)
    if not all(method in by_method for method in METHODS):
        return None
    first = by_method[METHODS[0]][0]
    second = nearest(first, by_method[METHODS[1]])
    (rows, second_rows), _ = align([first, second])
    keys = sorted({key for run in first.runs for key in run.metrics if key.startswith(PREFIX)})
    return {
        "versions": tuple(c.settings.get(key) for c in (first, second) for key in VERSION_KEYS),
        "domain": first.settings["domain"],
        "problem": first.problem,
        "task": first.settings["task"],
        "variant": first.variant,
        "baseline": second.variant,
        "regret_difference": first.scores["regret"][rows].mean()
        - second.scores["regret"][second_rows].mean(),
    } | {key: first.metric(key) for key in keys}


def measures(graphs: pd.DataFrame) -> list[str]:
    """The measures that every domain has, and that vary."""
    known = [key for key in graphs if key.startswith(PREFIX) and np.isfinite(graphs[key]).all()]
    return [key for key in known if not np.allclose(graphs[key], graphs[key].iloc[0], rtol=1e-9, atol=0)]


def correlations_table(graphs: pd.DataFrame) -> pd.DataFrame:
    """Spearman's correlation of each measure with the difference: over all domains, and within families."""
    if not (keys := measures(graphs)):
        return pd.DataFrame()
    values = graphs[["regret_difference", *keys]].map(lambda v: float(f"{v:.9g}"))  # so near-ties are ties
    families = values.groupby(graphs["domain"])
    within = (families.rank() - 0.5) / families.transform("count")
    rows = []
    for key in keys:
        row: dict[str, Any] = {"measure": key, "domains": len(graphs)}
        for name, table, groups in ("correlation", values, 1), ("within_families", within, families.ngroups):
            x, y = table[[key, "regret_difference"]].to_numpy().T
            row |= estimates.rank_correlation(x, y, groups).columns(name)
        rows.append(row)
    return pd.DataFrame(sorted(rows, key=lambda row: -abs(row["correlation"])))


def prediction_table(graphs: pd.DataFrame) -> pd.DataFrame:
    """How often a fit to the other families names the winner on each family's domains, and on all.

    Beside it stands the guess that the other families' usual winner always wins. Exact ties are not scored.
    """
    if not (keys := measures(graphs)) or graphs["domain"].nunique() < 2:
        return pd.DataFrame()
    x, y, family = (
        graphs[keys].to_numpy(),
        graphs["regret_difference"].to_numpy(),
        graphs["domain"].to_numpy(),
    )
    fitted, majority = np.zeros((2, len(y)), bool)  # whether GraphWave is expected to win
    for name in np.unique(family):
        out = family == name
        fitted[out] = _predict(x[~out], y[~out], x[out]) < 0
        majority[out] = (y[~out] < 0).sum() > (y[~out] > 0).sum()
    groups = [(name, (family == name) & (y != 0)) for name in np.unique(family)] + [(ALL_DOMAINS, y != 0)]
    return pd.DataFrame(
        {"family": name, "domains": scored.sum(), "graphwave_wins": (y[scored] < 0).mean()}
        | estimates.share((fitted == (y < 0))[scored]).columns("fit_accuracy")
        | estimates.share((majority == (y < 0))[scored]).columns("majority_accuracy")
        for name, scored in groups
        if scored.any()
    )


def _predict(x: np.ndarray, y: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    """Ridge regression on each measure's percentile among `x`, so that extreme values cannot dominate."""

    def features(rows: np.ndarray) -> np.ndarray:
        percentiles = [stats.percentileofscore(*columns, "mean") for columns in zip(x.T, rows.T, strict=True)]
        return (np.column_stack(percentiles) / 100 - 0.5) * np.sqrt(12)

    seen = features(x)
    weights = np.linalg.solve(seen.T @ seen + RIDGE * len(y) * np.eye(x.shape[1]), seen.T @ (y - y.mean()))
    return y.mean() + features(unseen) @ weights
