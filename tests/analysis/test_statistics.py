import numpy as np
import pytest
from scipy import stats

from skillexp.analysis.statistics import estimates

SIMULATIONS = 400  # so a true coverage of 95% is measured to about 1%


@pytest.fixture(autouse=True)
def fewer_resamples(monkeypatch):
    monkeypatch.setattr(estimates, "RESAMPLES", 500)


def coverage(estimates, truth):
    return np.mean([low <= truth <= high for _, low, high in estimates])


@pytest.mark.parametrize("trials", [3, 10, 40])
def test_paired_intervals_cover(trials):
    rng = np.random.default_rng(trials)
    task = rng.normal(0, 3, (SIMULATIONS, trials))
    x, y = task + rng.normal(0.5, 1, task.shape), task + rng.normal(0, 1, task.shape)
    estimates = [estimates.differences(x[[i]], y[[i]], paired=True)[0] for i in range(SIMULATIONS)]
    assert 0.92 <= coverage(estimates, 0.5) <= 0.98


@pytest.mark.parametrize("trials", [(5, 5), (40, 15)])
def test_unpaired_intervals_cover_skewed_regrets(trials):
    rng = np.random.default_rng(0)
    draws = [(rng.beta(2, 6, (1, trials[0])), rng.beta(2, 2, (1, trials[1]))) for _ in range(SIMULATIONS)]
    assert 0.92 <= coverage([estimates.differences(x, y, paired=False)[0] for x, y in draws], -0.25) <= 0.98


def test_stratified_intervals_cover_the_interquartile_mean():
    rng = np.random.default_rng(0)

    def draw(trials):
        return [rng.beta(a, 3, trials) for a in (1, 3, 9)]

    truth = stats.trim_mean(np.concatenate(draw(200_000)), 0.25)
    assert 0.92 <= coverage([estimates.stratified_iqm(draw(12)) for _ in range(SIMULATIONS)], truth) <= 0.985


def test_correlation_intervals_cover():
    rng = np.random.default_rng(0)
    draws = rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], (150, 40))
    truth = 6 / np.pi * np.arcsin(0.25)
    estimates = [estimates.rank_correlation(*draw.T) for draw in draws]
    assert estimates[0].value == pytest.approx(stats.spearmanr(draws[0]).statistic)
    assert coverage(estimates, truth) >= 0.91


def test_the_interquartile_mean_is_scipys_and_weighs_domains_alike():
    a, b = np.random.default_rng(0).random((2, 20))
    assert estimates.stratified_iqm([a, b]).value == pytest.approx(stats.trim_mean([*a, *b], 0.25))
    assert estimates.stratified_iqm([np.tile(a, 7), b]).value == pytest.approx(
        stats.trim_mean([*a, *b], 0.25)
    )


@pytest.mark.parametrize("sizes", [(2, 3), (30, 9000)])
def test_weights_resample_as_scipy_does(sizes):
    x, y = (np.random.default_rng(size).exponential(size=size) for size in sizes)
    (ours,) = estimates.resampled_sums(np.concatenate([x, -y])[None], sizes)
    options = {"n_resamples": 500, "method": "percentile", "rng": 1}
    theirs = stats.bootstrap((x, y), lambda x, y, axis: x.mean(axis) - y.mean(axis), **options)
    assert len(ours) == 500
    assert stats.ks_2samp(ours.round(9), theirs.bootstrap_distribution.round(9)).pvalue > 0.01


def test_holm_by_hand():
    adjusted = estimates.holm([0.04, np.nan, 0.01, 0.03, 0.005, 0.9])
    np.testing.assert_allclose(adjusted, [0.09, np.nan, 0.04, 0.09, 0.025, 0.9])


def test_chance_lower_by_hand():
    x, y = np.array([1.0, 2, 6]), np.array([2.0, 2, 7])
    assert estimates.chance_lower(x, y, paired=True) == pytest.approx(2.5 / 3)
    assert estimates.chance_lower(x, y, paired=False) == pytest.approx((3 + 2 + 1) / 9)


@pytest.mark.parametrize("paired", [True, False])
def test_one_trial_has_no_interval_and_no_test(paired):
    (estimate,) = estimates.differences(np.array([[3.0]]), np.array([[1.0]]), paired)
    np.testing.assert_equal(tuple(estimate), (2, np.nan, np.nan))
    assert np.isnan(estimates.p_value(np.array([3.0]), np.array([1.0]), paired))
