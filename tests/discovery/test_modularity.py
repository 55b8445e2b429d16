from collections import Counter

import community
import networkx as nx
import numpy as np
import pytest

from skillexp import domains
from skillexp.discovery import graphwave, label_propagation, leiden, louvain
from skillexp.discovery.graph_tools.partitions import modularity_of, useful_levels
from skillexp.discovery.modularity.python_louvain import louvain_levels, shared_network
from skillexp.errors import InputError
from skillexp.settings import Louvain
from tests.discovery.helpers import clusters, graph_of, random_graph, rng

ENGINES = ["python_louvain", "igraph"]


def counts(domain, engine):
    graph = domain().graph
    return [tuple(louvain(graph, rng(seed), Louvain(engine=engine)).cluster_counts) for seed in range(40)]


@pytest.mark.parametrize("engine", ENGINES)
def test_hanoi_has_9_and_3_clusters(engine):
    assert counts(domains.hanoi, engine).count((9, 3)) >= (40 if engine == "python_louvain" else 36)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("domain", "typical"), [(domains.four_rooms, (16, 4, 3)), (domains.two_rooms, (30, 7, 2))]
)
def test_typical_cluster_counts(domain, typical, engine):
    found = counts(domain, engine)
    assert Counter(map(len, found)).most_common(1)[0][0] == 3
    np.testing.assert_allclose(
        np.median([c for c in found if len(c) == 3], axis=0), typical, rtol=0.1, atol=0.6
    )


@pytest.mark.parametrize(("side", "engine"), [(19, "python_louvain"), (51, "igraph")])
def test_the_default_engine_goes_by_size(side, engine):
    graph = domains.empty_room(side, side).graph
    assert np.array_equal(
        louvain(graph, rng(0)).labels, louvain(graph, rng(0), Louvain(engine=engine)).labels
    )


def test_python_louvain_alone_stops_after_one_level():
    """Why its moving phase is called directly. Should this fail, its public functions may do."""
    network = domains.hanoi().graph.to_networkx()
    assert len(community.generate_dendrogram(network, resolution=0.05, random_state=0)) == 1


@pytest.mark.parametrize("resolution", [0.05, 1.0])
@pytest.mark.parametrize("seed", range(6))
def test_no_move_to_an_adjacent_cluster_raises_modularity(seed, resolution):
    graph = random_graph(seed)
    network, below = graph.to_networkx(), np.arange(graph.states)

    def quality(labels):
        return nx.community.modularity(network, clusters(labels), resolution=resolution)

    levels = list(louvain_levels(shared_network(graph), resolution, seed))
    for level in [*levels, levels[-1]]:
        best = quality(level)
        assert modularity_of(graph, level, resolution) == pytest.approx(best)
        for node, cluster in {
            (below[a], level[b]) for a, b in network.to_directed().edges if level[a] != level[b]
        }:
            assert quality(np.where(below == node, cluster, level)) <= best + 1e-12
        below = level


@pytest.mark.parametrize("engine", ENGINES)
def test_skip_levels_drops_the_finest_but_never_the_last(engine):
    graph = domains.hanoi().graph
    found = [louvain(graph, rng(), Louvain(0.05, skip, engine)).cluster_counts for skip in range(4)]
    assert found == [[27, 9, 3], [9, 3], [3], [3]]


def test_disconnected_clusters_are_split_and_levels_without_skills_dropped():
    graph = graph_of(nx.disjoint_union(nx.path_graph(4), nx.path_graph(2)))
    levels = np.array([[0, 1, 1, 0, 2, 2], [0, 1, 1, 0, 0, 0], [0, 0, 0, 0, 0, 0]])
    assert useful_levels(graph, levels).labels.tolist() == [[0, 1, 1, 2, 3, 3]]


@pytest.mark.parametrize("method", [louvain, graphwave])
def test_a_graph_too_large_for_python_louvain_names_the_other(method):
    with pytest.raises(InputError, match=r"59,049 states.*louvain.engine=auto"):
        method(domains.hanoi(10).graph, rng(), louvain=Louvain(engine="python_louvain"))


def test_ten_thousand_states_need_no_setting():
    assert len(graphwave(domains.office(floors=8).graph, rng()).labels) >= 4


def test_leiden_finds_hanois_triangles_and_a_top_as_good_as_louvains():
    assert leiden(domains.hanoi().graph, rng(), Louvain(skip_levels=0)).cluster_counts == [27, 9, 3]
    graph = domains.office().graph
    ours, theirs = (
        np.mean(
            [modularity_of(graph, method(graph, rng(seed), Louvain(1.0)).labels[-1]) for seed in range(5)]
        )
        for method in (leiden, louvain)
    )
    assert ours >= theirs


@pytest.mark.parametrize("seed", range(5))
def test_label_propagation_ends_where_no_merge_raises_modularity(seed):
    graph = domains.four_rooms().graph
    (level,) = label_propagation(graph, rng(seed)).labels
    network = graph.to_networkx()
    best = nx.community.modularity(network, clusters(level))
    assert best > 0.6
    for a, b in {(level[a], level[b]) for a, b in network.edges}:
        assert nx.community.modularity(network, clusters(np.where(level == a, b, level))) <= best + 1e-12
