"""Each method's regret as a multiple of the best baseline's."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skillexp.analysis.runs.baselines import Baseline
from skillexp.analysis.runs.configurations import Configuration, align, suites, variant_part
from skillexp.analysis.runs.names import grouped, variant_names, without
from skillexp.analysis.statistics import estimates
from skillexp.analysis.statistics.differences import ALL_DOMAINS
from skillexp.errors import InputError

LEAST_REGRET = 1e-6  # sampling can take a mean regret to 0 or below, where it has no logarithm


class LogRatio(NamedTuple):
    value: float
    resampled: np.ndarray
    sizes: list[int]  # of its independent samples


def ratios_table(
    configurations: Sequence[Configuration],
    baselines: Sequence[Baseline],
    best_of: Sequence[str] | None = None,
) -> pd.DataFrame:
    """A row for each entrant on each domain, and one with the geometric mean over its domains.

    An entrant is a method, and gets its best variant on each domain. With `best_of`, it gets the best over
    those settings alone, and variants that differ in others enter separately.
    """
    entrant = _entrants(configurations, best_of)
    rows = []
    for task, problems in suites(configurations).items():
        found = [pair for seed, p in enumerate(problems) for pair in _on_domain(p, baselines, entrant, seed)]
        rows += [{"task": task} | row | _estimate([ratio]) for row, ratio in found]
        for same in grouped(found, lambda pair: pair[0]["entrant"]).values():
            if len(ratios := [ratio for _, ratio in same if np.isfinite(ratio.value)]) > 1:
                names = {key: same[0][0][key] for key in ("method", "entrant")}
                rows.append(
                    {"task": task, "domain": ALL_DOMAINS, "problem": ALL_DOMAINS} | names | _estimate(ratios)
                )
    return pd.DataFrame(rows).astype({"variants": "Int64"} if rows else {})


def _entrants(configurations: Sequence[Configuration], best_of: Sequence[str] | None) -> dict[str, str]:
    """The name of each variant's entrant."""
    if best_of is None:
        return {c.variant: c.method for c in configurations}
    variants = {c.variant: variant_part(c.settings) for c in configurations}
    for key in set(best_of) - {key for settings in variants.values() for key in without(settings, "method")}:
        raise InputError(f"best_of names {key}, which no variant has. Name settings such as agent.n_step.")
    rest = [without(settings, *best_of) for settings in variants.values()]
    return dict(zip(variants, variant_names(rest), strict=True))


def _on_domain(
    problem: Sequence[Configuration], baselines: Sequence[Baseline], entrant: dict[str, str], seed: int
) -> Iterator[tuple[dict[str, Any], LogRatio]]:
    candidates = [baseline.among(problem) for baseline in baselines]
    if not all(candidates):  # the better of two baselines needs both
        return
    rivals = [c for own in candidates for c in own if entrant[c.variant] == entrant[own[0].variant]]
    for name, variants in grouped(problem, lambda c: entrant[c.variant]).items():
        if set(variants) != set(rivals):
            names = {key: variants[0].settings[key] for key in ("domain", "method")}
            row, ratio = _ratio(variants, rivals, seed)
            yield names | {"problem": variants[0].problem, "entrant": name} | row, ratio


def _ratio(
    variants: list[Configuration], rivals: list[Configuration], seed: int
) -> tuple[dict[str, Any], LogRatio]:
    """Each resample chooses its own best variants, so the interval includes the luck of that choice."""
    everyone, split = variants + rivals, len(variants)
    rows, paired = align(everyone)
    regrets = [c.regret[own] for c, own in zip(everyone, rows, strict=True)]
    means = np.array([regret.mean() for regret in regrets])
    best, best_rival = means[:split].argmin(), split + means[split:].argmin()
    row = {"variants": split, "best_variant": everyone[best].variant, "regret": means[best]}
    row |= {"baseline": everyone[best_rival].variant, "baseline_regret": means[best_rival]}
    resampled = np.maximum(_resampled_means(everyone, regrets, paired, seed), LEAST_REGRET)
    resampled = np.log(resampled[:split].min(axis=0) / resampled[split:].min(axis=0))
    sizes = [len(regrets[index]) for index in ([best] if paired else [best, best_rival])]
    if min(means[best], means[best_rival]) < LEAST_REGRET:
        return row, LogRatio(np.nan, resampled * np.nan, sizes)
    return row, LogRatio(np.log(means[best] / means[best_rival]), resampled, sizes)


def _resampled_means(
    everyone: list[Configuration], regrets: list[np.ndarray], paired: bool, seed: int
) -> np.ndarray:
    """[configurations, resamples]. One that is both a variant and a rival is resampled once."""
    if paired:
        return estimates.resampled_sums(np.array(regrets), [len(regrets[0])], seed)
    samples = dict(zip(everyone, regrets, strict=True))
    sizes, values = [len(regret) for regret in samples.values()], np.concatenate(list(samples.values()))
    firsts, row = np.cumsum([0, *sizes[:-1]]), {c: index for index, c in enumerate(samples)}
    means = estimates.resample(
        lambda weights: np.add.reduceat(values[:, None] * weights, firsts), sizes, seed
    )
    return means[[row[c] for c in everyone]]


def _estimate(ratios: Sequence[LogRatio]) -> dict[str, float]:
    """The geometric mean. Trials are resampled within each domain; the domains themselves are fixed."""
    values, resampled, sizes = zip(*ratios, strict=True)
    logs = estimates.interval(
        float(np.mean(values)), np.mean(resampled, axis=0), np.concatenate(sizes).tolist()
    )
    return {"domains": len(ratios)} | estimates.Estimate(*np.exp(logs).tolist()).columns("ratio")
