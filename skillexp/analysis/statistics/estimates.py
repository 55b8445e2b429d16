"""Intervals and tests. Every resampling is seeded, so that an analysis repeats exactly."""

import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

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


def _bootstrap(
    samples: Sequence[np.ndarray], statistic: Callable[..., np.ndarray], **options: Any
) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # about SciPy's own interval, which is not used
        result = stats.bootstrap(samples, statistic, vectorized=True, axis=-1, method="percentile", **options)
    return result.bootstrap_distribution


@lru_cache(maxsize=8)
def _weights(sizes: tuple[int, ...], resamples: int, seed: tuple[int, int]) -> np.ndarray:
    """[trials, resamples]: each trial's share in a resample of its own sample."""

    def shares(*samples: np.ndarray, axis: int) -> np.ndarray:
        drawn = np.atleast_2d(np.concatenate(samples, axis))
        cells = drawn * len(drawn) + np.arange(len(drawn))[:, None]
        counts = np.bincount(cells.ravel().astype(int), minlength=drawn.size).reshape(drawn.shape[::-1])
        return (counts / np.repeat(sizes, sizes)[:, None]).reshape(-1, *samples[0].shape[:-1])

    trials = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    return _bootstrap(trials, shares, n_resamples=resamples, rng=np.random.default_rng(seed))


def resample(
    statistic: Callable[[np.ndarray], np.ndarray], sizes: Sequence[int], seed: int = 0
) -> np.ndarray:
    """The bootstrap distribution [..., RESAMPLES] over independent samples; NaN if one has a lone trial.

    `statistic` takes the weights [trials, resamples] of all samples' trials, end to end. Thousands of
    comparisons then share one draw, and each costs a matrix product.
    """
    if min(sizes) < 2:
        return statistic(np.ones((sum(sizes), 1))) * np.full(RESAMPLES, np.nan)
    batch = max(2, _BATCH_VALUES // sum(sizes))
    starts = range(0, RESAMPLES, batch)
    batches = (_weights(tuple(sizes), min(batch, RESAMPLES - start), (seed, start)) for start in starts)
    return np.concatenate(list(map(statistic, batches)), axis=-1)


def resampled_sums(values: np.ndarray, sizes: Sequence[int], seed: int = 0) -> np.ndarray:
    """For each row of `values` [rows, trials], the sum of its samples' means in each resample."""
    return resample(partial(np.einsum, "ij,jk", values), sizes, seed)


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


def means(*samples: np.ndarray) -> list[Estimate]:
    """The mean of each row of a sample [measures, trials], or the sum of those of several."""
    sizes, values = [sample.shape[1] for sample in samples], np.sum([s.mean(axis=1) for s in samples], axis=0)
    resampled = resampled_sums(np.hstack(samples), sizes)
    return [interval(value, spread, sizes) for value, spread in zip(values, resampled, strict=True)]


def differences(x: np.ndarray, y: np.ndarray, paired: bool) -> list[Estimate]:
    """The mean of each row of `x` [measures, trials], less that of `y`."""
    return means(x - y) if paired else means(x, -y)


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


def stratified_iqm(domains: Sequence[np.ndarray]) -> Estimate:
    """The mean of the middle half of all scores, resampled within each domain (Agarwal et al. 2021).

    Each domain weighs the same, however many scores it has.
    """
    scores, sizes = np.concatenate(domains), [len(domain) for domain in domains]
    order = np.argsort(scores)

    def iqm(weights: np.ndarray) -> np.ndarray:
        below = np.clip(np.cumsum(weights[order], axis=0) / len(domains), 0.25, 0.75)
        return 2 * np.einsum("i,i...", scores[order], np.diff(below, axis=0, prepend=0.25))

    return interval(float(iqm(1 / np.repeat(sizes, sizes))), resample(iqm, sizes), sizes)


def rank_correlation(x: np.ndarray, y: np.ndarray) -> Estimate:
    """Spearman's correlation, with pairs resampled."""

    def spearman(x: np.ndarray, y: np.ndarray, axis: int) -> np.ndarray:
        return stats.pearsonr(stats.rankdata(x, axis=axis), stats.rankdata(y, axis=axis), axis=axis).statistic

    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return Estimate(np.nan)
    options = {
        "n_resamples": RESAMPLES // 4,
        "batch": max(1, _BATCH_VALUES // len(x)),
        "paired": True,
        "rng": 0,
    }
    resampled = np.nan_to_num(_bootstrap([x, y], spearman, **options))  # no spread, so no correlation
    return Estimate(*np.clip(interval(float(spearman(x, y, -1)), resampled, [len(x)]), -1, 1).tolist())


def share(hits: np.ndarray) -> Estimate:
    """The share of true values, with Wilson's interval."""
    test = stats.binomtest(int(hits.sum()), len(hits))
    return Estimate(test.statistic, *test.proportion_ci(CONFIDENCE, "wilson"))
