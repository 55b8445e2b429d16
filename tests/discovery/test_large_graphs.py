"""What keeps discovery near linear, against the exact result."""

import os
import signal
import time
from itertools import pairwise
from threading import Timer

import networkx as nx
import numpy as np
import pytest

from skillexp import InputError, Louvain, Wavelet, domains
from skillexp.discovery import label_propagation, leiden, louvain
from skillexp.discovery.graph_tools.long_calls import interruptibly
from skillexp.discovery.graph_tools.partitions import modularity_of
from skillexp.discovery.graphwave import wavelets
from tests.discovery.helpers import graph_of, rng


def best_modularity(graph, hierarchy):
    return max(modularity_of(graph, labels, 0.05) for labels in hierarchy.labels)


def test_scikit_network_finds_hierarchies_like_igraphs():
    graph = domains.office().graph
    ours, theirs = (louvain(graph, rng(0), Louvain(engine=name)) for name in ("scikit_network", "igraph"))
    assert ours.cluster_counts[:2] == pytest.approx(theirs.cluster_counts[:2], rel=0.15)
    assert best_modularity(graph, ours) == pytest.approx(best_modularity(graph, theirs), abs=0.005)
    again, other = (louvain(domains.office().graph, rng(n), Louvain(engine="scikit_network")) for n in (0, 1))
    assert np.array_equal(again.labels, ours.labels) and not np.array_equal(other.labels[0], ours.labels[0])


@pytest.mark.parametrize("method", [louvain, leiden])
def test_a_large_graphs_levels_nest(method):
    graph = domains.rooms(16, 16).graph
    labels = method(graph, rng(0)).labels
    assert graph.states > 12_000 and len(labels) >= 4
    for fine, coarse in pairwise(labels):
        assert len(np.unique(np.c_[fine, coarse], axis=0)) == fine.max() + 1


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
def test_wavelets_on_a_random_graph_are_cut_short_within_the_tolerance(laplacian, monkeypatch):
    monkeypatch.setattr(wavelets, "SAVING", 2)
    adjacency = graph_of(nx.gnm_random_graph(900, 2700, seed=0)).adjacency
    exact, cut = (
        wavelets.wavelet_sums(adjacency, Wavelet(laplacian=laplacian, tolerance=t)) for t in (0, 0.02)
    )
    error = np.sqrt(np.mean(np.sum((cut - exact) ** 2, axis=1))) / np.linalg.norm(np.ptp(exact, axis=0))
    assert 1e-9 < error < 0.02


def test_wavelets_whose_heat_really_spreads_far_stay_exact(monkeypatch):
    monkeypatch.setattr(wavelets, "SAVING", 4)
    adjacency = domains.empty_room(30, 30).graph.adjacency
    assert np.array_equal(*(wavelets.wavelet_sums(adjacency, Wavelet(40, tolerance=t)) for t in (0, 0.02)))


def test_ctrl_c_ends_a_long_call():
    Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            interruptibly("waiting", lambda: time.sleep(600), is_long=True)
    finally:
        signal.signal(signal.SIGINT, previous)


def test_a_long_call_gives_its_result_or_a_short_error():
    assert interruptibly("asking", os.getppid, is_long=True) == os.getpid()
    with pytest.raises(InputError, match="The process for dying died"):
        interruptibly("dying", lambda: os._exit(1), is_long=True)


def test_fast_label_propagation_finds_as_modular_a_level(monkeypatch):
    graph = domains.rooms(8, 8).graph
    (usual,) = label_propagation(graph, rng(0)).labels
    monkeypatch.setattr("skillexp.discovery.baselines.propagation.LARGE_STATES", 0)
    (fast,), (again,) = (label_propagation(graph, rng(0)).labels for _ in range(2))
    assert np.array_equal(fast, again)
    assert modularity_of(graph, fast, 1) == pytest.approx(modularity_of(graph, usual, 1), abs=0.01)
