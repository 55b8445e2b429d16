"""Where to draw the states of a domain that has no layout of its own."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
lazy import igraph

from skillexp.mdp.domain import Domain, Layout
from skillexp.mdp.graph import edge_list

PIVOTS = 8
MOST_SPRUNG_STATES = 600  # Kamada–Kawai is quadratic
MOST_TILES = 36


def layout_of(domain: Domain) -> Layout:
    """The domain's own layout, or else that of its graph, which is computed once."""
    return domain.layout or domain.graph.shared("layout", lambda: graph_layout(domain.graph.adjacency))


def graph_layout(adjacency: sparse.csr_array) -> Layout:
    """Positions for a graph's states, the same each time. Each component has a tile, the largest first."""
    _, component = connected_components(adjacency, directed=False)
    rank = np.argsort(np.argsort(-np.bincount(component), kind="stable"))
    tile = np.minimum(rank[component], MOST_TILES - 1)
    columns = int(np.ceil(np.sqrt(tile.max() + 1)))
    positions = np.zeros((len(tile), 2))
    for index in range(tile.max() + 1):
        states = np.flatnonzero(tile == index)
        placed = _place(adjacency[states][:, states])
        placed -= (placed.min(axis=0) + placed.max(axis=0)) / 2
        positions[states] = 0.9 * placed / (np.ptp(placed) or 1) + divmod(index, columns)
    return Layout(positions, cells=False)


def _place(adjacency: sparse.csr_array) -> np.ndarray:
    states = adjacency.shape[0]
    # The jitter parts states that lie equally far from every pivot.
    positions = _pivot_scaling(adjacency) + np.random.default_rng(0).normal(0, 0.1, (states, 2))
    if not 2 < states <= MOST_SPRUNG_STATES:
        return positions
    graph = igraph.Graph(states, np.column_stack(edge_list(adjacency)).tolist())
    return np.array(graph.layout_kamada_kawai(seed=positions.tolist()).coords)


def _pivot_scaling(adjacency: sparse.csr_array) -> np.ndarray:
    """The two main axes of the distances to a few far-apart states (Harel and Koren 2002): linear time."""
    distances = np.zeros((PIVOTS, adjacency.shape[0]))
    for row in range(PIVOTS):
        pivot = distances[:row].min(axis=0).argmax() if row else 0
        distances[row] = np.nan_to_num(dijkstra(adjacency, indices=pivot, unweighted=True), posinf=0)
    distances -= distances.mean(axis=1, keepdims=True)
    _, axes = np.linalg.eigh(distances @ distances.T)
    return distances.T @ axes[:, -2:] / 2
