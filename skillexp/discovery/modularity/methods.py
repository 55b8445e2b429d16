"""Hierarchies that maximise modularity: Louvain (Blondel et al. 2008) and Leiden (Traag et al. 2019)."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any
from weakref import proxy

import numpy as np

from skillexp.discovery.graph_tools.igraphs import igraph_of, seeded_igraph, shared_igraph
from skillexp.discovery.graph_tools.limits import check_limit
from skillexp.discovery.graph_tools.partitions import edges, useful_levels
from skillexp.discovery.kinds import Hierarchy
from skillexp.mdp.graph import StateGraph, shared_stage
from skillexp.settings import Louvain

# GraphWave needs the same trial's Louvain hierarchy, so the latest are kept, up to this many states in all.
KEPT_STATES = 4_000_000
# The graphs for which `auto` takes python-louvain. A learned one is clustered again at each rebuild.
SMALL_STATES, SMALL_EDGES, SMALL_LEARNED_EDGES = 2500, 5000, 400


def louvain(graph: StateGraph, rng: np.random.Generator, louvain: Louvain = Louvain()) -> Hierarchy:
    """Louvain's levels, split into connected clusters, as in Evans and Şimşek (2023)."""
    if louvain.engine == "auto":
        most_edges = SMALL_LEARNED_EDGES if graph.is_learned else SMALL_EDGES
        is_small = graph.states <= SMALL_STATES and graph.adjacency.nnz // 2 <= most_edges
        louvain = replace(louvain, engine="python_louvain" if is_small else "igraph")
    if louvain.engine == "python_louvain":
        check_limit(graph, "python-louvain", states=50_000, edges=500_000, cure="Set louvain.engine=auto.")
    return Hierarchy(_cached_louvain(graph)(louvain, int(rng.integers(2**63))).labels.copy())


def leiden(graph: StateGraph, rng: np.random.Generator, louvain: Louvain = Louvain()) -> Hierarchy:
    """Leiden's partition on top, and below it Louvain's levels inside its clusters.

    igraph's Leiden gives only its final partition, and not the refinements that it passed through.
    """
    (tail, head), resolution = edges(graph), louvain.resolution
    if len(tail) == 0:
        return useful_levels(graph, [])
    with seeded_igraph(int(rng.integers(2**63))):
        found = shared_igraph(graph).community_leiden("modularity", resolution=resolution, n_iterations=2)
        top = np.array(found.membership)
        inside = top[tail] == top[head]
        below = _igraph_levels(igraph_of(graph.states, tail[inside], head[inside]), resolution)
    # Louvain's last level would be the top again, or nearly.
    return _without_finest(useful_levels(graph, [*below[:-1], top]), louvain.skip_levels)


@shared_stage
def _cached_louvain(graph: StateGraph) -> Callable[[Louvain, int], Hierarchy]:
    """`_louvain` on this graph, with a cache. The graph holds the cache, so the cache holds only a proxy."""
    return lru_cache(KEPT_STATES // graph.states)(partial(_louvain, proxy(graph)))


def _louvain(graph: StateGraph, settings: Louvain, seed: int) -> Hierarchy:
    levels: Iterable[np.ndarray]
    if settings.engine == "igraph":
        with seeded_igraph(seed):
            levels = _igraph_levels(shared_igraph(graph), settings.resolution)
    else:
        from skillexp.discovery.modularity.python_louvain import louvain_levels, shared_network

        levels = louvain_levels(shared_network(graph), settings.resolution, seed)
    return _without_finest(useful_levels(graph, levels), settings.skip_levels)


def _igraph_levels(network: Any, resolution: float) -> list[np.ndarray]:
    import igraph

    # The base class gives plain lists, where Graph would build a clustering object for each level.
    found = igraph.GraphBase.community_multilevel(network, return_levels=True, resolution=resolution)
    return [np.array(level, np.int32) for level in found[0]]


def _without_finest(hierarchy: Hierarchy, levels: int) -> Hierarchy:
    """The hierarchy without this many of its finest levels, except that the coarsest always stays."""
    return Hierarchy(hierarchy.labels[min(levels, len(hierarchy.labels) - 1) :])
