"""Each variant against a baseline on each problem, and across domains."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from skillexp.analysis.runs.baselines import Baseline, pairs
from skillexp.analysis.runs.configurations import Configuration, align, name_columns, suites
from skillexp.analysis.runs.settings import grouped
from skillexp.analysis.statistics import estimates
from skillexp.analysis.statistics.estimates import UNIT, Estimate, Limits
from skillexp.progress import with_progress

ALL_DOMAINS = "all"
DIFFERENCES = {"return": "difference", "regret": "regret_difference", "success": "success_difference"}
COLUMNS = [
    *("domain", "method", "baseline", "task", "paired", "trials", "baseline_trials"),
    *Estimate(0).columns("difference"),
    *Estimate(0).columns("regret_difference"),
    *("probability_of_improvement", "p_value", "p_holm", "domains"),
    *Estimate(0).columns("iqm"),
    *("problem", "variant", "change", "format", "score", "difference_p_value"),
    *Estimate(0).columns("success_difference"),
    "success_difference_p_value",
]


def comparisons_table(configurations: Sequence[Configuration], baselines: Sequence[Baseline]) -> pd.DataFrame:
    """A row for each comparison, then a row for each variant across all its domains."""
    compared = list(pairs(configurations, baselines))
    rows = [_compare(one, baseline) for one, baseline in with_progress("comparing", compared, "pairs")]
    table = pd.DataFrame(rows + _across_domains(configurations), columns=COLUMNS)
    table["p_holm"] = estimates.holm(table["p_value"])
    return table.astype(
        {"paired": "boolean"} | dict.fromkeys(("trials", "baseline_trials", "domains"), "Int64")
    )


def _compare(one: Configuration, baseline: Configuration) -> dict[str, Any]:
    """The difference in each score that both have. The main test is on regret, or failing that on return."""
    (rows, baseline_rows), paired = align([one, baseline])
    shared = [score for score in DIFFERENCES if score in one.scores and score in baseline.scores]
    tested = "regret" if "regret" in shared else "return"
    row = name_columns(one) | {"baseline": baseline.variant, "format": one.format, "score": tested}
    row |= {key: one.settings[key] for key in ("task", "change")}
    row |= {"paired": paired, "trials": len(rows), "baseline_trials": len(baseline_rows)}
    for score in shared:
        x, y = one.scores[score][rows], baseline.scores[score][baseline_rows]
        limits = _return_limits(one, baseline) if score == "return" else UNIT
        estimate, p_value, _ = estimates.difference(x, y, paired, limits)
        row |= estimate.columns(DIFFERENCES[score]) | {f"{DIFFERENCES[score]}_p_value": p_value}
        if score == tested:
            lower_if_better = (x, y) if score == "regret" else (y, x)
            # With one task for all, any trial may stand beside any other.
            chance = estimates.chance_lower(*lower_if_better, paired and one.tasks_vary)
            row |= {"p_value": p_value, "probability_of_improvement": chance}
    return row


def _return_limits(*both: Configuration) -> Limits:
    """The lowest and the highest return that a policy can expect, as far as those are known."""
    return (
        min(np.min(c.arrays.get("worst_return", -np.inf)) for c in both),
        max(np.max(c.arrays.get("eval_optimal", np.inf)) for c in both),
    )


def _across_domains(configurations: Sequence[Configuration]) -> list[dict[str, Any]]:
    """The interquartile mean of 1 − regret, or of success, for each variant that ran on several domains."""
    rows = []
    for suite, problems in suites(configurations).items():
        own = [c for problem in problems for c in problem]
        by_variant = grouped(own, lambda c: c.variant)
        for c in own:
            for variant in by_variant.keys() & c.equal_variants:
                by_variant[variant].append(c)
        rows += [
            name_columns(same[0])
            | suite._asdict()
            | {"domain": ALL_DOMAINS, "problem": ALL_DOMAINS, "domains": len(same)}
            | {"trials": sum(c.trials for c in same)}
            | estimates.stratified_iqm([1 - c.scores[suite.score] for c in same]).columns("iqm")
            for same in by_variant.values()
            if len(same) > 1
        ]
    return rows
