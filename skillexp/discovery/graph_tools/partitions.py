"""Partitions of a graph, each held as an array with a label for every state."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from skillexp.discovery.kinds import Hierarchy
from skillexp.mdp.dynamics import edge_matrix, offsets, owners
from skillexp.mdp.graph import StateGraph, edge_list, shared_stage


@shared_stage
def edges(graph: StateGraph) -> tuple[np.ndarray, np.ndarray]:
    """The lower and the higher end of each edge."""
    return edge_list(graph.adjacency)


@shared_stage
def components(graph: StateGraph) -> np.ndarray:
    """The connected component of each state."""
    return connected_components(graph.adjacency, directed=False)[1]


def count_clusters(labels: np.ndarray) -> int:
    """The number of clusters, where they are numbered from 0 without gaps."""
    return int(labels.max()) + 1


def connected_pieces(adjacency: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """The connected pieces of the clusters, numbered in the order of their first states."""
    kept = labels[owners(adjacency.indptr)] == labels[adjacency.indices]
    inside = adjacency.data[kept], adjacency.indices[kept], offsets(kept)[adjacency.indptr]
    return connected_components(sparse.csr_array(inside, shape=adjacency.shape), directed=False)[1]


def components_of(states: int, tail: np.ndarray, head: np.ndarray) -> np.ndarray:
    """The components that these edges make, numbered in the order of their first states."""
    return connected_components(edge_matrix(tail, head, states), directed=False)[1]


def modularity_of(graph: StateGraph, labels: np.ndarray, resolution: float = 1.0) -> float:
    """The share of edges inside clusters, less `resolution` times the share that chance would put there."""
    tail, head = (labels[end] for end in edges(graph))
    if len(tail) == 0:
        return 0.0
    volume = np.bincount(np.concatenate([tail, head])) / (2 * len(tail))
    return float(np.mean(tail == head) - resolution * np.sum(volume**2))


def as_hierarchy(levels: Iterable[np.ndarray], states: int) -> Hierarchy:
    """These levels as a Hierarchy, unchecked."""
    return Hierarchy(np.array(list(levels), np.int32).reshape(-1, states))


def useful_levels(graph: StateGraph, levels: Iterable[np.ndarray]) -> Hierarchy:
    """The levels, with each cluster split into its connected pieces.

    A level that repeats another is dropped. So is one where no two clusters touch, for it has no skills.
    """
    split = (connected_pieces(graph.adjacency, level) for level in levels)
    by_count = {count_clusters(level): level for level in split}
    by_count.pop(count_clusters(components(graph)), None)
    return as_hierarchy(by_count.values(), graph.states)
