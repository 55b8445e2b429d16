import numpy as np
import pytest

from skillexp import domains
from skillexp.mdp.dynamics import owners
from skillexp.mdp.returns import return_bounds
from skillexp.mdp.task import make_mdp
from tests.random_domains import domain_of, random_domain


def bounds(domain, steps, restart=False):
    return return_bounds(make_mdp(domain.dynamics, domain.task), steps, restart)


def extremes(domain, steps, restart):
    return bounds(domain, steps, restart)[:2]


def induct(domain, steps, restart, pick):
    """Plain backward induction, with `pick` choosing among a state's action values."""
    mdp, task, values = make_mdp(domain.dynamics, domain.task), domain.task, np.zeros(domain.states)
    for _ in range(steps):
        later = np.where(
            mdp.ends, restart * task.start_probability @ values[task.starts], values[mdp.next_state]
        )
        per_move = np.bincount(owners(mdp.first_outcome), mdp.probability * (mdp.reward + later))
        values = np.array([pick(q) if len(q) else 0 for q in np.split(per_move, mdp.first_move[1:-1])])
    return task.start_probability @ values[task.starts]


@pytest.mark.parametrize(("name", "episodes"), [("four_rooms", 6), ("two_rooms", 4), ("hanoi", 6)])
def test_the_papers_optima_are_whole_shortest_paths(name, episodes):
    assert extremes(getattr(domains, name)(), 100, True) == pytest.approx((episodes - 0.1, -0.1))


def test_one_episode_by_hand():
    assert extremes(domains.four_rooms(), 100, False) == pytest.approx((1 - 0.016, -0.1))
    # A coin decides whether the first action pays 1 and ends; the second pays 0.2 and ends.
    domain = domain_of([(0, 0, 1, 0.5, True, 1), (0, 0, 0, 0.5, False, 0), (0, 1, 1, 1, True, 0.2)])
    assert extremes(domain, 2, False) == pytest.approx((0.75, 0.2))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("restart", [True, False])
def test_extremes_match_plain_induction_and_bound_every_policy(seed, restart):
    domain, rng = random_domain(seed, chance=seed % 2, rewards=seed % 3 == 0), np.random.default_rng(seed)
    best, worst = extremes(domain, 30, restart)
    assert (best, worst) == pytest.approx(
        [induct(domain, 30, restart, pick) for pick in (max, min)], abs=1e-10
    )
    for pick in (rng.choice, np.mean, lambda q: q[0], lambda q: q[-1]):
        assert worst - 1e-10 <= induct(domain, 30, restart, pick) <= best + 1e-10


def test_a_huge_penalty_costs_no_precision():
    rows = [(0, 0, 1, 1, False, -0.01), (1, 0, 2, 1, True, 1)]
    rows += [(state, action, 3, 1, True, -1e15) for state, action in ((0, 1), (0, 2), (1, 1))]
    assert bounds(domain_of(rows), 100).optimal == pytest.approx(0.99, abs=1e-12)


@pytest.mark.parametrize(
    ("domain", "steps", "floor"),
    [
        (lambda: domains.gymnasium("CliffWalking-v1"), 100, -100),
        (lambda: domains.gymnasium("CliffWalking-v1", {"is_slippery": True}), 100, -100),
        (lambda: domains.gymnasium("Taxi-v4"), 200, -200),
        (lambda: domains.gymnasium("FrozenLake-v1"), 100, 0),
        (lambda: domains.empty_room(3, 3, slip=0.5), 100, -0.1),
    ],
)
def test_the_floor_is_what_never_arriving_earns(domain, steps, floor):
    found = bounds(domain(), steps)
    assert (found.floor, found.cutoff) == pytest.approx((floor, floor))
    assert found.has_goals


def test_where_every_policy_arrives_the_floor_is_the_worst_return():
    found = bounds(domain_of([(0, 0, 1, 1, True, 5), (0, 1, 1, 1, True, 2)]), 10)
    assert (found.optimal, found.floor, found.has_goals) == (5, 2, True)
