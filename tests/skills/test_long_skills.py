"""Skills that slips set far back, or that must advance against a current."""

import networkx as nx
import numpy as np
import pytest

from skillexp import Training, discovery, run
from skillexp.discovery import Hierarchy, Subgoals
from skillexp.mdp.build import Outcomes, build_domain
from skillexp.skills import absorption
from tests.random_domains import built, chain_with_a_reset, choices, domain_of


def figures(domain, **settings):
    """Those of one skill that leads from everywhere to the last state."""
    (level,) = built(domain, Subgoals([domain.states - 1]), **settings).levels
    return level


def river(states, back=0.7, to_the_start=False):
    """RiverSwim, or NChain if slips go `to_the_start`. The start pays a little, and the far end a lot."""
    state = np.arange(states)[:, None]
    on, behind = np.minimum(state + 1, states - 1), np.maximum(state - 1, 0) * (not to_the_start)
    reward = np.hstack([state == states - 1, 0 * state, 0.01 * (state == 0)])
    outcomes = Outcomes(state, [0, 0, 1], np.hstack([on, behind, behind]), [1 - back, back, 1], reward=reward)
    return build_domain(outcomes, list(map(str, range(states))), ["on", "back"], 0, [])


def random_walk(network):
    rows = [(state, 0, then, 1 / len(network[state])) for state in network for then in network[state]]
    return domain_of(rows, goals=[len(network) - 1])


# The last takes nearly 10⁹ steps, in which the chance of giving up shows.
@pytest.mark.parametrize(
    ("states", "slip", "error"), [(30_000, 1e-6, 1e-6), (3000, 1e-3, 1e-6), (3000, 5e-3, 1e-3)]
)
def test_figures_hold_where_a_rare_slip_leads_far_back(states, slip, error):
    level = figures(chain_with_a_reset(states, slip))
    # From k steps before the end, with q = 1 − slip, it takes (1 − qᵏ) / (slip·qⁿ) steps.
    q, k = 1 - slip, np.arange(1, states)
    assert not level.exact and level.success == pytest.approx(1, abs=error)
    assert level.duration == pytest.approx(np.mean((1 - q**k) / (slip * q ** (states - 1))), rel=1e-3)


def test_figures_hold_for_a_walk_without_headway():
    level = figures(random_walk(nx.path_graph(2001)))
    # From k steps after the wall, it takes n² − k² steps to go n steps from it.
    assert level.duration == pytest.approx(np.mean(2000**2 - np.arange(2000) ** 2), rel=1e-3)
    assert level.success == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    "network",
    [nx.random_regular_graph(4, 1200, seed=0), nx.grid_2d_graph(35, 35), nx.lollipop_graph(30, 1100)],
)
def test_figures_of_long_walks_match_the_exact_ones(network):
    domain = random_walk(nx.convert_node_labels_to_integers(network))
    ours, true = figures(domain), figures(domain, exact=True)
    assert ours[:4] == pytest.approx(true[:4], rel=2e-3) and true.exact and not ours.exact


def test_figures_count_only_the_states_where_a_skill_can_start():
    found = Subgoals([2000], starts=[[1000]])
    (level,) = built(random_walk(nx.path_graph(2001)), found).levels
    assert level.duration == pytest.approx(2000**2 - 1000**2, rel=1e-3)


def test_figures_hold_from_a_start_that_is_never_come_back_to():
    rows = [(0, 0, 1, 1), (1, 0, 2, 1)]
    rows += [(s, 0, then, 0.5) for s in range(2, 2002) for then in (max(s - 1, 2), s + 1)]
    (level,) = built(domain_of(rows, goals=[2002]), Subgoals([2002], starts=[[0]])).levels
    # Two steps, and then n(n + 1) for a walk of n places that bounces off its wall.
    assert level.duration == pytest.approx(2 + 2000 * 2001, rel=1e-3)


def test_figures_that_cannot_be_had_are_nan_and_the_run_goes_on(monkeypatch):
    monkeypatch.setattr(absorption, "most_items", lambda _: 0)
    domain, found = river(1500, back=0.5), Subgoals([1499])
    level = run(domain, lambda *_: found, trials=1, training=Training(1, 1)).levels[1]
    assert level.skills == 1 and np.isnan(level.duration) and np.isnan(level.success)


@pytest.mark.parametrize("states", [300, 1500])
def test_a_skill_that_would_take_for_ever_counts_as_failed(states):
    level = figures(chain_with_a_reset(states, 0.5))
    # It arrives only if it need never start again, which has the chance 2⁻ᵏ from k steps before the end.
    assert level.success == pytest.approx(1 / (states - 1), abs=1e-3)
    assert level.duration == pytest.approx(1e12, rel=0.01)


def test_a_skill_swims_on_wherever_it_has_a_chance():
    table = built(river(300), Subgoals([299])).table
    assert [choices(table)[2][state] for state in range(280, 299)] == [0] * 19


@pytest.mark.parametrize("name", ["planned", "routes"])
def test_a_level_is_planned_on_skills_that_would_take_for_ever(name):
    labels = np.repeat([[0, 1, 2], [0, 0, 1]], [200, 2, 2], axis=1).astype(np.int32)
    _, (_, upper), _ = built(river(204), Hierarchy(labels), name=name)
    assert upper.skills == 2 and 1e11 < upper.duration < np.inf and 0 <= upper.success <= 1


@pytest.mark.parametrize("domain", [river(150), river(200, 0.2, to_the_start=True)], ids=["river", "chain"])
def test_every_method_runs_against_a_current(domain):
    for method in sorted(set(discovery.METHODS) - {"file"}):
        result = run(domain, method, trials=1, training=Training(2, 100))
        assert np.isfinite(np.array(result.levels)).all(), method
        assert all(level.duration >= 1 and 0 <= level.success <= 1 for level in result.levels), method


@pytest.mark.parametrize("seed", range(2))
def test_a_skill_that_would_take_for_ever_spoils_no_other_plan(seed):
    # NChain, and a random table that only a third action in the chain's first state leads to.
    rng, states, rows = np.random.default_rng(seed), 200, [(0, 2, 200, 1)]
    for s, action in np.ndindex(states, 2):
        rows += [(s, action, min(s + 1, states - 1), (0.8, 0.2)[action]), (s, action, 0, (0.2, 0.8)[action])]
    for s, action in np.ndindex(60, 3):
        then = states + rng.choice(60, 3, replace=False)
        rows += [(states + s, action, *way) for way in zip(then, rng.dirichlet([0.3] * 3), strict=True)]
    domain = domain_of(rows, goals=[states + 1])
    goals, starts = [domain.states - 1, states - 1], [np.arange(states, domain.states), []]
    (alone,) = built(domain, Subgoals(goals[:1], starts=starts[:1])).levels
    (beside,) = built(domain, Subgoals(goals, starts=starts)).levels
    assert beside == pytest.approx(alone, rel=1e-6)
