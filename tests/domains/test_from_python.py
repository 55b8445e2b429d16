import itertools

import networkx as nx
import numpy as np
import pytest

from skillexp import Training, run
from skillexp.domains import from_networkx, from_successors, successors
from skillexp.errors import InputError
from skillexp.mdp import build
from tests.domains.helpers import named, shortest_path, transitions


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph])
def test_a_graph_keeps_its_nodes_and_edges(kind):
    graph = kind(nx.les_miserables_graph())
    domain = from_networkx(graph, "Napoleon", ["Jondrette", "Child1"])
    assert domain.state_names == tuple(graph)
    assert (domain.graph.adjacency != nx.to_scipy_sparse_array(graph, weight=None)).nnz == 0
    assert shortest_path(domain) == nx.shortest_path_length(graph, "Napoleon", "Child1")


def test_a_directed_graph_has_one_way_moves_and_endings():
    graph = nx.DiGraph([((0, 0), "pit"), ((0, 0), 1), (1, 2), (2, (0, 0)), ("unseen", 1)])
    assert transitions(from_networkx(graph, (0, 0), 2)) == {
        ("(0, 0)", "edge 0"): {("pit", -0.001, True): 1},
        ("(0, 0)", "edge 1"): {("1", -0.001, False): 1},
        ("1", "edge 0"): {("2", 0.999, True): 1},
        ("2", "edge 0"): {("(0, 0)", -0.001, False): 1},
    }


def test_parallel_edges_are_a_move_each():
    graph = nx.MultiGraph([(0, 1, {"km": 2}), (0, 1, {"km": 5}), (1, 2, {"km": 1})])
    moves = transitions(from_networkx(graph, 0, 2, cost="km"))
    assert [moves["0", f"edge {edge}"] for edge in (0, 1)] == [{("1", -2, False): 1}, {("1", -5, False): 1}]
    assert len(transitions(from_networkx(graph, 0, 2))) == 6


@pytest.mark.parametrize("seed", range(8))
def test_the_optimum_with_costs_is_the_cheapest_route(seed):
    """Cheap edges to pace and, in the directed graphs, dead ends must not lure the agent."""
    rng = np.random.default_rng(seed)
    graph = nx.gnm_random_graph(20, 40, seed=seed, directed=seed % 2)
    nx.set_edge_attributes(graph, {edge: 10 ** rng.uniform(0, 3) for edge in graph.edges}, "km")
    graph.add_edges_from([(0, "siding"), (0, 0)], km=1)
    graph.add_edge(0, 19, km=5000)
    result = run(from_networkx(graph, 0, 19, cost="km"), "primitive", trials=1, training=Training(1, 1))
    assert result.optimal_return.flat[0] == pytest.approx(1 - nx.dijkstra_path_length(graph, 0, 19, "km"))


@pytest.mark.parametrize("attributes", [{}, {"km": 0}, {"km": "far"}, {"km": np.nan}])
def test_a_bad_cost_is_refused(attributes):
    with pytest.raises(InputError, match=r"edge \(0, 1\) has km=.* above 0"):
        from_networkx(nx.Graph([(0, 1, attributes)]), 0, 1, cost="km")


def test_positions_of_nodes_become_the_layout():
    graph = nx.path_graph(2)
    assert from_networkx(graph, 0, 1).layout is None
    nx.set_node_attributes(graph, {0: (1, 2), 1: (3, 4)}, "pos")
    assert from_networkx(graph, 0, 1).layout.positions.tolist() == [[-2, 1], [-4, 3]]


@pytest.mark.parametrize(
    ("graph", "start", "goal", "message"),
    [
        (nx.path_graph(3), 5, 2, "start 5 is not a node"),
        (nx.path_graph(3), 0, [], "goal .* is not a node"),
        (nx.path_graph(3), 0, 0, "also a goal"),
        (nx.Graph([(0, 1), (2, 3)]), 0, 3, "goal 3 cannot be reached"),
        (nx.Graph([(1, "1")]), 1, "1", "both named '1'"),
        (nx.empty_graph(2), 0, 1, "has no actions"),
    ],
)
def test_a_bad_graph_is_refused(graph, start, goal, message):
    with pytest.raises(InputError, match=message):
        from_networkx(graph, start, goal)


def test_successors_may_be_named_random_and_paid():
    moves = {"a": {"try": {"b": 0.25, "a": 0.75, "never": 0}, "quit": "c"}, "b": {"on": "c"}}
    domain = from_successors("a", moves.get, reward=lambda state, action, after: len(action), name=str.upper)
    assert transitions(domain) == {
        ("A", "try"): {("B", 3, False): 0.25, ("A", 3, False): 0.75},
        ("A", "quit"): {("C", 4, True): 1},
        ("B", "on"): {("C", 2, True): 1},
    }


@pytest.mark.parametrize("goal", [[3, 4], {4, 3}, lambda state: state > 2])
def test_successors_may_be_listed_and_goals_do_not_stop_the_search(goal):
    domain = from_successors([0, 1], lambda state: (n for n in (state - 1, state + 1) if 0 <= n < 5), goal)
    assert named(domain, domain.task.starts) == ["0", "1"]
    assert named(domain, domain.task.goals) == ["3", "4"]


@pytest.mark.parametrize(
    ("function", "goal", "message"),
    [
        (lambda state: [state + 1], 5, "more than .* states"),
        (lambda state: itertools.repeat(0), 5, "more than .* successors"),
        (lambda state: [0], 5, "goal 5 cannot be reached"),
        (lambda state: [0], lambda state: False, "No goal can be reached"),
        (lambda state: [0], None, "no task"),
        (lambda state: [[1]], 1, "not hashable"),
        (lambda state: 1, 1, "Return a dict or a list"),
        (lambda state: {"go": {0: 0.5, 1: 0.4}}, 1, "sum to 0.9"),
        (lambda state: {"go": {1: 0}}, 1, "sum to 0"),
    ],
)
def test_a_bad_successor_function_is_refused(monkeypatch, function, goal, message):
    for module in (build, successors):
        monkeypatch.setattr(module, "MAX_STATES", 1000)
    with pytest.raises(InputError, match=message):
        from_successors(0, function, goal)
