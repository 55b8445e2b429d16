"""The paper's method (Bele and Žabkar): adjacent states with similar structural roles cluster together."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skillexp.discovery.graph_tools.limits import check_room
from skillexp.discovery.graph_tools.partitions import edges
from skillexp.discovery.graphwave.cuts import best_place, candidate_cuts, cut
from skillexp.discovery.graphwave.linkage import linkage_tree
from skillexp.discovery.graphwave.patches import Patches, patches_of
from skillexp.discovery.graphwave.wavelets import wavelet_sums
from skillexp.discovery.kinds import Hierarchy
from skillexp.mdp.graph import StateGraph, shared_stage
from skillexp.settings import Clustering, Louvain, Wavelet

SCALES = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)  # among which `by_score` chooses


class Choice(NamedTuple):
    scale: object
    hierarchy: Hierarchy


def graphwave(
    graph: StateGraph,
    rng: np.random.Generator,
    wavelet: Wavelet = Wavelet(),
    clustering: Clustering = Clustering(),
    louvain: Louvain = Louvain(),
) -> Hierarchy:
    """Cluster GraphWave's embedding, merging only adjacent clusters, and cut the tree into levels."""
    return graphwave_choice(graph, rng, wavelet, clustering, louvain).hierarchy


def graphwave_choice(
    graph: StateGraph,
    rng: np.random.Generator,
    wavelet: Wavelet = Wavelet(),
    clustering: Clustering = Clustering(),
    louvain: Louvain = Louvain(),
) -> Choice:
    """As `graphwave`, with the scale that it used.

    What is set to `by_score` is chosen for the lowest skill score: the scale first, and then the cut.
    """
    scales = SCALES if wavelet.scale == "by_score" else [wavelet.scale]
    check_room(graph, "graphwave", times=wavelet.samples / Wavelet.samples * np.size(scales))
    cuts = candidate_cuts(graph, rng, clustering, louvain)
    fewest = min((clusters for counts in cuts for clusters in counts), default=graph.states)
    trees = [
        linkage_tree(_embedded(graph, replace(wavelet, scale=scale)), *edges(graph), clustering, fewest, rng)
        for scale in scales
    ]
    hierarchies = [cut(graph, tree, cuts[0]) for tree in trees]
    best = best_place(graph, hierarchies, rng)
    hierarchies = [hierarchies[best], *(cut(graph, trees[best], counts) for counts in cuts[1:])]
    return Choice(scales[best], hierarchies[best_place(graph, hierarchies, rng)])


@shared_stage
def _embedded(graph: StateGraph, wavelet: Wavelet) -> Patches:
    return patches_of(wavelet_sums(graph.adjacency, wavelet), *edges(graph))
