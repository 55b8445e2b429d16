"""Label propagation (Raghavan et al. 2007), as a way to find skills."""

from functools import partial

import numpy as np
lazy import igraph

from skillexp.discovery.graph_tools.igraphs import best_cut, igraph_of, seeded_igraph, shared_igraph
from skillexp.discovery.graph_tools.limits import LARGE_STATES
from skillexp.discovery.graph_tools.long_calls import LONG_STATES, interruptibly
from skillexp.discovery.graph_tools.partitions import connected_pieces, count_clusters, edges, useful_levels
from skillexp.discovery.kinds import Hierarchy
from skillexp.mdp.graph import StateGraph


def label_propagation(graph: StateGraph, rng: np.random.Generator) -> Hierarchy:
    """One level: propagate labels, then merge the adjacent clusters that add most modularity while any do."""
    # The usual variant passes over all states until none changes, which takes ever more passes. The fast one
    # (Traag and Šubelj 2023) returns only to the neighbours of a change. Only the base class offers it.
    variant = "fast" if graph.states > LARGE_STATES else "dominance"
    propagate = partial(igraph.GraphBase.community_label_propagation, shared_igraph(graph), variant=variant)
    with seeded_igraph(int(rng.integers(2**63))):
        found = interruptibly("label propagation", propagate, graph.states > LONG_STATES)
    labels = connected_pieces(graph.adjacency, np.array(found))
    clusters = igraph_of(count_clusters(labels), *(labels[end] for end in edges(graph)))
    clusters.es["weight"] = 1
    clusters.simplify(loops=False, combine_edges="sum")
    if clusters.ecount():
        labels = best_cut(clusters.community_fastgreedy("weight"))[labels]
    return useful_levels(graph, [labels])
