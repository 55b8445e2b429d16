"""The paper's method (Bele and Žabkar): adjacent states with similar structural roles cluster together."""

import numpy as np

from skillexp.discovery.cuts import cluster_counts, cut
from skillexp.discovery.found import Hierarchy
from skillexp.discovery.linkage import linkage_tree
from skillexp.discovery.partitions import edges
from skillexp.discovery.patches import patches_of
from skillexp.discovery.wavelets import wavelet_sums
from skillexp.mdp.graph import StateGraph
from skillexp.settings import Clustering, Louvain, Wavelet


def graphwave(
    graph: StateGraph,
    rng: np.random.Generator,
    wavelet: Wavelet = Wavelet(),
    clustering: Clustering = Clustering(),
    louvain: Louvain = Louvain(),
) -> Hierarchy:
    """Cluster GraphWave's embedding, merging only adjacent clusters, and cut the tree into levels."""
    counts = cluster_counts(graph, rng, clustering, louvain)
    tail, head = edges(graph)
    patches = graph.shared(wavelet, lambda: patches_of(wavelet_sums(graph.adjacency, wavelet), tail, head))
    tree = linkage_tree(patches, tail, head, clustering.linkage, min(counts, default=graph.states), rng)
    return cut(graph, tree, counts)
