"""What a level's size makes approximate, against the exact result. The thresholds are lowered to suit."""

import numpy as np
import pytest

from skillexp import Skills, Training, domains, run
from skillexp.discovery import Hierarchy, graphwave, louvain
from skillexp.skills import macro_q, sizing
from skillexp.skills.model import Policies
from skillexp.skills.problem import Problem
from skillexp.skills.solving import best_choices
from tests.random_domains import (
    built,
    chain_with_a_reset,
    choices,
    corridor,
    domain_of,
    random_domain,
    run_skill,
)


def called_levels(table, level):
    own = table.level[table.skill] == level
    return set(table.level[table.skill[table.call[own]]].tolist())


@pytest.fixture
def all_large(monkeypatch):
    monkeypatch.setattr(sizing, "EXACT_STATES", 0)
    monkeypatch.setattr(sizing, "WHOLE_ENTRIES", 0)


def holes_in_a_room():
    """One cluster with 25 single states in it. At level 2, two of those are left."""
    domain = domains.empty_room(15, 15)
    is_hole = (domain.layout.positions % 3 == 2).all(axis=1)
    holes = np.cumsum(is_hole) * is_hole
    return domain, Hierarchy(np.array([holes, (holes == 1) + 2 * (holes == 25)], np.int32))


def test_a_narrowed_skill_keeps_its_nearest_states_and_their_shortest_routes(all_large):
    domain, hierarchy = holes_in_a_room()
    exact, narrow = built(domain, hierarchy, exact=True), built(domain, hierarchy, width=4)
    assert np.array_equal(narrow.table.target, exact.table.target)
    whole, kept = choices(exact.table), choices(narrow.table)
    for skill in np.flatnonzero((exact.table.level == 1) & (exact.table.source == 0)):
        steps = {state: run_skill(domain.dynamics, whole, skill, state)[1] for state in whole[skill]}
        assert len(kept[skill]) == 4 * 200 // 25
        assert all(run_skill(domain.dynamics, kept, skill, state)[1] == steps[state] for state in kept[skill])
        assert max(steps[s] for s in kept[skill]) <= min(steps[s] for s in steps.keys() - kept[skill].keys())
    assert [facts.exact for facts in exact.levels + narrow.levels] == [True, True, False, False]


def test_the_level_above_a_narrowed_one_calls_it_and_still_arrives(all_large):
    domain, hierarchy = holes_in_a_room()
    exact, narrow = built(domain, hierarchy, exact=True), built(domain, hierarchy, width=4)
    assert called_levels(exact.table, 2) == called_levels(narrow.table, 2) == {1}
    whole, kept = choices(exact.table), choices(narrow.table)
    for skill in np.flatnonzero(exact.table.level == 2):
        assert kept[skill].keys() <= whole[skill].keys() and len(kept[skill]) > 0.9 * len(whole[skill])
    assert narrow.levels[1].success == 1 and 1 < narrow.levels[1].duration / exact.levels[1].duration < 1.3


@pytest.mark.parametrize("method", [louvain, graphwave])
@pytest.mark.parametrize("seed", range(3))
def test_sweeps_likely_exits_and_sampled_figures_are_near_the_exact_ones(method, seed, monkeypatch):
    domain = random_domain(seed, 60) if seed else domains.four_rooms(slip=0.2)
    hierarchy = method(domain.graph, np.random.default_rng(seed))
    exact = built(domain, hierarchy)
    monkeypatch.setattr(sizing, "EXACT_STATES", 0)
    swept = built(domain, hierarchy)
    assert called_levels(swept.table, len(exact.levels)) == {len(exact.levels) - 1}
    for ours, true in zip(swept.levels, exact.levels, strict=True):
        assert true.exact and not ours.exact
        assert ours.success == pytest.approx(true.success, abs=0.02)
        assert ours.duration == pytest.approx(true.duration, rel=0.08)


# In the narrow room over-relaxation alone does not settle, and its skills would take five times as long.
@pytest.mark.parametrize(
    ("rows", "columns", "slip", "apart"), [(18, 18, 0.3, 47), (18, 18, 0.5, 47), (3, 200, 0.5, 131)]
)
def test_sweeps_come_near_the_exact_plan_with_many_slips(rows, columns, slip, apart, monkeypatch):
    domain, states = domains.empty_room(rows, columns, slip), np.arange(rows * columns)
    hierarchy = Hierarchy(np.unique(states * (states % apart == 0), return_inverse=True)[1][None])
    (exact,) = built(domain, hierarchy).levels
    monkeypatch.setattr("skillexp.skills.improving.is_exact", lambda *_: False)
    (swept,) = built(domain, hierarchy).levels
    assert exact.exact and not swept.exact
    assert swept.success == pytest.approx(exact.success, abs=0.0002)
    assert swept.duration == pytest.approx(exact.duration, rel=0.01)


def test_a_level_with_too_many_exits_is_not_planned_on(all_large, monkeypatch):
    domain = domains.four_rooms(slip=0.2)
    hierarchy = louvain(domain.graph, np.random.default_rng(0))
    flat = built(domain, hierarchy, structure="flat", exact=True)
    monkeypatch.setattr(sizing, "EXITS_PER_STATE", 0)
    monkeypatch.setattr(sizing, "LINKS_AT_ONCE", 0)
    table, levels, _ = built(domain, hierarchy)
    assert all(called_levels(table, facts.level) == {0} for facts in levels)
    assert [each.success for each in levels] == pytest.approx(
        [each.success for each in flat.levels], abs=0.02
    )


@pytest.mark.parametrize("exact", [False, True])
def test_a_very_long_skill_arrives_although_failing_is_quicker(exact):
    domain = domains.empty_room(1, 3000, slip=0.1)
    labels = np.r_[0, np.ones(2998), 2].astype(np.int32)
    table, (facts,), _ = built(domain, Hierarchy(labels[None]), exact=exact)
    onward = np.flatnonzero((table.level == 1) & (table.target == 2))[0]
    assert set(choices(table)[onward].values()) == {domain.action_names.index("right")}
    # A step gains 0.9 − 0.1 / 3 cells, and the mean way is half the corridor.
    assert facts.duration == pytest.approx(1500 / (0.9 - 0.1 / 3), rel=0.02) and facts.success > 0.99


def test_a_skill_that_can_end_in_thousands_of_ways_keeps_them():
    ways = range(2, 2002)
    rows = [(0, 0, 1, 1), *((1, 0, s, 1 / 2000) for s in ways), *((s, 0, 0, 1) for s in ways)]
    levels = np.minimum(np.arange(2002), [[2], [2]]).astype(np.int32) // [[1], [2]]
    _, (_, upper), _ = built(domain_of(rows, goals=[2]), Hierarchy(levels))
    assert upper.success == pytest.approx(1) and upper.duration == pytest.approx(2003 / 2002)


def test_every_cluster_has_routes_into_a_state_that_all_enter():
    domain, rng = chain_with_a_reset(3000, 0.01), np.random.default_rng(0)
    hierarchy = Hierarchy(rng.permutation(600).repeat(5)[None])
    table = built(domain, hierarchy, name="routes").table
    into_first = (table.target == hierarchy.labels[0, 0]) & (table.level == 1)
    assert into_first.sum() == 599
    # Each runs in all five states of its cluster, but for the last, where the episode ends.
    assert np.bincount(table.skill)[into_first].sum() == 599 * 5 - 1


def test_where_sweeps_leave_a_loop_the_routes_choice_is_kept():
    # Both pairs can step toward the target, or to the other pair. The gaps prefer the loop.
    next_pair, ones = np.array([-1, 1, 0, 0], np.int32), np.ones(4)
    problem = Problem(np.array([0, 2, 4]), np.arange(4), ones, np.arange(5), next_pair, ones, ones)
    routes = Policies(np.array([0, 2]), np.arange(2), np.array([0, 2]))
    for gaps, expected in (([1, 0, 1, 0], [0, 2]), ([0, 1, 1, 0], [0, 3])):
        assert best_choices(problem, routes, np.array(gaps), np.random.default_rng(0)).tolist() == expected


def test_a_run_says_which_levels_are_exact(all_large):
    domain, hierarchy = holes_in_a_room()
    for settings, share in ((Skills(width=4), 0), (Skills(width=4, exact=True), 1)):
        result = run(domain, lambda *_: hierarchy, skills=settings, trials=2, training=Training(1, 1))
        assert [result.metrics()[f"level_{level}/exact"] for level in range(3)] == [1, share, share]


def test_a_large_levels_budget_is_shared_out_unless_it_is_given(monkeypatch):
    monkeypatch.setattr(macro_q, "LEVEL_EPISODES", 0)
    monkeypatch.setattr(macro_q, "FEWEST_ROUNDS", 1)
    domain, halves = corridor(60), Hierarchy(np.arange(60, dtype=np.int32)[None] // 30)
    assert built(domain, halves, name="macro_q").effort.unconverged == 2
    assert built(domain, halves, name="macro_q", budget=2000).effort.unconverged == 0


def test_the_default_budget_limits_the_choices_of_a_skill_that_hardly_ever_ends(monkeypatch):
    monkeypatch.setattr(macro_q, "MOST_ROUNDS", 3)
    # A ring of 200 states has one way out, which opens once in a million tries.
    ring = [(s, 0, (s + 1) % 200, 1) for s in range(200)]
    domain = domain_of([*ring, (0, 1, 0, 1 - 1e-6), (0, 1, 200, 1e-6)], goals=[200])
    hierarchy, episodes, longest = Hierarchy(np.arange(201, dtype=np.int32)[None] // 200), 3 * 200, 10 * 200
    assert built(domain, hierarchy, name="macro_q").effort.steps == 100 * episodes
    assert built(domain, hierarchy, name="macro_q", budget=1).effort.steps == 200 * longest
