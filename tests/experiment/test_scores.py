"""Regret, success and the other figures of a result say what their names say."""

import numpy as np
import pytest

from skillexp import Evaluation, InputError, Skills, Training, domains, run
from skillexp.experiment.clock import working_time
from skillexp.mdp.distances import Distances
from tests.random_domains import corridor, domain_of


def test_never_arriving_is_regret_one_however_bad_the_worst_policy_is():
    result = run(domains.gymnasium("CliffWalking-v1"), "primitive", training=Training(1))
    assert result.worst_return[0] == -10_000
    assert result.mean_success < 0.01
    assert result.regret == pytest.approx(1, abs=0.01)


def test_a_risk_that_is_worth_taking_is_no_regret():
    # The bet is worth 8, and waiting 0. If its losses were cut off at 0, betting would seem to earn 18.
    bet = domain_of([(0, 0, 1, 0.9, True, 20), (0, 0, 2, 0.1, True, -100), (0, 1, 0, 1, False, 0)])
    result = run(bet, "primitive", evaluation=Evaluation(runs=1), training=Training(400))
    betting = result.eval_return != 0
    assert result.eval_regret[betting].mean() == pytest.approx(0, abs=0.2)
    assert (result.eval_regret[~betting] == 1).all()


def test_success_is_the_share_of_runs_that_reach_the_goal():
    result = run(domains.gymnasium("FrozenLake-v1"), "louvain", trials=3)
    assert 0 < result.mean_success < 1
    assert np.array_equal(result.eval_success, result.eval_return)  # the goal pays 1, and nothing else pays
    assert "eval/success" in result.curves()


def test_a_task_without_a_goal_has_no_success():
    survive = domain_of([(0, 0, 0, 1, False, 1), (0, 1, 1, 1, True, 0)])
    result = run(survive, "primitive", trials=2)
    assert result.eval_success is None
    assert "mean_success" not in result.metrics()
    assert "eval_success" not in result.arrays()
    assert result.regret == pytest.approx(1 - result.mean_return / 100)


@pytest.mark.parametrize("task", ["random", "each_goal"])
@pytest.mark.parametrize("taxi", [domains.taxi, lambda: domains.gymnasium("Taxi-v4")])
def test_drawn_tasks_on_taxi_are_whole_deliveries(taxi, task):
    domain = taxi()
    endings = np.flatnonzero(np.diff(domain.dynamics.first_move) == 0)
    assert set(run(domain, "primitive", task=task, training=Training(1)).goal) == set(endings)
    for seed in range(5):
        drawn = run(domain, "primitive", task=task, trials=1, seed=seed, training=Training(1)).first.task
        assert drawn.starts[0] in domain.task.starts
        assert Distances(domain.dynamics).from_states(drawn.starts)[drawn.goals[0]] >= 6


def test_a_level_is_averaged_over_the_same_trials_throughout():
    def sometimes_two_levels(graph, rng):
        return [np.arange(8) // 2, np.arange(8) // 4][: 1 + int(rng.random() < 0.3)]

    top = run(corridor(8), sometimes_two_levels, training=Training(2)).levels[2]
    assert 0 < top.trials < 1
    assert top.skills == pytest.approx(2 * top.trials)


def test_a_level_beyond_the_depth_is_refused():
    with pytest.raises(InputError, match=r"skills.level=3 is not among .* skills.depth=1"):
        Skills(level=3, depth=1)


def test_the_clock_of_stages_stands_still_while_numba_compiles():
    import numba
    from numba.extending import overload

    readings = []

    def probe():
        pass

    @overload(probe)
    def while_compiling():
        readings.extend([working_time(), working_time()])
        return lambda: None

    numba.njit(lambda: probe())()
    assert readings[0] == readings[-1] < working_time()
