"""Evans and Şimşek's *update*: old states stay in their clusters, and new ones are placed by modularity."""

import numpy as np
from scipy import sparse

from skillexp.compiled import hot
from skillexp.discovery.graph_tools.partitions import count_clusters, useful_levels
from skillexp.discovery.kinds import Hierarchy
from skillexp.mdp.graph import StateGraph


def updated_hierarchy(
    graph: StateGraph, old_labels: np.ndarray, resolution: float, rng: np.random.Generator
) -> Hierarchy:
    """`old_labels` is [levels, states], with −1 for the new states.

    At each level, what is new starts as clusters of its own, and moves greedily. Above the old top level
    everything may move, so levels are added while that raises modularity. A cluster that a lost edge has
    torn apart is split.
    """
    levels: list[np.ndarray] = []
    node, network = np.arange(graph.states), graph.adjacency
    while True:
        nodes, depth = network.shape[0], len(levels)
        old = np.full(nodes, -1)
        if depth < len(old_labels):
            np.maximum.at(old, node, old_labels[depth])
        cluster = np.where(old >= 0, old, old.max() + 1 + np.arange(nodes))
        degree, order = network.sum(axis=1), rng.permutation(np.flatnonzero(old < 0))
        volume = np.bincount(cluster, degree)
        arrays = network.indptr, network.indices, network.data, degree, volume, np.zeros(len(volume))
        _move_nodes(*arrays, cluster, order, resolution / max(degree.sum(), 1))
        cluster = np.unique(cluster, return_inverse=True)[1]
        if depth >= len(old_labels) and count_clusters(cluster) == nodes:
            return useful_levels(graph, levels)
        node = cluster[node]
        levels.append(node)
        members = sparse.csr_array((np.ones(nodes), (np.arange(nodes), cluster)))
        network = sparse.csr_array(members.T @ network @ members)


@hot
def _move_nodes(
    first: np.ndarray,
    neighbour: np.ndarray,
    weight: np.ndarray,
    degree: np.ndarray,
    volume: np.ndarray,
    pull: np.ndarray,
    cluster: np.ndarray,
    movable: np.ndarray,
    null_weight: float,
) -> None:
    """Louvain's moving phase for some nodes alone, which neither python-louvain nor igraph offers.

    `volume` is each cluster's total degree, and `pull` is room for a node's weight into each cluster.
    """
    moved = True
    while moved:
        moved = False
        for node in movable:
            best = own = cluster[node]
            volume[own] -= degree[node]
            for edge in range(first[node], first[node + 1]):
                pull[cluster[neighbour[edge]]] += weight[edge] * (neighbour[edge] != node)
            most = pull[own] - null_weight * degree[node] * volume[own]
            for edge in range(first[node], first[node + 1]):
                other = cluster[neighbour[edge]]
                gain = pull[other] - null_weight * degree[node] * volume[other]
                if gain > most + 1e-9:
                    best, most = other, gain
            for edge in range(first[node], first[node + 1]):
                pull[cluster[neighbour[edge]]] = 0.0
            volume[best] += degree[node]
            cluster[node], moved = best, moved or best != own
