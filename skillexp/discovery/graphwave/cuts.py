"""From a tree of merges to a hierarchy."""

import numpy as np

from skillexp.discovery.graph_tools.partitions import (
    as_hierarchy,
    components,
    components_of,
    count_clusters,
    edges,
)
from skillexp.discovery.kinds import Hierarchy
from skillexp.discovery.modularity.methods import louvain as louvain_hierarchy
from skillexp.errors import InputError
from skillexp.mdp.graph import StateGraph
from skillexp.settings import Clustering, Louvain
lazy from skillexp.skills.choosing import lowest_score

# The geometric cut: states in a mean cluster of the finest level, and clusters in one of the level above.
GEOMETRIC = 8, 4
OTHER_GEOMETRIC = (3, 3), (2, 2)  # which `by_score` tries too


def candidate_cuts(
    graph: StateGraph, rng: np.random.Generator, clustering: Clustering, louvain: Louvain
) -> list[list[int]]:
    """The cluster counts of each cut that is to be tried, which is one unless the score chooses."""
    if clustering.levels != "by_score":
        return [cluster_counts(graph, rng, clustering, louvain)]
    geometric = [_geometric(graph, *shape) for shape in (GEOMETRIC, *OTHER_GEOMETRIC)]
    return [louvain_hierarchy(graph, rng, louvain).cluster_counts, *geometric]


def _geometric(graph: StateGraph, finest: int, branching: int) -> list[int]:
    sizes, fewest = (
        (finest * branching**level for level in range(graph.states.bit_length())),
        count_clusters(components(graph)),
    )
    return list(
        dict.fromkeys(clusters for size in sizes if (clusters := round(graph.states / size)) > fewest)
    )


def cluster_counts(
    graph: StateGraph, rng: np.random.Generator, clustering: Clustering, louvain: Louvain
) -> list[int]:
    """How many clusters each level gets, finest first.

    Call it before drawing from `rng`: Louvain then gives the hierarchy that it gives in the same trial.
    """
    fewest = count_clusters(components(graph))
    if clustering.levels == "louvain":
        return louvain_hierarchy(graph, rng, louvain).cluster_counts
    if clustering.levels == "geometric":
        return _geometric(graph, *GEOMETRIC)
    counts = list(clustering.levels)
    if graph.is_learned:  # It may be too small for some levels yet.
        return [clusters for clusters in counts if fewest < clusters <= graph.states]
    if counts[0] > graph.states or counts[-1] < fewest:
        raise InputError(
            f"clustering.levels must lie from {fewest:,}, the number of the graph's components, "
            f"to {graph.states:,}, the number of its states, not {counts}."
        )
    return counts


def cut(graph: StateGraph, tree: np.ndarray, counts: list[int]) -> Hierarchy:
    """The hierarchy with a level for each count of clusters, from the first merges of `tree`."""
    tail, head = (end[tree] for end in edges(graph))
    merges = [graph.states - clusters for clusters in counts]
    return as_hierarchy(
        (components_of(graph.states, tail[:done], head[:done]) for done in merges), graph.states
    )


def best_place(graph: StateGraph, hierarchies: list[Hierarchy], rng: np.random.Generator) -> int:
    """That of the hierarchy whose skills have the lowest score."""
    if len(hierarchies) == 1:
        return 0
    return lowest_score(graph, hierarchies, rng)
