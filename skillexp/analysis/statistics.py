"""Intervals and tests. Every resampling is seeded, so that an analysis repeats exactly."""

import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special, stats

CONFIDENCE = 0.95
RESAMPLES = 4000
_BATCH_VALUES = 2_000_000


class Estimate(NamedTuple):
    """A value and its interval, whose ends are NaN where the trials are too few."""

    value: float
    low: float = np.nan
    high: float = np.nan

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def resample(
    samples: Sequence[np.ndarray], statistic: Callable[..., np.ndarray], paired: bool = False, seed: int = 0
) -> np.ndarray:
    """The bootstrap distribution [..., RESAMPLES] of `statistic(*samples, axis)`; NaN for a lone trial."""
    if min(sample.shape[-1] for sample in samples) < 2:
        return np.full((*np.shape(statistic(*samples, axis=-1)), RESAMPLES), np.nan)
    with warnings.catch_warnings(action="ignore"):  # about SciPy's own interval, which is not used
        return stats.bootstrap(
            samples,
            statistic,
            n_resamples=RESAMPLES,
            batch=max(1, _BATCH_VALUES // sum(sample.size for sample in samples)),
            vectorized=True,
            paired=paired,
            axis=-1,
            method="percentile",
            rng=seed,
        ).bootstrap_distribution


def interval(value: float, resampled: np.ndarray, sizes: Sequence[int]) -> Estimate:
    """The percentile interval, widened to Student's t with the bootstrap's standard error.

    Percentiles alone cover 85% of the time with five trials. `sizes` are those of the independent samples;
    the degrees of freedom are Welch's for samples of equal spread.
    """
    if not np.isfinite(resampled).all():
        return Estimate(float(value))
    n = np.array(sizes)
    freedom = (1 / n).sum() ** 2 / (1 / (n**2 * (n - 1.0))).sum()
    error = resampled.std() * np.sqrt((1 / (n - 1)).sum() / (1 / n).sum())
    reach = special.stdtrit(freedom, (1 + CONFIDENCE) / 2) * error
    low, high = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return Estimate(float(value), float(min(low, value - reach)), float(max(high, value + reach)))


def means(values: np.ndarray) -> list[Estimate]:
    """The mean of each row of `values` [measures, trials]."""
    resampled = resample([values], np.mean)
    return [interval(row.mean(), spread, [len(row)]) for row, spread in zip(values, resampled, strict=True)]


def differences(x: np.ndarray, y: np.ndarray, paired: bool) -> list[Estimate]:
    """The mean of each row of `x` [measures, trials], less that of `y`."""
    if paired:
        return means(x - y)
    resampled = resample([x, y], lambda x, y, axis: x.mean(axis) - y.mean(axis))
    values = x.mean(axis=1) - y.mean(axis=1)
    return [
        interval(v, spread, [x.shape[1], y.shape[1]]) for v, spread in zip(values, resampled, strict=True)
    ]


def p_value(x: np.ndarray, y: np.ndarray, paired: bool) -> float:
    """Of equal means, two-sided: the paired t-test, or Welch's."""
    if min(len(x), len(y)) < 2:
        return np.nan
    with warnings.catch_warnings(action="ignore"):  # samples without spread
        p = (stats.ttest_rel(x, y) if paired else stats.ttest_ind(x, y, equal_var=False)).pvalue
    return 1.0 if np.isnan(p) else float(p)


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Holm's (1979) adjusted p-values. NaN is no test, and stays NaN."""
    p = np.array(p_values, float)
    order = np.argsort(p)[: np.isfinite(p).sum()]
    p[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return p


def chance_lower(x: np.ndarray, y: np.ndarray, paired: bool) -> float:
    """The chance that a draw from `x` lies below one from `y`, or below its partner. A tie counts half."""
    if paired:
        return float((1 + np.sign(y - x).mean()) / 2)
    return float(stats.mannwhitneyu(y, x, method="asymptotic").statistic / (len(x) * len(y)))


def interquartile_mean(*domains: np.ndarray, axis: int = -1) -> np.ndarray:
    """The mean of the middle half of all scores, with each domain weighing the same however many it has."""
    scores = np.concatenate(domains, axis)
    weights = np.concatenate([np.full(d.shape[axis], 1 / d.shape[axis] / len(domains)) for d in domains])
    order = np.argsort(scores, axis)
    inside = np.diff(np.clip(np.cumsum(weights[order], axis), 0.25, 0.75), axis=axis, prepend=0.25)
    return 2 * (np.take_along_axis(scores, order, axis) * inside).sum(axis)


def stratified_iqm(domains: Sequence[np.ndarray]) -> Estimate:
    """The interquartile mean, with trials resampled within each domain (Agarwal et al. 2021)."""
    value = float(interquartile_mean(*domains))
    return interval(value, resample(domains, interquartile_mean), [len(scores) for scores in domains])


def rank_correlation(x: np.ndarray, y: np.ndarray) -> Estimate:
    """Spearman's correlation, with pairs resampled."""

    def spearman(x: np.ndarray, y: np.ndarray, axis: int) -> np.ndarray:
        return stats.pearsonr(stats.rankdata(x, axis=axis), stats.rankdata(y, axis=axis), axis=axis).statistic

    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return Estimate(np.nan)
    resampled = np.nan_to_num(resample([x, y], spearman, paired=True))  # no spread, so no correlation
    return Estimate(*np.clip(interval(float(spearman(x, y, -1)), resampled, [len(x)]), -1, 1).tolist())


def share(hits: np.ndarray) -> Estimate:
    """The share of true values, with Wilson's interval."""
    test = stats.binomtest(int(hits.sum()), len(hits))
    return Estimate(test.statistic, *test.proportion_ci(CONFIDENCE, "wilson"))
