"""An operator whose highest eigenvalues are a Laplacian's lowest, for Lanczos's method to find.

The inverse spreads them far apart, so that few steps are needed. But its LU factors can be nearly dense, and
then the Laplacian is only subtracted from a constant.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import spilu, splu

from skillexp.discovery.graph_tools.lanczos import Operator

# Factors with a dense block of this many nodes are cheap. A node with more neighbours is a hub.
FEW_NODES = 1500
MOST_HUBS = 32
# Factorising takes about width³. A search without factors takes this many times depth × nodes.
SEARCH_COST = 60
# The shift's share of a lower bound. Any nearer, and rounding would split a repeated eigenvalue at the bound.
NEARLY = 0.999
_SYMMETRIC: Any = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}


def reversed_operator(adjacency: sparse.csr_array, laplacian: sparse.csr_array, normalized: bool) -> Operator:
    """It has the Laplacian's eigenvectors. Those of the eigenvalue 0 must be kept out of the search."""
    diagonal, identity = laplacian.diagonal(), sparse.eye_array(adjacency.shape[0])
    is_hub = np.diff(adjacency.indptr) > FEW_NODES
    # A hub brings all nodes near one another, yet adds only one row to the factors.
    if is_hub.sum() > MOST_HUBS or _factors_are_dense(adjacency[~is_hub][:, ~is_hub]):
        return (4 * diagonal.max() * identity - laplacian).dot
    definite = sparse.csc_array(laplacian + 1e-10 * diagonal.mean() * identity)
    if not is_hub.any():
        return splu(definite, "MMD_AT_PLUS_A", **_SYMMETRIC).solve
    shifted = definite - NEARLY * _lower_bound(adjacency, normalized) * identity
    return _inverse_with_hubs_last(sparse.csc_array(shifted), is_hub)


def _inverse_with_hubs_last(matrix: sparse.csc_array, is_hub: np.ndarray) -> Operator:
    """Ordering by minimum degree takes quadratic time at a hub, so only the other nodes are ordered."""
    others = np.flatnonzero(~is_hub)
    # SciPy gives an ordering only with factors. These leave out all that they can.
    outline = spilu(matrix[others][:, others], 1, 1, permc_spec="MMD_AT_PLUS_A", **_SYMMETRIC)
    order = np.append(others[np.argsort(outline.perm_c)], np.flatnonzero(is_hub))
    factors, place = splu(matrix[order][:, order], "NATURAL", **_SYMMETRIC), np.argsort(order)
    return lambda vector: factors.solve(vector[order])[place]


def _lower_bound(adjacency: sparse.csr_array, normalized: bool) -> float:
    """No eigenvalue but 0 is lower. It is above 0 only if one node is next to all others, as after a reset.

    The lowest eigenvalues then crowd just above it. It is Gershgorin's bound for the Laplacian without that
    node's row and column, whose eigenvalues interlace with the whole one's.
    """
    hub = int(np.argmax(np.diff(adjacency.indptr)))
    weight = adjacency[[hub]].toarray()[0]
    if normalized:
        weight = weight / np.where(weight > 0, adjacency.sum(axis=1), 1)
    return float(np.delete(weight, hub).min())


def _factors_are_dense(adjacency: sparse.csr_array) -> bool:
    """Whether the LU factors would cost more than a search without them.

    Their densest block is about as wide as the cut that halves a component. That is taken to be its widest
    ring of nodes at one distance from the busiest, or the number of its independent cycles if that is less.
    """
    _, component = csgraph.connected_components(adjacency, directed=False)
    degree, nodes = np.diff(adjacency.indptr), np.bincount(component)
    cycles = np.bincount(component, degree) / 2 - nodes + 1
    for part in np.flatnonzero(np.minimum(nodes, cycles) > FEW_NODES):
        steps = csgraph.dijkstra(adjacency, indices=np.argmax(degree * (component == part)), unweighted=True)
        rings = np.bincount(steps[np.isfinite(steps)].astype(int))
        width = float(min(rings.max(), cycles[part]))
        if width > FEW_NODES and width**3 > SEARCH_COST * len(rings) * nodes[part]:
            return True
    return False
