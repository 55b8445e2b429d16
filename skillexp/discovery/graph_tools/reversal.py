"""An operator whose highest eigenvalues are a Laplacian's lowest, for Lanczos's method to find.

The inverse spreads them far apart, so that few steps are needed. But its LU factors can be nearly dense, and
then the Laplacian is only subtracted from a constant.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu

from skillexp.discovery.graph_tools.lanczos import Operator

# Factors with a dense block of this many nodes are cheap. A node with more neighbours is a hub.
FEW_NODES = 1500
# Factorising takes about width³. A search without factors takes this many times depth × nodes.
SEARCH_COST = 60
# The shift's share of a lower bound. Any nearer, and rounding would split a repeated eigenvalue at the bound.
NEARLY = 0.999


def reversed_operator(adjacency: sparse.csr_array, laplacian: sparse.csr_array, normalized: bool) -> Operator:
    """It has the Laplacian's eigenvectors. Those of the eigenvalue 0 must be kept out of the search."""
    diagonal, identity = laplacian.diagonal(), sparse.eye_array(adjacency.shape[0])
    is_hub = np.diff(adjacency.indptr) > FEW_NODES
    # A hub brings all nodes near one another, yet adds only one row to the factors.
    if is_hub.sum() > FEW_NODES or _factors_are_dense(adjacency[~is_hub][:, ~is_hub]):
        return (4 * diagonal.max() * identity - laplacian).dot
    # Ordering by minimum degree fills in less, but takes quadratic time at a hub.
    ordering, shift = "MMD_AT_PLUS_A", -1e-10 * diagonal.mean()
    if is_hub.any():
        ordering, shift = "COLAMD", shift + NEARLY * _lower_bound(adjacency, normalized)
    shifted = sparse.csc_array(laplacian - shift * identity)
    return splu(shifted, ordering, diag_pivot_thresh=0, options={"SymmetricMode": True}).solve


def _lower_bound(adjacency: sparse.csr_array, normalized: bool) -> float:
    """No eigenvalue but 0 is lower. It is above 0 only if one node is next to all others, as after a reset.

    The lowest eigenvalues then crowd just above it. It is Gershgorin's bound for the Laplacian without that
    node's row and column, whose eigenvalues interlace with the whole one's.
    """
    hub = int(np.argmax(np.diff(adjacency.indptr)))
    weight = adjacency[[hub]].toarray()[0]
    share = np.divide(
        weight, adjacency.sum(axis=1), out=weight.astype(float), where=normalized & (weight > 0)
    )
    return float(np.delete(share, hub).min())


def _factors_are_dense(adjacency: sparse.csr_array) -> bool:
    """Whether a component has so wide a ring of nodes, at one distance from its busiest, that they are.

    The ring must be cut to part the component. So must no more nodes than it has independent cycles.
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
