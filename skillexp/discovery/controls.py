"""What the other methods are measured against."""

import numpy as np

from skillexp.discovery.cuts import cluster_counts, cut
from skillexp.discovery.found import Hierarchy
from skillexp.discovery.linkage import random_tree
from skillexp.discovery.partitions import edges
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
    counts = cluster_counts(graph, rng, clustering, louvain)
    return cut(graph, random_tree(graph.states, *edges(graph), rng), counts)
