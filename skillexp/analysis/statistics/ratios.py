"""Each method's regret as a multiple of the best baseline's; without an optimum, its share of failures."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skillexp.analysis.runs.baselines import Baseline
from skillexp.analysis.runs.configurations import Configuration, align, name_columns, suites
from skillexp.analysis.runs.settings import grouped
from skillexp.analysis.statistics import estimates, fieller
from skillexp.analysis.statistics.differences import ALL_DOMAINS
from skillexp.analysis.statistics.fieller import Ratio

COLUMNS = [
    *("task", "domain", "method", "problem", "entrant", "variants", "best_variant", "regret", "baseline"),
    *("baseline_regret", "domains", "ratio", "ratio_low", "ratio_high", "p_value", "domains_left_out"),
    *("change", "format", "score", "failure", "baseline_failure"),
]


class DomainRow(NamedTuple):
    """One entrant against the baselines on one domain."""

    columns: dict[str, Any]
    ratio: Ratio
    against: frozenset[str]  # the baselines' entrants


def ratios_table(
    configurations: Sequence[Configuration],
    baselines: Sequence[Baseline],
    entrant: dict[str, str],
) -> pd.DataFrame:
    """A row for each entrant on each domain, and one with the geometric mean over its domains.

    `entrant` names each variant's entrant, which gets its best variant on each domain.
    """
    rows = []
    for suite, problems in suites(configurations).items():
        found = [row for problem in problems for row in _on_domain(problem, baselines, entrant, suite.score)]
        by_entrant = grouped(found, lambda row: row.columns["entrant"]).values()
        overall = [_across_domains(own) for own in by_entrant if len(own) > 1]
        rows += [suite._asdict() | columns for columns in [row.columns for row in found] + overall]
    if not rows:
        return pd.DataFrame()
    return pd.DataFrame(rows, columns=COLUMNS).astype({"variants": "Int64", "domains_left_out": "Int64"})


def _on_domain(
    problem: Sequence[Configuration], baselines: Sequence[Baseline], entrant: dict[str, str], score: str
) -> Iterator[DomainRow]:
    candidates = [baseline.among(problem) for baseline in baselines]
    if not all(candidates):  # the better of two baselines needs both
        return
    rivals = [c for own in candidates for c in own if entrant[c.variant] == entrant[own[0].variant]]
    for name, variants in grouped(problem, lambda c: entrant[c.variant]).items():
        if set(variants) == set(rivals):
            continue
        rows, paired = align(variants + rivals)
        samples = [c.scores[score][own] for c, own in zip(variants + rivals, rows, strict=True)]
        ours, theirs = samples[: len(variants)], samples[len(variants) :]
        best, best_rival, ratio = ratio_of_best(ours, theirs, paired)
        columns = name_columns(variants[best]) | {"entrant": name, "variants": len(variants), "domains": 1}
        columns |= {"best_variant": variants[best].variant, score: ours[best].mean()}
        columns |= {"baseline": rivals[best_rival].variant, f"baseline_{score}": theirs[best_rival].mean()}
        columns |= ratio.estimate.columns("ratio") | {"p_value": ratio.p_value}
        yield DomainRow(columns, ratio, frozenset(entrant[c.variant] for c in rivals))


def _across_domains(rows: Sequence[DomainRow]) -> dict[str, Any]:
    """The geometric mean of one entrant's ratios, with a count of the domains that cannot enter it.

    Those are the domains where a side scores 0, and any whose baseline is another entrant than on most.
    """
    same_baseline = max(grouped(rows, lambda row: row.against).values(), key=len)
    ratios = [row.ratio for row in same_baseline if row.ratio.has_logarithm]
    return (
        {key: rows[0].columns[key] for key in ("method", "entrant")}
        | {"domain": ALL_DOMAINS, "problem": ALL_DOMAINS}
        | {"domains": len(ratios), "domains_left_out": len(rows) - len(ratios)}
        | fieller.geometric_mean(ratios).columns("ratio")
    )


def ratio_of_best(
    variants: Sequence[np.ndarray], rivals: Sequence[np.ndarray], paired: bool
) -> tuple[int, int, Ratio]:
    """The index of the sample with the lowest mean on each side, and the ratio of those two."""
    (best, choices), (best_rival, rival_choices) = _lowest(variants, paired), _lowest(rivals, paired)
    ratio = fieller.ratio(variants[best], rivals[best_rival], paired, (choices, rival_choices))
    return best, best_rival, ratio


def _lowest(samples: Sequence[np.ndarray], paired: bool) -> tuple[int, int]:
    """The sample with the lowest mean, and how many could have been it: those not significantly higher."""
    best = int(np.argmin([sample.mean() for sample in samples]))
    others = [sample for sample in samples if not np.array_equal(sample, samples[best])]
    tests = [estimates.difference(other, samples[best], paired, estimates.UNIT) for other in others]
    return best, 1 + sum(test.p_value >= 2 * estimates.TAIL for test in tests)
