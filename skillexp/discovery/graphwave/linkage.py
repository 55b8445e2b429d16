"""Trees of clusters in which only adjacent clusters merge.

A tree is an array of edges, as indices into `tail` and `head`, each joining two clusters, in order.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from skillexp.discovery.graph_tools.limits import LARGE_STATES
from skillexp.discovery.graphwave.patches import Patches
from skillexp.progress import progress_bar
from skillexp.settings import Clustering
lazy from skillexp.discovery.graphwave.merging import merge_next, new_merging

# Progress is shown between batches of merges. Later merges are slower, so batches shrink, down to this
# number divided by the number of states.
LEAST_BATCH = 10_000_000
TOLERANCE = 0.05  # by default, where exact distances would take quadratic time


def random_tree(states: int, tail: np.ndarray, head: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A tree whose every merge is along an edge drawn uniformly from those between clusters.

    That is the order in which Kruskal's algorithm takes edges with random weights.
    """
    rank = rng.permutation(len(tail))
    forest = minimum_spanning_tree(sparse.csr_array((rank + 1.0, (tail, head)), shape=(states, states)))
    return np.argsort(rank)[np.sort(forest.data).astype(int) - 1]


def linkage_tree(
    patches: Patches,
    tail: np.ndarray,
    head: np.ndarray,
    settings: Clustering,
    clusters: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Merge the nearest adjacent clusters until `clusters` are left, or as few as the graph allows.

    The distance of two clusters is, by `settings.linkage`:
    - average: the mean Euclidean distance over all pairs of their states;
    - ward: that of their centroids, times √(2·|A|·|B| / (|A| + |B|));
    - edge_average: scikit-learn's rule, which averages only the distances between adjacent clusters.
    Distances that agree to ten digits of the embedding's spread are tied, and `rng` settles them.
    """
    alike = patches.inner[random_tree(patches.states, tail[patches.inner], head[patches.inner], rng)]
    tolerance = settings.tolerance
    if tolerance is None:
        tolerance = TOLERANCE * (patches.states > LARGE_STATES or patches.has_rough_grid)
    state = new_merging(patches, settings.linkage, tolerance, rng)
    merged = np.empty(max(0, len(patches.size) - max(clusters, patches.components)), np.int32)
    with progress_bar("clustering", len(merged), "merges") as bar:
        waiting = merged
        while len(waiting):
            batch = max(len(waiting) // 16, LEAST_BATCH // patches.states)
            merge_next(state, waiting[:batch])
            bar.update(len(waiting[:batch]))
            waiting = waiting[batch:]
    return np.concatenate([alike, patches.outer[merged]])[: patches.states - clusters]
