"""What the other methods are measured against."""

import numpy as np

from skillexp.discovery.graph_tools.limits import check_room
from skillexp.discovery.graph_tools.partitions import edges
from skillexp.discovery.graphwave.cuts import best_place, candidate_cuts, cut
from skillexp.discovery.graphwave.linkage import random_tree
from skillexp.discovery.kinds import Hierarchy
from skillexp.mdp.graph import StateGraph
from skillexp.settings import Clustering, Louvain


def primitive(graph: StateGraph, rng: np.random.Generator) -> None:
    """No skills: the agent has only the actions."""


def random(
    graph: StateGraph,
    rng: np.random.Generator,
    clustering: Clustering = Clustering(),
    louvain: Louvain = Louvain(),
) -> Hierarchy:
    """GraphWave without its embedding: merge along random edges, and cut at the same cluster counts."""
    check_room(graph, "random")
    cuts = candidate_cuts(graph, rng, clustering, louvain)
    tree = random_tree(graph.states, *edges(graph), rng)
    hierarchies = [cut(graph, tree, counts) for counts in cuts]
    return hierarchies[best_place(graph, hierarchies, rng)]
