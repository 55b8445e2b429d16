"""The paper's method (Bele and Žabkar): adjacent states that play the same structural role cluster together."""

import numpy as np

from skillexp.discovery.cuts import cluster_counts, cut
from skillexp.discovery.found import Hierarchy
from skillexp.discovery.partitions import edges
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
    from skillexp.discovery.linkage import merge_order

    counts = cluster_counts(graph, rng, clustering, louvain)
    points = graph.shared(wavelet, lambda: wavelet_sums(graph.adjacency, wavelet))
    return cut(graph, merge_order(points, *edges(graph), rng), counts)
