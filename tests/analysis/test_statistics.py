import numpy as np
import pytest
from scipy import stats

from skillexp.analysis.statistics import estimates, fieller
from skillexp.analysis.statistics.estimates import UNIT
from tests.analysis.simulations import KINDS, coverage, draw, populations

ANYTHING = (-np.inf, np.inf)


@pytest.mark.parametrize("trials", [3, 5, 40])
@pytest.mark.parametrize("kind", KINDS)
def test_intervals_cover_skewed_and_bounded_regrets(kind, trials):
    """500 simulations in all measure a coverage of 95% to about 1%."""
    shares = [coverage(kind, name, trials, 100) for name in populations()]
    assert min(shares) >= 0.78 and np.mean(shares) >= 0.9
    assert trials < 40 or np.mean(shares) <= 0.98


@pytest.mark.parametrize("paired", [True, False])
def test_differences_are_scipys(paired):
    x, y = np.random.default_rng(0).normal([[0], [1]], [[1], [3]], (2, 7))
    expected = stats.ttest_rel(x, y) if paired else stats.ttest_ind(x[:4], y, equal_var=False)
    (_, *ends), p_value, _ = estimates.difference(x if paired else x[:4], y, paired, ANYTHING)
    assert (*ends, p_value) == pytest.approx((*expected.confidence_interval(), expected.pvalue))


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("trials", [2, 3, 5, 40])
def test_intervals_are_possible_and_agree_with_their_tests(trials, paired):
    rng = np.random.default_rng(trials)
    for population in [*populations().values()] * 15:
        sample = draw(rng, population, trials, paired)
        for x, y in sample, sample[::-1], (sample[0].round(), sample[1].round()):
            (value, low, high), p_value, _ = estimates.difference(x, y, paired, UNIT)
            assert -1 <= low <= value <= high <= 1 and (low <= 0 <= high) == (p_value >= 0.05)
            if x.any() or y.any():
                (value, low, high), same_p_value, *_ = fieller.ratio(x, y, paired)
                assert 0 <= low <= value <= high and (low <= 1 <= high) == (p_value >= 0.05)
                assert same_p_value == p_value


def test_nothing_is_worse_than_a_baseline_that_never_arrives():
    x, never = np.array([0.2, 1, 0.9]), np.ones(3)
    assert estimates.difference(x, never, True, UNIT).estimate == pytest.approx((-0.3, -1, 0))
    ratio = fieller.ratio(x, never, True)
    assert ratio.estimate == pytest.approx((0.7, 0, 1))
    assert fieller.geometric_mean([ratio, ratio]).high == 1
    assert estimates.stratified_iqm([x, never]).high == 1


def test_with_many_trials_a_ratio_ends_where_the_t_test_begins_to_reject():
    x, y = draw(np.random.default_rng(0), populations()["random_tasks"], 3000)
    _, *ends = fieller.ratio(x, y, paired=True).estimate
    assert [stats.ttest_rel(x, end * y).pvalue for end in ends] == pytest.approx([0.05, 0.05], abs=1e-3)


def test_the_interquartile_mean_is_scipys_and_weighs_domains_alike():
    a, b = np.random.default_rng(0).random((2, 20))
    for domains in [a, b], [np.tile(a, 7), b]:
        assert estimates.stratified_iqm(domains).value == pytest.approx(stats.trim_mean([*a, *b], 0.25))


def test_the_interquartile_means_error_is_that_of_scipys_bootstrap():
    domains = np.random.default_rng(0).beta([[2], [3]], 3, (2, 200))

    def iqm(*samples, axis):
        return stats.trim_mean(np.concatenate(samples, axis), 0.25, axis)

    error = stats.bootstrap(domains, iqm, n_resamples=2000, method="percentile", rng=0).standard_error
    value, _, high = estimates.stratified_iqm(domains)
    assert high - value == pytest.approx(1.97 * error, rel=0.06)


def test_a_perfect_order_of_a_few_pairs_is_no_certainty():
    value, low, high = estimates.rank_correlation(np.arange(5), np.arange(5) ** 2)
    assert (value, high) == pytest.approx((1, 1)) and low < 0.5


def test_holm_by_hand():
    adjusted = estimates.holm([0.04, np.nan, 0.01, 0.03, 0.005, 0.9])
    np.testing.assert_allclose(adjusted, [0.09, np.nan, 0.04, 0.09, 0.025, 0.9])


def test_chance_lower_by_hand():
    x, y = np.array([1.0, 2, 6]), np.array([2.0, 2, 7])
    assert estimates.chance_lower(x, y, paired=True) == pytest.approx(2.5 / 3)
    assert estimates.chance_lower(x, y, paired=False) == pytest.approx((3 + 2 + 1) / 9)


@pytest.mark.parametrize("paired", [True, False])
def test_one_trial_has_no_interval_and_no_test(paired):
    x, y = np.array([0.75]), np.array([0.25])
    for found, value in (estimates.difference(x, y, paired, UNIT), 0.5), (fieller.ratio(x, y, paired), 3):
        np.testing.assert_equal((*found.estimate, found.p_value), (value, np.nan, np.nan, np.nan))
