"""Each variant against a baseline on each problem, and across domains."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from skillexp.analysis.runs.baselines import Baseline, pairs
from skillexp.analysis.runs.configurations import Configuration, align, suites
from skillexp.analysis.runs.names import grouped
from skillexp.analysis.statistics import estimates
from skillexp.analysis.statistics.estimates import Estimate
from skillexp.analysis.statistics.summary import identity
from skillexp.progress import progress_bar

ALL_DOMAINS = "all"
COLUMNS = [
    *("domain", "method", "baseline", "task", "paired", "trials", "baseline_trials"),
    *Estimate(0).columns("difference"),
    *Estimate(0).columns("regret_difference"),
    *("probability_of_improvement", "p_value", "p_holm", "domains"),
    *Estimate(0).columns("iqm"),
    *("problem", "variant"),
]


def comparisons_table(configurations: Sequence[Configuration], baselines: Sequence[Baseline]) -> pd.DataFrame:
    """A row for each comparison, then a row for each variant across all its domains."""
    compared = list(pairs(configurations, baselines))
    rows = []
    with progress_bar("comparing", len(compared), "pairs") as bar:
        for one, baseline in compared:
            rows.append(_compare(one, baseline))
            bar.update()
    table = pd.DataFrame(rows + _across_domains(configurations), columns=COLUMNS)
    table["p_holm"] = estimates.holm(table["p_value"])
    return table.astype(
        {"paired": "boolean"} | dict.fromkeys(("trials", "baseline_trials", "domains"), "Int64")
    )


def _compare(one: Configuration, baseline: Configuration) -> dict[str, Any]:
    rows, paired = align([one, baseline])
    x, y = (
        np.array([c.mean_return[own], c.regret[own]]) for c, own in zip((one, baseline), rows, strict=True)
    )
    in_return, in_regret = estimates.differences(x, y, paired)
    return {
        **identity(one),
        "baseline": baseline.variant,
        "task": one.settings["task"],
        "paired": paired,
        "trials": len(rows[0]),
        "baseline_trials": len(rows[1]),
        **in_return.columns("difference"),
        **in_regret.columns("regret_difference"),
        # With one task for all, any trial may stand beside any other.
        "probability_of_improvement": estimates.chance_lower(x[1], y[1], paired and one.tasks_vary),
        "p_value": estimates.p_value(x[1], y[1], paired),
    }


def _across_domains(configurations: Sequence[Configuration]) -> list[dict[str, Any]]:
    """The interquartile mean of 1 − regret, for each variant that ran on several domains."""
    return [
        identity(same[0])
        | {"domain": ALL_DOMAINS, "problem": ALL_DOMAINS, "task": task, "domains": len(same)}
        | {"trials": sum(c.trials for c in same)}
        | estimates.stratified_iqm([1 - c.regret for c in same]).columns("iqm")
        for task, problems in suites(configurations).items()
        for same in grouped((c for problem in problems for c in problem), lambda c: c.variant).values()
        if len(same) > 1
    ]
