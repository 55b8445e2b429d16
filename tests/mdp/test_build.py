import networkx as nx
import numpy as np
import pytest

from skillexp.errors import InputError
from skillexp.mdp.distances import Distances
from tests.random_domains import corridor, domain_of, random_domain


def test_only_what_the_starts_reach_is_kept_and_goals_do_not_stop_the_search():
    domain = domain_of([(0, 0, 1), (1, 0, 3), (3, 0, 0), (2, 0, 0)], goals=[1])
    assert domain.state_names == ("s0", "s1", "s3")
    assert sorted(domain.graph.to_networkx().edges) == [(0, 1), (0, 2), (1, 2)]


def test_a_state_entered_only_as_the_episode_ends_loses_its_actions():
    domain = domain_of([(0, 0, 1, 1, True), (0, 1, 0, 1, False), (1, 0, 2, 1, False)], goals=[1])
    assert domain.state_names == ("s0", "s1")
    assert domain.dynamics.first_move.tolist() == [0, 2, 2]


def test_entering_a_dead_end_ends_the_episode():
    assert domain_of([(0, 0, 1), (0, 1, 2), (1, 0, 0)], goals=[1]).dynamics.ends.tolist() == [
        False,
        True,
        False,
    ]


def test_the_state_graph_is_simple():
    domain = domain_of([(0, 0, 1), (0, 1, 1), (0, 2, 0), (1, 0, 0)], goals=[1])
    assert domain.graph.adjacency.toarray().tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("rows", "starts", "goals", "message"),
    [
        ([(0, 0, 1, 0.5), (0, 0, 0, 0.4)], [0], [1], "action a0 in state s0 sum to 0.9"),
        ([(0, 0, 1, 1), (0, 1, 0, 0)], [0], [1], "action a1 in state s0 sum to 0"),
        ([(0, 0, 1, 1.5), (0, 0, 0, -0.5)], [0], [1], "negative"),
        ([(0, 0, 1), (2, 0, 1)], [0], [2], "goal s2 cannot be reached"),
        ([(0, 0, 1)], [], [1], "no start"),
        ([(0, 0, 1)], [0], [0], "s0 is also a goal"),
        ([(0, 0, 1)], [1], [], "s1 has no actions"),
    ],
)
def test_bad_domains_are_refused(rows, starts, goals, message):
    with pytest.raises(InputError, match=message):
        domain_of(rows, starts, goals)


def test_evaluations_are_long_enough_for_every_part_of_a_domain():
    line = [(s, 0, s + 1) for s in range(2, 300)]
    assert domain_of([(0, 0, 1), *line], starts=[0, 2], goals=[1, 300]).schedule.evaluation_steps >= 298
    assert corridor(5).schedule == (100, 100, "steps", 100)


@pytest.mark.parametrize("seed", range(5))
def test_distances_match_networkx(seed):
    dynamics = random_domain(seed).dynamics
    steps = zip(dynamics.outcome_state().tolist(), dynamics.next_state.tolist(), dynamics.ends, strict=True)
    graph = nx.DiGraph([(state, (ahead,) if ends else ahead) for state, ahead, ends in steps])
    lengths = nx.single_source_shortest_path_length(graph, 0)
    expected = [min(lengths.get(s, np.inf), lengths.get((s,), np.inf)) for s in range(dynamics.states)]
    distances = Distances(dynamics)
    assert distances.from_states(0).tolist() == expected
    assert [distances.to_state(s)[0] for s in range(dynamics.states)] == expected
