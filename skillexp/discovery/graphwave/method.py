"""The paper's method (Bele and Žabkar): adjacent states with similar structural roles cluster together."""

import numpy as np

from skillexp.discovery.graph_tools.partitions import edges
from skillexp.discovery.graphwave.cuts import cluster_counts, cut
from skillexp.discovery.graphwave.linkage import linkage_tree
from skillexp.discovery.graphwave.patches import patches_of
from skillexp.discovery.graphwave.wavelets import wavelet_sums
from skillexp.discovery.kinds import Hierarchy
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
