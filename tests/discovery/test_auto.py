import networkx as nx
import numpy as np
import pytest

from skillexp import Agent, InputError, Skills, Subgoals, compare, domains, run
from skillexp.discovery import auto
from skillexp.skills.build import build_skills
from tests.random_domains import choices, corridor, run_skill


def found_on(domain, **settings):
    return auto(domain.graph, np.random.default_rng(0), **settings)


def test_level_two_takes_shortest_paths_by_calling_level_one():
    domain = domains.four_rooms()
    table = build_skills(domain, found_on(domain, near=10), Skills(), np.random.default_rng(0)).table
    chosen, distance = choices(table), dict(nx.all_pairs_shortest_path_length(domain.graph.to_networkx()))
    assert sorted(table.target[table.level == 2]) == list(range(domain.states))
    for skill in np.flatnonzero(table.level == 2):
        target = table.target[skill]
        assert set(table.level[list(chosen[skill].values())]) == {1}
        ends = {state: run_skill(domain.dynamics, chosen, skill, state)[:2] for state in chosen[skill]}
        assert ends == {state: (target, steps) for state, steps in distance[target].items() if steps}


def test_the_table_grows_by_one_ring_for_sixteen_times_the_states():
    sizes = [found_on(corridor(states), width=256).reach.sum() / states for states in (256, 4096, 65536)]
    assert sizes == [48 + 256, 48 + 512, 48 + 768]


def test_the_default_width_narrows_with_size():
    first_rings = [found_on(corridor(states)).reach[states] for states in (2500, 10_000, 40_000, 90_000)]
    assert first_rings == [256, 128, 64, 64]


@pytest.mark.parametrize(
    ("slip", "settings", "skills_by_level"),
    [
        (0, {}, [104, 104]),
        (0, {"near": 0}, [104]),
        (0, {"rings": 0}, [104]),
        (0, {"nested": False}, [208]),
        (0, {"width": 26}, [104, 104 + 26]),
        (0.1, {}, [104 + 104 + 52]),
    ],
)
def test_its_parts_can_be_left_out(slip, settings, skills_by_level):
    assert (
        np.bincount(found_on(domains.four_rooms(slip=slip), **settings).level)[1:].tolist() == skills_by_level
    )


def test_it_has_less_regret_than_the_papers_methods_in_two_rooms():
    methods = ["auto", "louvain", "graphwave"]
    results = compare(domains.two_rooms(), methods, task="random", agent=Agent(n_step=True), trials=60)
    assert results["auto"].regret < 0.75 * min(results["louvain"].regret, results["graphwave"].regret)


@pytest.mark.parametrize(
    "settings",
    [{"level": [1, 3]}, {"level": [2, 2]}, {"level": [1, 2, 2]}, {"level": [1, 2], "starts": [[0], [0]]}],
)
def test_levels_of_subgoals_are_checked(settings):
    with pytest.raises(InputError, match=r"Subgoals\.level"):
        run(corridor(5), lambda graph, rng: Subgoals([2, 4], **settings), trials=1)
