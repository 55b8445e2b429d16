"""Intervals for ratios of mean scores that run from 0 to 1, and for geometric means of such ratios."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from skillexp.analysis.statistics import estimates
from skillexp.analysis.statistics.estimates import NORMAL_QUANTILE, TAIL, UNIT, Estimate, t_quantile
from skillexp.scores import standard_error

ZERO = 1e-9  # a mean below this is rounding error


class Ratio(NamedTuple):
    """A ratio of two means, the test of its being 1, and what a geometric mean needs of it."""

    estimate: Estimate
    p_value: float = np.nan
    freedom: float = np.nan
    log_variance: float = np.nan  # of the logarithm of the estimate
    log_bias: tuple[float, float] = (0, 0)  # how much too high, and too low, that logarithm may be on average
    log_unseen: tuple[float, float] = (0, 0)  # how far down, and up, one unseen trial could move it

    @property
    def has_logarithm(self) -> bool:
        return 0 < self.estimate.value < np.inf


def ratio(x: np.ndarray, y: np.ndarray, paired: bool, choices: tuple[int, int] = (1, 1)) -> Ratio:
    """The mean of `x` over that of `y`: infinite if only the latter is 0, and NaN if both are.

    The interval is Fieller's: the ratios r for which a t-test cannot tell x from r × y. At r = 1 that is
    the test of their difference, so the two always agree. `choices` says from how many close candidates each
    side was picked as the lowest; Bonferroni's correction then allows for the luck of that pick.
    """
    means = np.array([x.mean(), y.mean()])
    means[means < ZERO] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(means[0] / means[1])
    _, p_value, freedom = estimates.difference(x, y, paired, UNIT)
    if np.isnan(p_value) or np.isnan(value):
        return Ratio(Estimate(value), p_value)
    if paired:
        covariance = np.cov(x, y) / len(x)
    else:
        covariance = np.diag(np.square([standard_error(x), standard_error(y)]))
    # Picking the lowest x makes the ratio too low, so it is the upper end that must allow for it.
    t_high, t_low = (t_quantile(freedom, TAIL / count) for count in choices)

    def not_rejected(t: float) -> list[float]:
        below = _not_rejected_up_to_1(means, covariance, len(x), t)
        above = _not_rejected_up_to_1(means[::-1], covariance[::-1, ::-1], len(y), t)
        return [value, *below, *(1 / r if r else np.inf for r in above)]

    p_value = min(1.0, p_value * choices[value > 1])
    lows, highs = not_rejected(t_low), not_rejected(t_high)
    if p_value < 2 * TAIL:  # Where a mean may be 0, Fieller's set can have a second piece, beyond 1.
        lows, highs = ([r for r in ends if np.sign(r - 1) == np.sign(value - 1)] for ends in (lows, highs))
    least_x, least_y = (min(1, estimates.mean(sample, UNIT).low) for sample in (x, y))
    possible = max(0, least_x), 1 / least_y if least_y > 0 else np.inf  # since no mean is above 1
    estimate = Estimate(value, min(lows), max(highs)).within(*possible)
    if not means.all():
        return Ratio(estimate, p_value)
    relative = covariance / np.outer(means, means)
    variance = max(0.0, relative[0, 0] + relative[1, 1] - 2 * relative[0, 1])
    # The logarithm of a mean is too low by about half its variance, and lower still if the mean was picked.
    luck = np.sqrt(variance) * (special.ndtri(1 - TAIL / np.array(choices)) - NORMAL_QUANTILE)
    too_low, too_high = relative.diagonal() / 2 + luck
    logs = np.log(np.divide(not_rejected(0), value))
    return Ratio(estimate, p_value, freedom, variance, (too_high, too_low), (-logs.min(), logs.max()))


def _not_rejected_up_to_1(means: np.ndarray, covariance: np.ndarray, trials: int, t: float) -> list[float]:
    """The ends of the set of ratios r from 0 to 1 that fit the means (x, y), given their covariance.

    Those are the r with (x − r y)² ≤ t² var(x − r y) + z² r (1 − r) y² / trials². The last term is added to
    Fieller's. A few trials of a good method may all be perfect, and show no spread; so it counts one
    unseen trial that is as bad as y with chance r, and perfect otherwise. It vanishes at r = 1.
    """
    (xx, xy), (_, yy) = np.outer(means, means) - t**2 * covariance
    unseen = (NORMAL_QUANTILE * means[1] / trials) ** 2
    excess = [yy + unseen, -2 * xy - unseen, xx]  # of the left side over the right, as a polynomial in r
    ends = [float(root.real) for root in np.roots(excess) if root.imag == 0 and 0 < root.real < 1]
    return ends + [r for r in UNIT if np.polyval(excess, r) <= ZERO**2]


def geometric_mean(ratios: Sequence[Ratio]) -> Estimate:
    """The geometric mean of two or more independent ratios, with Student's interval on the log scale."""
    if len(ratios) < 2:
        return Estimate(np.nan)
    centre = np.mean([np.log(one.estimate.value) for one in ratios])
    variances = np.array([one.log_variance for one in ratios])
    freedom = estimates.welch_freedom(variances, [one.freedom for one in ratios])
    unseen = np.square([one.log_unseen for one in ratios]).sum(axis=0)
    down, up = np.sqrt(t_quantile(freedom) ** 2 * variances.sum() + unseen) / len(ratios)
    too_high, too_low = np.mean([one.log_bias for one in ratios], axis=0)
    with np.errstate(divide="ignore"):  # The mean of the domains' own ends is as far as it need reach.
        widest = np.exp(np.log([one.estimate[1:] for one in ratios]).mean(axis=0))
    return Estimate(*np.exp([centre, centre - down - too_high, centre + up + too_low])).within(*widest)
