"""How regret depends on where the goal lies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from skillexp.analysis.runs.baselines import Baseline, pairs
from skillexp.analysis.runs.configurations import Configuration, align
from skillexp.analysis.statistics import estimates
from skillexp.analysis.statistics.summary import identity

LEAST_TRIALS = 5  # on each side of the split
LEAST_COVERAGE = 0.25  # of the states must have been goals, or a map is mostly blank


def by_goal(configuration: Configuration, values: np.ndarray, rows: Any = slice(None)) -> np.ndarray:
    """The mean of the trials' `values` for each state as their goal; NaN where it never was one."""
    goal, states = configuration.arrays["goal"][rows], len(configuration.arrays["positions"])
    values, goal = values[goal >= 0], goal[goal >= 0]
    with np.errstate(invalid="ignore"):
        return np.bincount(goal, values, states) / np.bincount(goal, minlength=states)


def can_map(configuration: Configuration) -> bool:
    if "positions" not in configuration.arrays:
        return False
    return np.isfinite(by_goal(configuration, configuration.regret)).mean() >= LEAST_COVERAGE


def difference_by_goal(one: Configuration, baseline: Configuration) -> np.ndarray:
    (rows, baseline_rows), _ = align([one, baseline])
    return by_goal(one, one.regret[rows], rows) - by_goal(
        baseline, baseline.regret[baseline_rows], baseline_rows
    )


def goal_clusters_table(
    configurations: Sequence[Configuration], baselines: Sequence[Baseline]
) -> pd.DataFrame:
    """Whether a variant's advantage over the baseline is larger where its hierarchy has a small cluster."""
    compared = pairs([c for c in configurations if c.tasks_vary], baselines)
    table = pd.DataFrame([row for pair in compared if (row := _test(*pair))])
    return table.assign(p_holm=estimates.holm(table["p_value"])) if len(table) else table


def _test(one: Configuration, baseline: Configuration) -> dict[str, Any] | None:
    (rows, baseline_rows), paired = align([one, baseline])
    sizes = one.arrays["goal_cluster_size"][rows]
    if not paired or not sizes.any():
        return None
    advantage = (baseline.regret[baseline_rows] - one.regret[rows])[sizes > 0]
    sizes = sizes[sizes > 0]
    # The size that comes nearest to splitting off a quarter of the trials. It does not look at the outcome.
    distinct, counts = np.unique(sizes, return_counts=True)
    limit = distinct[np.abs(counts.cumsum() - len(sizes) / 4).argmin()]
    small, large = advantage[sizes <= limit], advantage[sizes > limit]
    if min(len(small), len(large)) < LEAST_TRIALS:
        return None
    return {
        **identity(one),
        "baseline": baseline.variant,
        "small_up_to": limit,
        "small_trials": len(small),
        "large_trials": len(large),
        **estimates.means(small[None])[0].columns("small_advantage"),
        **estimates.means(large[None])[0].columns("large_advantage"),
        **estimates.differences(small[None], large[None], paired=False)[0].columns("gap"),
        **estimates.rank_correlation(sizes, advantage).columns("size_correlation"),
        "p_value": estimates.p_value(small, large, paired=False),
    }
