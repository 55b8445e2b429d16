"""What keeps discovery near linear, against the exact result."""

import os
import signal
import time
from itertools import pairwise
from threading import Timer

import networkx as nx
import numpy as np
import pytest

from skillexp import InputError, Louvain, domains
from skillexp.discovery import label_propagation, leiden, louvain
from skillexp.discovery.graph_tools.long_calls import interruptibly
from skillexp.discovery.graph_tools.partitions import modularity_of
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


def test_a_graph_with_a_hub_goes_to_scikit_network_sooner():
    graph = graph_of(nx.windmill_graph(300, 10))
    default, chosen = (louvain(graph, rng(0), Louvain(0.5, 0, name)) for name in ("auto", "scikit_network"))
    assert np.array_equal(default.labels, chosen.labels)
    assert not np.array_equal(default.labels, louvain(graph, rng(0), Louvain(0.5, 0, "igraph")).labels)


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
