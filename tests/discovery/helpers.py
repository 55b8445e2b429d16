"""Graphs for the tests, and the definitions worked out the slow way."""

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.linalg import expm

from skillexp.mdp.build import Outcomes, build_domain


def rng(seed=0):
    return np.random.default_rng(seed)


def graph_of(network):
    """The state graph of a walk on a NetworkX graph, in which every node is a start and can also wait."""
    network = nx.convert_node_labels_to_integers(network)
    moves = [(s, a, t) for s in network for a, t in enumerate([s, *network[s]])]
    outcomes, states = Outcomes(*np.array(moves).T), len(network)
    names, actions = [f"s{s}" for s in network], [str(a) for a in range(states + 1)]
    return build_domain(outcomes, names, actions, np.arange(states)).graph


def random_graph(seed):
    """Sparse, so that many are disconnected or have isolated nodes."""
    nodes = int(rng(seed).integers(2, 60))
    return graph_of(nx.gnm_random_graph(nodes, int(nodes * rng(seed).uniform(0.5, 2.5)), seed=seed))


def clusters(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels.tolist())}


def assert_nested_and_connected(hierarchy, graph):
    network = graph.to_networkx()
    levels = [clusters(level) for level in hierarchy.labels]
    assert [len(level) for level in levels] == hierarchy.cluster_counts
    for index, level in enumerate(levels):
        assert all(nx.is_connected(network.subgraph(cluster)) for cluster in level)
        for finer in levels[index - 1] if index else ():
            assert any(finer <= cluster for cluster in level)


def dense_embedding(network, scales=(0.5,), laplacian="combinatorial", samples=25, t_max=100):
    """The paper's equations 2 to 4."""
    matrix = nx.normalized_laplacian_matrix if laplacian == "normalized" else nx.laplacian_matrix
    blocks = []
    for scale in scales:
        wavelets = expm(-scale * sparse.csr_array(matrix(network), dtype=float).toarray())
        for t in np.linspace(0, t_max, samples):
            blocks += [np.cos(t * wavelets).mean(axis=0), np.sin(t * wavelets).mean(axis=0)]
    return np.stack(blocks, axis=1)
