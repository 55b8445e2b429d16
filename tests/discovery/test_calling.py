"""Nothing that a method computes or changes reaches another trial or run."""

import contextlib

import igraph
import numpy as np
import pytest
from scipy.sparse import csgraph
from sklearn.cluster import AgglomerativeClustering

from skillexp import Training, discovery, domains, run
from skillexp.discovery import Rewards, Subgoals, louvain
from skillexp.discovery.calling import discoverer
from skillexp.discovery.hierarchy_file import write_hierarchy
from skillexp.discovery.modularity import methods
from skillexp.errors import InputError
from tests.discovery.helpers import rng


def usual(name="louvain"):
    return getattr(discovery, name)(domains.four_rooms().graph, rng()).labels


def test_shared_values_serve_the_trials_of_one_run_only():
    domain, computed = domains.hanoi(2), []
    for subgoal in (1, 2, 3):

        def method(graph, rng, subgoal=subgoal):
            return Subgoals([graph.shared("subgoal", lambda: computed.append(subgoal) or subgoal)])

        run(domain, method, trials=3, training=Training(1, 1))
    assert computed == [1, 2, 3]


@pytest.mark.parametrize("key", ["edges", "components", "louvain", "igraph"])
def test_a_users_key_never_meets_a_built_ins(key):
    def method(graph, rng):
        assert graph.shared(key, lambda: "mine") == "mine"
        return louvain(graph, rng)

    graph = domains.four_rooms().graph
    for each in (method, louvain, method):
        np.testing.assert_array_equal(discoverer(each, graph)(rng()).labels, usual())


def test_built_in_stages_are_shared_between_runs(monkeypatch):
    calls, real = [], methods._louvain
    monkeypatch.setattr(methods, "_louvain", lambda *arguments: calls.append(1) or real(*arguments))
    graph = domains.hanoi().graph
    for method in (louvain, discovery.random, lambda graph, rng: louvain(graph, rng)):
        discoverer(method, graph)(rng())
    assert len(calls) == 1


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize(
    ("write", "name"),
    [
        (lambda graph: graph.adjacency.setdiag(1), "adjacency"),
        (lambda graph: graph.adjacency.data.fill(2), "adjacency"),
        (lambda graph: graph.adjacency.__setitem__((0, 90), 1), "adjacency"),
        (lambda graph: graph.adjacency.resize(200, 200), "adjacency"),
        (lambda graph: graph.dynamics.next_state.fill(0), "dynamics.next_state"),
    ],
)
def test_a_write_is_refused_and_reaches_no_other_run(write, name):
    def method(graph, rng):
        write(graph)
        with contextlib.suppress(ValueError, IndexError):
            discovery.graphwave(graph, rng)  # This fills the stages that runs share.

    domain = domains.four_rooms()
    with pytest.raises(InputError, match=rf"changed graph.{name}, .* graph.{name}.copy\(\)"):
        discoverer(method, domain.graph)(rng())
    assert domain.checksum == domains.four_rooms().checksum
    for each in ("louvain", "graphwave"):
        found = discoverer(getattr(discovery, each), domain.graph)(rng())
        np.testing.assert_array_equal(found.labels, usual(each))


@pytest.mark.parametrize("name", ["louvain", "edge_betweenness", "node_betweenness", "covering", "file"])
def test_what_a_built_in_returns_is_the_callers_own(name, tmp_path):
    graph, path = domains.hanoi(3).graph, tmp_path / "hierarchy.csv"
    write_hierarchy(path, louvain(graph, rng()), graph.names)

    def array():
        found = getattr(discovery, name)(graph, rng(), *([path] if name == "file" else []))
        return found.states if isinstance(found, Subgoals) else found.labels

    expected = array().copy()
    array().fill(-1)
    np.testing.assert_array_equal(array(), expected)


def test_a_reward_function_cannot_change_the_domain():
    def rise(states, next_states):
        next_states -= states
        return next_states

    domain = domains.hanoi(2)
    run(domain, lambda graph, rng: Rewards([rise]), trials=1, training=Training(1, 1))
    np.testing.assert_equal(domain.dynamics, domains.hanoi(2).dynamics)


def test_libraries_can_read_what_a_method_is_given():
    def method(graph, rng):
        csgraph.laplacian(graph.adjacency, normed=True)
        csgraph.minimum_spanning_tree(graph.adjacency)
        csgraph.reverse_cuthill_mckee(graph.adjacency)
        graph.adjacency.sum_duplicates()
        assert igraph.Graph.from_networkx(graph.to_networkx()).ecount() == graph.adjacency.nnz // 2
        model = AgglomerativeClustering(4, connectivity=graph.adjacency)
        return model.fit_predict(csgraph.shortest_path(graph.adjacency))

    assert discoverer(method, domains.four_rooms().graph)(rng()).cluster_counts == [4]
