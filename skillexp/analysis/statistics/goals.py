"""How regret, or without an optimum the share of failures, depends on where the goal lies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from skillexp.analysis.runs.baselines import Baseline, pairs
from skillexp.analysis.runs.configurations import Configuration, align, name_columns
from skillexp.analysis.statistics import estimates

LEAST_TRIALS = 5  # on each side of the split
LEAST_COVERAGE = 0.25  # of the states must have been goals, or a map is mostly blank
ADVANTAGES = (-1, 1)  # the limits of a difference of two regrets


def _shortfall(configuration: Configuration) -> np.ndarray:
    """Each trial's regret or failure, whichever the configuration's suite is scored by."""
    assert configuration.suite
    return configuration.scores[configuration.suite.score]


def by_goal(configuration: Configuration, rows: Any = slice(None)) -> np.ndarray:
    """For each state, the mean score of those of these trials whose goal it was; NaN if there are none."""
    goal, states = configuration.arrays["goal"][rows], len(configuration.arrays["positions"])
    values, goal = _shortfall(configuration)[rows][goal >= 0], goal[goal >= 0]
    with np.errstate(invalid="ignore"):
        return np.bincount(goal, values, states) / np.bincount(goal, minlength=states)


def can_map(configuration: Configuration) -> bool:
    """Whether it has a layout, and enough different goals to fill a map."""
    if "positions" not in configuration.arrays or not configuration.suite:
        return False
    return float(np.isfinite(by_goal(configuration)).mean()) >= LEAST_COVERAGE


def difference_by_goal(one: Configuration, baseline: Configuration) -> np.ndarray:
    (rows, baseline_rows), _ = align([one, baseline])
    return by_goal(one, rows) - by_goal(baseline, baseline_rows)


def goal_clusters_table(
    configurations: Sequence[Configuration], baselines: Sequence[Baseline]
) -> pd.DataFrame:
    """Whether a variant's advantage over the baseline is larger where its hierarchy has a small cluster."""
    compared = pairs([c for c in configurations if c.tasks_vary and c.suite], baselines)
    table = pd.DataFrame([row for pair in compared if (row := _small_against_large(*pair))])
    return table.assign(p_holm=estimates.holm(table["p_value"])) if len(table) else table


def _small_against_large(one: Configuration, baseline: Configuration) -> dict[str, Any] | None:
    (rows, baseline_rows), paired = align([one, baseline])
    sizes = one.arrays["goal_cluster_size"][rows]
    if not paired or not sizes.any():
        return None
    advantage = (_shortfall(baseline)[baseline_rows] - _shortfall(one)[rows])[sizes > 0]
    sizes = sizes[sizes > 0]
    # The size that comes nearest to splitting off a quarter of the trials. It does not look at the outcome.
    distinct, counts = np.unique(sizes, return_counts=True)
    limit = distinct[np.abs(counts.cumsum() - len(sizes) / 4).argmin()]
    small, large = advantage[sizes <= limit], advantage[sizes > limit]
    if min(len(small), len(large)) < LEAST_TRIALS:
        return None
    gap = estimates.difference(small, large, False, ADVANTAGES)
    return {
        **name_columns(one),
        "baseline": baseline.variant,
        "small_up_to": limit,
        "small_trials": len(small),
        "large_trials": len(large),
        **estimates.mean(small, ADVANTAGES).columns("small_advantage"),
        **estimates.mean(large, ADVANTAGES).columns("large_advantage"),
        **gap.estimate.columns("gap"),
        **estimates.rank_correlation(sizes, advantage).columns("size_correlation"),
        "p_value": gap.p_value,
    }
