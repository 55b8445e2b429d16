from importlib import import_module

import networkx as nx
import numpy as np
import pytest

from skillexp import domains
from skillexp.discovery import graphwave, louvain, random
from skillexp.discovery.modularity import methods
from skillexp.errors import InputError
from skillexp.settings import Clustering, Louvain, Wavelet
from tests.discovery.helpers import assert_nested_and_connected, graph_of, random_graph, rng


@pytest.mark.parametrize("scale", [0.25, 0.5, 1])
@pytest.mark.parametrize("seed", range(3))
def test_figure_2(scale, seed):
    domain = domains.two_rooms()
    top = graphwave(domain.graph, rng(seed), Wavelet(scale), Clustering([28, 11, 3])).labels[-1]
    label = dict(zip(domain.state_names, top, strict=True))
    left, right, walls = label["r6c5"], label["r6c15"], label["r6c10"]
    sizes = np.bincount(top)[[left, right, walls]].tolist()
    assert (sizes[0], sum(sizes)) == (sizes[1], 199)
    assert scale != 0.5 or sizes == [59, 59, 81]
    assert {label[f"r{row}c{column}"] for row in (1, 11) for column in range(1, 20) if column != 10} == {
        walls
    }


@pytest.mark.parametrize("method", [graphwave, random])
def test_the_default_cut_has_the_counts_of_the_same_trials_louvain(method):
    counts = [method(domains.four_rooms().graph, rng(seed)).cluster_counts for seed in range(6)]
    assert counts == [louvain(domains.four_rooms().graph, rng(seed)).cluster_counts for seed in range(6)]
    assert len(set(map(tuple, counts))) > 1


def test_trials_share_the_embedding_and_methods_share_louvain(monkeypatch):
    calls = []
    embedding = import_module("skillexp.discovery.graphwave.method")
    for module, name in ((embedding, "wavelet_sums"), (methods, "_louvain")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, real=real, name=name: calls.append(name) or real(*a))
    graph = domains.hanoi().graph
    for method in (graphwave, louvain, random):
        for seed in range(3):
            method(graph, rng(seed))
    assert sorted(calls) == ["_louvain"] * 3 + ["wavelet_sums"]


def test_the_geometric_cut_needs_no_louvain(monkeypatch):
    monkeypatch.setattr(methods, "_louvain", None)
    found = graphwave(domains.nine_rooms().graph, rng(), clustering=Clustering("geometric"))
    assert found.cluster_counts == [57, 14, 4]


@pytest.mark.parametrize("levels", [[10, 3], [5, 2]])
def test_counts_that_the_graph_cannot_have_are_refused(levels):
    graph = graph_of(nx.disjoint_union_all([nx.path_graph(3)] * 3))
    with pytest.raises(InputError, match=r"clustering.levels must lie from 3, .* to 9,"):
        graphwave(graph, rng(), clustering=Clustering(levels))


@pytest.mark.parametrize("seed", range(24))
def test_every_setting_gives_nested_connected_clusters(seed):
    graph = random_graph(seed)
    wavelet = Wavelet([0.5, "auto", [0.2, 2]][seed // 8], ["combinatorial", "normalized"][seed // 2 % 2])
    clustering = Clustering(["louvain", "geometric"][seed % 2], ["average", "ward", "edge_average"][seed % 3])
    assert_nested_and_connected(graphwave(graph, rng(seed), wavelet, clustering, Louvain(1, 0)), graph)
