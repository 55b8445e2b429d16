import numpy as np
import pytest

from skillexp.analysis.statistics.steps_to_90 import steps_to_90
from skillexp.scores import stays_good
from tests.analysis.helpers import OPTIMUM, frames_of, made_run

LAKE = 0.744  # the best policy's chance of crossing FrozenLake


def frames(returns, optimal=10.0, worst=0.0, arrays=(), **more):
    """Evaluations are 100 steps apart."""
    returns = np.array(returns, float)
    trials, evaluations = returns.shape
    own = {"optimal_return": np.full(trials, optimal), "worst_return": np.full(trials, worst)}
    own |= {"eval_return": returns} | dict(arrays)
    return frames_of([made_run([0] * trials, evaluations=evaluations, arrays=own, **more)])


def steps(*arguments, **more):
    return steps_to_90(frames(*arguments, **more).configurations[0])


def sampled(chances, runs):
    """40 trials, each evaluation of which is the share of `runs` episodes that arrive."""
    return np.random.default_rng(0).binomial(runs, chances, (40, len(chances))) / runs


def test_without_noise_it_is_the_first_good_evaluation():
    curves = [[0, 9, 9, 9, 9, 9], [0, 0, 0, 0, 0, 10], [0, 1, 2, 4, 8, 8.9], [0, 10, 10, 10, 0, 0]]
    assert steps(curves).tolist() == [200, 600, np.inf, 200]


@pytest.mark.parametrize("runs", [1, 5])
@pytest.mark.parametrize("chance", [0.28, 0.5])
def test_luck_does_not_set_it_off(chance, runs):
    returns = sampled(np.full(300, chance), runs)
    assert (returns.max(axis=1) > LAKE).all()
    (row,) = frames(returns, LAKE)["summary"].itertuples()
    assert row.steps_to_90 == np.inf and row.never_reached_90 >= 28


@pytest.mark.parametrize("runs", [1, 5])
@pytest.mark.parametrize("chance", [0.72, LAKE])
def test_noise_does_not_hide_a_good_policy(chance, runs):
    found = steps(sampled(np.repeat([0.28, chance], [100, 200]), runs), LAKE)
    assert 10_000 <= np.median(found) <= 12_000 and np.isfinite(found).mean() >= 0.9


def test_one_lucky_walk_in_a_deterministic_domain_does_not_count():
    assert steps([[0, 10, 0, 0, 0] + [10] * 500]).tolist() == [600]


@pytest.mark.parametrize("window", [1, 2, 3, 6, 7])
def test_the_running_mean_is_as_defined(window):
    progress = np.random.default_rng(window).uniform(0.75, 1.1, (5, 30))
    expected = [
        [
            all(row[t : t + k].mean() >= 0.9 for k in range(1, window + 1)) and 30 - t >= min(window, 5)
            for t in range(30)
        ]
        for row in progress
    ]
    assert stays_good(progress, window).tolist() == expected


@pytest.mark.parametrize(("optimal", "worst", "returns"), [(-13, -9000, [-15, -14]), (100, 95, [99, 99.5])])
def test_format_1_keeps_its_threshold(optimal, worst, returns):
    assert steps([returns], optimal, worst, format=1).tolist() == [200]


def test_without_an_optimum_success_says_what_is_good():
    assert steps([[5, 5, 5]], arrays={"eval_success": np.array([[0, 0.8, 1]])}, lacking=OPTIMUM) == [300]
    assert steps([[5, 5, 5]], lacking=OPTIMUM) is None
