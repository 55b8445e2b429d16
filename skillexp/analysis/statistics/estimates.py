"""Estimates with 95% intervals, and tests. Samples have a value for each trial.

An interval holds only values that are possible, and leaves out "no effect" exactly when its test has
p < 0.05.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from skillexp.scores import standard_error

CONFIDENCE = 0.95
TAIL = (1 - CONFIDENCE) / 2
NORMAL_QUANTILE = float(special.ndtri(1 - TAIL))
RESAMPLES = 2000

Limits = tuple[float, float]  # the least and the most that a mean can be
UNIT: Limits = (0, 1)


class Estimate(NamedTuple):
    """A value and its interval, whose ends are NaN where the trials are too few."""

    value: float
    low: float = np.nan
    high: float = np.nan

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def within(self, least: float, most: float) -> Estimate:
        """The interval cut to these limits, but never so far that it loses the value itself."""
        ends = np.clip([self.low, self.high], min(least, self.value), max(most, self.value))
        return Estimate(float(self.value), *ends.tolist())


class Difference(NamedTuple):
    """A difference of two means, with the two-sided t-test of its being 0."""

    estimate: Estimate
    p_value: float = np.nan
    freedom: float = np.nan  # the test's degrees of freedom


def t_quantile(freedom: float, tail: float = TAIL) -> float:
    return float(special.stdtrit(freedom, 1 - tail))


def welch_freedom(variances: ArrayLike, freedoms: ArrayLike) -> float:
    """The degrees of freedom of a sum of independent estimates (Welch and Satterthwaite)."""
    variances = np.asarray(variances)
    return float(variances.sum() ** 2 / (variances**2 / freedoms).sum()) if variances.any() else 1.0


def mean(x: np.ndarray, limits: Limits) -> Estimate:
    """The mean, with Student's interval."""
    value, reach = x.mean(), t_quantile(len(x) - 1) * float(standard_error(x))
    return Estimate(value, value - reach, value + reach).within(*limits)


def difference(x: np.ndarray, y: np.ndarray, paired: bool, limits: Limits) -> Difference:
    """The mean of `x` less that of `y`, by the paired t-test or Welch's. Each mean lies within `limits`."""
    value = float(x.mean() - y.mean())
    if min(len(x), len(y)) < 2:
        return Difference(Estimate(value))
    if paired:
        error, freedom = float(standard_error(x - y)), len(x) - 1.0
    else:
        variances = np.square([standard_error(x), standard_error(y)])
        error, freedom = np.sqrt(variances.sum()), welch_freedom(variances, [len(x) - 1, len(y) - 1])
    # SciPy's t-tests give the same, but take a millisecond, and a large analysis needs ten thousand.
    p_value = float(2 * special.stdtr(freedom, -abs(value) / error)) if error else float(value == 0)
    reach, of_x, of_y = t_quantile(freedom) * error, mean(x, limits), mean(y, limits)
    # A mean that is surely near a limit cannot be passed by much. These bounds never exclude 0.
    least, most = min(limits[0], of_x.low, of_y.low), max(limits[1], of_x.high, of_y.high)
    possible = max(least - of_y.high, of_x.low - most), min(most - of_y.low, of_x.high - least)
    return Difference(Estimate(value, value - reach, value + reach).within(*possible), p_value, freedom)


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
    """The mean of the middle half of all scores, which run from 0 to 1 (Agarwal et al. 2021).

    Each domain weighs the same, however many scores it has. The interval is Student's, with the standard
    error of a bootstrap within each domain: its percentiles would be too narrow for few trials.
    """
    scores, sizes = np.concatenate(domains), np.array([len(domain) for domain in domains])
    order = np.argsort(scores)

    def iqm(weights: np.ndarray) -> np.ndarray:
        below = np.clip(np.cumsum(weights[order], axis=0) / len(domains), 0.25, 0.75)
        return 2 * np.einsum("i,i...", scores[order], np.diff(below, axis=0, prepend=0.25))

    weights = 1 / np.repeat(sizes, sizes)
    value = float(iqm(weights))
    if sizes.min() < 2:
        return Estimate(value)
    resampled = iqm(_bootstrap_weights(tuple(sizes.tolist())))
    # A domain adds to the error only through its scores in the middle half.
    quartiles = np.quantile(scores, [0.25, 0.75], weights=weights, method="inverted_cdf")
    variances = [standard_error(domain.clip(*quartiles)) ** 2 for domain in domains]
    error = resampled.std() * np.sqrt((1 / (sizes - 1)).sum() / (1 / sizes).sum())
    reach = t_quantile(welch_freedom(variances, sizes - 1)) * error
    return Estimate(value, value - reach, value + reach).within(0, 1)


@lru_cache(maxsize=4)
def _bootstrap_weights(sizes: tuple[int, ...]) -> np.ndarray:
    """[trials, resamples]: each trial's share of its own sample in each resample. The draw is seeded.

    Very many trials get fewer resamples, to bound the memory; a standard error needs only a few hundred.
    """
    rng, resamples = np.random.default_rng(0), int(np.clip(RESAMPLES * 2000 // sum(sizes), 200, RESAMPLES))
    return np.vstack([rng.multinomial(size, np.full(size, 1 / size), resamples).T / size for size in sizes])


def rank_correlation(x: np.ndarray, y: np.ndarray, groups: int = 1) -> Estimate:
    """Spearman's correlation, with an interval on Fisher's scale, where it cannot pass ±1.

    The variance there is (1 + r² / 2) / (n − 3). If the values were ranked within several `groups`, each
    further group costs one pair.
    """
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return Estimate(np.nan)
    value, pairs = float(stats.spearmanr(x, y).statistic), len(x) - groups + 1
    if pairs <= 3:
        return Estimate(value, -1, 1)
    most = 1 - 6 / (pairs**3 - pairs)  # halfway from a perfect order to one swap, since ±1 has no Fisher's z
    centre = np.arctanh(np.clip(value, -most, most))
    reach = NORMAL_QUANTILE * np.sqrt((1 + value**2 / 2) / (pairs - 3))
    return Estimate(value, min(value, np.tanh(centre - reach)), max(value, np.tanh(centre + reach)))


def share(hits: np.ndarray) -> Estimate:
    """The share of true values, with Wilson's interval."""
    test = stats.binomtest(int(hits.sum()), len(hits))
    return Estimate(test.statistic, *test.proportion_ci(CONFIDENCE, "wilson"))
