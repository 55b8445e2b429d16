import networkx as nx
import numpy as np
import pytest

from skillexp import Training, domains, run
from skillexp.discovery import Hierarchy, graphwave
from skillexp.errors import InputError
from skillexp.settings import Skills
from skillexp.skills.build import build_skills
from skillexp.skills.table import first_actions
from tests.random_domains import choices, corridor, domain_of, random_domain, run_skill, with_skills

PAPER = ["empty_room", "two_rooms", "four_rooms", "hanoi"]


def on_partition(domain, *levels, seed=0, **settings):
    hierarchy = Hierarchy(np.array(levels, np.int32))
    return build_skills(domain, hierarchy, Skills(**settings), np.random.default_rng(seed))


def skills_of(table):
    return np.flatnonzero(table.level).tolist()


def test_a_corridor_by_hand():
    built = on_partition(corridor(6), [0, 0, 1, 1, 2, 2], [0, 0, 0, 0, 1, 1])
    table, chosen = built.table, choices(built.table)
    aims = list(zip(table.level.tolist(), table.source.tolist(), table.target.tolist(), strict=True))
    assert aims[2:] == [(1, 0, 1), (1, 1, 0), (1, 1, 2), (1, 2, 1), (2, 0, 1), (2, 1, 0)]
    assert chosen[3] == {2: 0, 3: 0}
    assert chosen[6] == {0: 2, 1: 2, 2: 4, 3: 4}
    assert [facts[:4] for facts in built.levels] == [(1, 4, 1.5, 1), (2, 2, 13 / 6, 1)]
    assert [part.tolist() for part in first_actions(table, 6)] == [[0, 1, 2, 3], [1, 1, 1, 1]]


@pytest.mark.parametrize("name", PAPER)
@pytest.mark.parametrize("method", ["louvain", "graphwave"])
@pytest.mark.parametrize("how", ["planned", "macro_q"])
def test_every_skill_reaches_its_target_by_the_level_below(name, method, how):
    domain, rng = getattr(domains, name)(), np.random.default_rng(1)
    hierarchy = graphwave(domain.graph, rng) if method == "graphwave" else with_skills(domain)[0]
    table = build_skills(domain, hierarchy, Skills(how), rng).table
    chosen, edges = choices(table), np.array(domain.graph.adjacency.nonzero())
    for level, labels in enumerate(hierarchy.labels, 1):
        own = table.level == level
        neighbours = {(a, b) for a, b in labels[edges].T.tolist() if a != b}
        assert sorted(neighbours) == sorted(zip(table.source[own], table.target[own], strict=True))
    for skill in skills_of(table):
        labels = hierarchy.labels[table.level[skill] - 1]
        assert set(chosen[skill]) == set(np.flatnonzero(labels == table.source[skill]))
        for state, called in chosen[skill].items():
            assert table.level[called] == table.level[skill] - 1
            assert labels[run_skill(domain.dynamics, chosen, skill, state)[0]] == table.target[skill]


@pytest.mark.parametrize("seed", range(6))
def test_each_level_takes_networkx_shortest_paths_over_the_level_below(seed):
    domain = random_domain(seed, 40, chance=False) if seed else domains.four_rooms()
    hierarchy, (table, *_) = with_skills(domain, seed)
    chosen, acting = choices(table), np.diff(domain.dynamics.first_move) > 0
    for skill in skills_of(table):
        labels, graph = hierarchy.labels[table.level[skill] - 1], nx.MultiDiGraph()
        for lower in np.flatnonzero(table.level == table.level[skill] - 1):
            for state in (s for s in chosen[lower] if labels[s] == table.source[skill]):
                end, steps, over = run_skill(domain.dynamics, chosen, lower, state)
                if not over or (
                    labels[end] == table.target[skill] and not acting[labels == labels[end]].any()
                ):
                    graph.add_edge(
                        "target" if labels[end] == table.target[skill] else end, state, weight=steps
                    )
        graph.add_node("target")
        expected = nx.single_source_dijkstra_path_length(graph, "target")
        del expected["target"]
        assert {s: run_skill(domain.dynamics, chosen, skill, s)[1] for s in chosen[skill]} == expected


@pytest.mark.parametrize("name", PAPER)
def test_learned_skills_cost_what_planned_ones_do(name):
    domain = getattr(domains, name)()
    # Flat, as tied routes can end in different states, and so change what the level above can do.
    (_, planned), (_, learned) = (
        with_skills(domain, name=how, structure="flat") for how in ("planned", "macro_q")
    )
    costs = [
        {
            (k, s): run_skill(domain.dynamics, chosen, k, s)[1]
            for k in skills_of(planned.table)
            for s in chosen[k]
        }
        for chosen in (choices(planned.table), choices(learned.table))
    ]
    assert costs[0] == costs[1]
    assert learned.effort.steps > 0 and learned.effort.unconverged == 0
    nested = [
        [facts.duration for facts in with_skills(domain, name=how)[1].levels]
        for how in ("planned", "macro_q")
    ]
    assert nested[1] == pytest.approx(nested[0], rel=0.05)


def test_unconverged_skills_are_counted_and_still_reach_their_targets():
    domain = domains.four_rooms()
    hierarchy, (table, _, effort) = with_skills(domain, name="macro_q", budget=1)
    assert effort.unconverged > 0
    chosen = choices(table)
    for skill in skills_of(table):
        ends = [run_skill(domain.dynamics, chosen, skill, state)[0] for state in chosen[skill]]
        assert (hierarchy.labels[table.level[skill] - 1][ends] == table.target[skill]).all()


def test_ties_are_drawn_by_the_seed_and_evenly():
    diamond = domain_of([(0, 0, 1), (0, 1, 2), (1, 0, 3), (2, 0, 3), (3, 0, 0)], goals=[3])
    picks = [choices(on_partition(diamond, [0, 0, 0, 1], seed=seed).table)[2][0] for seed in range(200)]
    assert 70 < sum(picks) < 130
    assert picks[:20] == [
        choices(on_partition(diamond, [0, 0, 0, 1], seed=seed).table)[2][0] for seed in range(20)
    ]


def test_a_skill_starts_only_where_its_target_can_be_reached():
    trap = domain_of([(0, 0, 1), (0, 1, 2), (1, 0, 1), (2, 0, 2)], goals=[2])
    assert choices(on_partition(trap, [0, 0, 1]).table)[2] == {0: 1}


@pytest.mark.parametrize(("risk", "action"), [(0.0001, 0), (0.01, 1)])
def test_with_chance_a_risky_short_cut_is_weighed_exactly(risk, action):
    # The short cut is worth 1 − 2·risk; the way round, 1 − 0.001.
    rows = [(0, 0, 2, 1 - risk), (0, 0, 3, risk), (0, 1, 1, 1), (1, 0, 2, 1), (2, 0, 2, 1), (3, 0, 3, 1)]
    assert choices(on_partition(domain_of(rows, goals=[2]), [0, 0, 1, 2]).table)[2][0] == action


def test_routes_count_a_move_by_its_chance_and_ignore_where_else_it_leads():
    # The short cut counts 1/0.6 steps against 2, though it fails two times in five.
    rows = [(0, 0, 2, 0.6), (0, 0, 3, 0.4), (0, 1, 1, 1), (1, 0, 2, 1), (2, 0, 2, 1), (3, 0, 3, 1)]
    built = on_partition(domain_of(rows, goals=[2]), [0, 0, 1, 2], name="routes")
    assert choices(built.table)[2][0] == 0 and built.levels[0].success == pytest.approx((0.6 + 1 + 0.4) / 3)


def test_planning_ends_when_progress_is_very_unlikely():
    rows = [(0, 0, 1, 1), (1, 0, 0, 1 - 1e-9), (1, 0, 2, 1e-9), (2, 0, 2, 1)]
    (facts,) = on_partition(domain_of(rows, goals=[2]), [0, 0, 1]).levels
    assert facts.duration == pytest.approx(2e9, rel=1e-5)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("how", ["planned", "macro_q", "routes"])
def test_with_chance_skills_end_and_their_figures_match_simulation(seed, how):
    domain = random_domain(seed) if seed else domains.four_rooms(7, 7, slip=0.3)
    hierarchy, (table, levels, _) = with_skills(domain, seed, name=how, budget=30)
    chosen, rng = choices(table), np.random.default_rng(0)
    assert levels
    for facts in levels:
        pairs = [(k, s) for k in np.flatnonzero(table.level == facts.level) for s in chosen[k]]
        pairs *= 1 + 600 // len(pairs)
        ends, steps, over = np.array([run_skill(domain.dynamics, chosen, *pair, rng) for pair in pairs]).T
        labels, targets = hierarchy.labels[facts.level - 1], table.target[[k for k, _ in pairs]]
        has_floor = np.bincount(labels, np.diff(domain.dynamics.first_move))[targets] > 0
        arrived = (labels[ends] == targets) & ~(over.astype(bool) & has_floor)
        for sample, exact in ((steps, facts.duration), (arrived, facts.success)):
            assert sample.mean() == pytest.approx(exact, abs=0.01 + 4 * sample.std() / len(pairs) ** 0.5)


@pytest.mark.parametrize(
    ("settings", "levels", "called"),
    [
        ({}, {1, 2, 3}, {0, 1, 2}),
        ({"structure": "flat"}, {1, 2, 3}, {0}),
        ({"level": 2}, {2}, {0}),
        ({"level": 5}, {3}, {0}),
        ({"depth": 2}, {1, 2}, {0, 1}),
    ],
)
def test_structures(settings, levels, called):
    table = on_partition(corridor(16), *(np.arange(16) >> k for k in (1, 2, 3)), **settings).table
    assert set(table.level) - {0} == levels
    assert set(table.level[table.skill[table.call[table.call >= 0]]]) == called


def test_a_table_that_cannot_fit_is_refused_before_it_is_built():
    comb = [(s, 0, s + 1) for s in range(99_999)] + [(s, 1, 100_000 + s) for s in range(100_000)]
    with pytest.raises(InputError, match="100,000 states has a skill for each of 100,000 neighbours"):
        on_partition(domain_of(comb, goals=[5]), np.maximum(np.arange(200_000) - 99_999, 0), exact=True)


@pytest.mark.parametrize("slip", [0, 0.2])
def test_working_in_batches_changes_nothing(slip, monkeypatch):
    domain = domains.four_rooms(slip=slip)
    whole = with_skills(domain)[1]
    for name in (
        "effects.BATCH",
        "targets.CACHED_ITEMS",
        "routes.PAIRS_AT_ONCE",
        "effects.SOLVED_LINKS",
        "improving.LINKS_AT_ONCE",
    ):
        monkeypatch.setattr(f"skillexp.skills.{name}", 50)
    batched = with_skills(domain)[1]
    assert choices(batched.table) == choices(whole.table)
    np.testing.assert_allclose(batched.levels, whole.levels)


@pytest.mark.parametrize("how", ["planned", "macro_q"])
@pytest.mark.parametrize("seed", range(3))
def test_no_skill_falls_into_a_hole_to_enter_a_cluster_that_has_floor(how, seed):
    domain = domains.gymnasium("FrozenLake-v1", {"map_name": "8x8", "is_slippery": False})
    hierarchy, (table, levels, _) = with_skills(domain, seed, name=how)
    chosen, has_floor = choices(table), np.diff(domain.dynamics.first_move) > 0
    for skill in skills_of(table):
        target = hierarchy.labels[table.level[skill] - 1] == table.target[skill]
        for state in chosen[skill]:
            end, _, over = run_skill(domain.dynamics, chosen, skill, state)
            assert target[end]
            assert over != has_floor[target].any()
    assert [facts.success for facts in levels] == [1] * len(levels)


def test_a_fall_inside_the_target_is_no_success():
    rows = [(0, 0, 1, 0.75), (0, 0, 2, 0.25), (1, 0, 2, 1)]
    (facts,) = on_partition(domain_of(rows, goals=[1]), [0, 1, 1]).levels
    assert facts.success == pytest.approx(0.75)


@pytest.mark.parametrize("method", ["louvain", "graphwave"])
def test_macro_q_converges_under_slips(method):
    domain = domains.four_rooms(slip=0.1)
    learned, planned = (
        run(domain, method, skills=Skills(how), trials=5, training=Training(1))
        for how in ("macro_q", "planned")
    )
    assert not learned.unconverged_skills.any()
    assert learned.levels[1].success == pytest.approx(planned.levels[1].success, abs=0.01)
