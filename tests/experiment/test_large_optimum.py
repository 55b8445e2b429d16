import numpy as np
import pytest

from skillexp import Evaluation, Training, domains, run
from skillexp.experiment.large_optimum import estimated_optimum
from skillexp.mdp import returns
from skillexp.mdp.task import make_mdp


def mdp_of(domain):
    return make_mdp(domain.dynamics, domain.task)


@pytest.mark.parametrize("restart", [True, False])
@pytest.mark.parametrize("steps", [70, 130, 300])
def test_the_estimate_is_near_backward_induction(steps, restart):
    for domain in (domains.nine_rooms(slip=0.2), domains.maze(slip=0.1)):
        exact = returns.return_bounds(mdp_of(domain), steps, restart)
        assert estimated_optimum(mdp_of(domain), steps, restart) == pytest.approx(exact.optimal, abs=0.02)


def test_it_declines_where_more_than_the_goal_ends_an_episode():
    assert estimated_optimum(mdp_of(domains.gymnasium("FrozenLake-v1")), 100, False) is None


@pytest.mark.parametrize("name", ["FrozenLake8x8-v1", "CliffWalkingSlippery-v1"])
def test_ignoring_tiny_changes_moves_no_bound(name, monkeypatch):
    mdp = mdp_of(domains.gymnasium(name))
    exact = returns.return_bounds(mdp, 500, False)
    monkeypatch.setattr(returns, "MANY_CELLS", 1)
    error = 500 * returns.SETTLED * np.ptp(mdp.reward)
    assert returns.return_bounds(mdp, 500, False, estimated_optimum) == pytest.approx(exact, abs=error)


def test_a_long_slippery_corridor_by_hand():
    hall, once = domains.empty_room(1, 20_000, slip=0.1), {"trials": 1, "training": Training(1, 1)}
    way = 19_999 / (0.9 - 0.1 / 3)
    assert run(hall, "primitive", **once).optimal_return[0] == pytest.approx(80_000 // way - 80)
    episode = run(hall, "primitive", evaluation=Evaluation(mode="episode"), **once)
    assert episode.optimal_return[0] == pytest.approx(1 - way / 1000, abs=0.03)
