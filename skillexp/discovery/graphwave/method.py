"""The paper's method (Bele and Žabkar): adjacent states with similar structural roles cluster together."""

import numpy as np

from skillexp.discovery.graph_tools.limits import check_room
from skillexp.discovery.graph_tools.partitions import edges
from skillexp.discovery.graphwave.cuts import cluster_counts, cut
from skillexp.discovery.graphwave.linkage import linkage_tree
from skillexp.discovery.graphwave.patches import Patches, patches_of
from skillexp.discovery.graphwave.wavelets import wavelet_sums
from skillexp.discovery.kinds import Hierarchy
from skillexp.mdp.graph import StateGraph, shared_stage
from skillexp.settings import Clustering, Louvain, Wavelet

BYTES_PER_SAMPLE = 100  # of one state's embedding


def graphwave(
    graph: StateGraph,
    rng: np.random.Generator,
    wavelet: Wavelet = Wavelet(),
    clustering: Clustering = Clustering(),
    louvain: Louvain = Louvain(),
) -> Hierarchy:
    """Cluster GraphWave's embedding, merging only adjacent clusters, and cut the tree into levels."""
    check_room(graph, "GraphWave", BYTES_PER_SAMPLE * wavelet.samples * np.size(wavelet.scale))
    counts = cluster_counts(graph, rng, clustering, louvain)
    tail, head = edges(graph)
    patches = _embedded(graph, wavelet)
    tree = linkage_tree(patches, tail, head, clustering, min(counts, default=graph.states), rng)
    return cut(graph, tree, counts)


@shared_stage
def _embedded(graph: StateGraph, wavelet: Wavelet) -> Patches:
    return patches_of(wavelet_sums(graph.adjacency, wavelet), *edges(graph))
