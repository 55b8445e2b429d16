"""Hierarchies that maximise modularity: Louvain (Blondel et al. 2008) and Leiden (Traag et al. 2019)."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any
from weakref import proxy

import numpy as np
from scipy import sparse
lazy import igraph
lazy import sknetwork.clustering

from skillexp.discovery.graph_tools.igraphs import igraph_of, seeded_igraph, shared_igraph
from skillexp.discovery.graph_tools.limits import LARGE_STATES, check_limit, check_room
from skillexp.discovery.graph_tools.long_calls import LONG_STATES, interruptibly
from skillexp.discovery.graph_tools.partitions import count_clusters, edges, useful_levels
from skillexp.discovery.kinds import Hierarchy
from skillexp.mdp.dynamics import edge_matrix
from skillexp.mdp.graph import StateGraph, shared_stage
from skillexp.progress import progress_bar
from skillexp.settings import Louvain
lazy from skillexp.discovery.modularity.python_louvain import louvain_levels, shared_network

# GraphWave needs the same trial's Louvain hierarchy, so the latest are kept, up to this many states in all.
KEPT_STATES = 4_000_000
# The graphs for which `auto` takes python-louvain. A learned one is clustered again at each rebuild.
SMALL_STATES, SMALL_EDGES, SMALL_LEARNED_EDGES = 2500, 5000, 400
HUB_DEGREE = 128  # If a state has more neighbours, igraph's Louvain can take quadratic time.
LEAST_GAIN = 1e-4  # in modularity, for scikit-network to make another pass over the nodes


def louvain(graph: StateGraph, rng: np.random.Generator, louvain: Louvain = Louvain()) -> Hierarchy:
    """Louvain's levels, split into connected clusters, as in Evans and Şimşek (2023)."""
    check_room(graph, "louvain")
    if louvain.engine == "auto":
        louvain = replace(louvain, engine=_engine_by_size(graph))
    if louvain.engine == "python_louvain":
        check_limit(graph, "python-louvain", states=50_000, edges=500_000, cure="Set louvain.engine=auto.")
    return Hierarchy(_cached_louvain(graph)(louvain, int(rng.integers(2**63))).labels.copy())


def leiden(graph: StateGraph, rng: np.random.Generator, louvain: Louvain = Louvain()) -> Hierarchy:
    """Leiden's partition on top, and below it Louvain's levels inside its clusters.

    igraph's Leiden gives only its final partition, and not the refinements that it passed through.
    """
    check_room(graph, "leiden")
    (tail, head), resolution = edges(graph), louvain.resolution
    if len(tail) == 0:
        return useful_levels(graph, [])
    with seeded_igraph(int(rng.integers(2**63))):
        find = partial(
            shared_igraph(graph).community_leiden, "modularity", resolution=resolution, n_iterations=2
        )
        top = np.array(interruptibly("Leiden", lambda: find().membership, graph.states > LONG_STATES))
        inside = top[tail] == top[head]
        if by_igraph := _suits_igraph(graph):
            below = _igraph_levels(igraph_of(graph.states, tail[inside], head[inside]), resolution)
    if not by_igraph:
        within = edge_matrix(tail[inside], head[inside], graph.states)
        below = list(_scikit_network_levels(within + within.T, resolution, int(rng.integers(2**63))))
    # Louvain's last level would be the top again, or nearly.
    return _without_finest(useful_levels(graph, [*below[:-1], top]), louvain.skip_levels)


def _engine_by_size(graph: StateGraph) -> str:
    most_edges = SMALL_LEARNED_EDGES if graph.is_learned else SMALL_EDGES
    if graph.states <= SMALL_STATES and graph.adjacency.nnz // 2 <= most_edges:
        return "python_louvain"
    return "igraph" if _suits_igraph(graph) else "scikit_network"


def _suits_igraph(graph: StateGraph) -> bool:
    has_hub = np.diff(graph.adjacency.indptr).max() > HUB_DEGREE
    return graph.states <= (SMALL_STATES if has_hub else LARGE_STATES)


@shared_stage
def _cached_louvain(graph: StateGraph) -> Callable[[Louvain, int], Hierarchy]:
    """`_louvain` on this graph, with a cache. The graph holds the cache, so the cache holds only a proxy."""
    return lru_cache(KEPT_STATES // graph.states)(partial(_louvain, proxy(graph)))


def _louvain(graph: StateGraph, settings: Louvain, seed: int) -> Hierarchy:
    levels: Iterable[np.ndarray]
    if settings.engine == "igraph":
        with seeded_igraph(seed):
            find = partial(_igraph_levels, shared_igraph(graph), settings.resolution)
            levels = interruptibly("Louvain", find, graph.states > LONG_STATES)
    elif settings.engine == "scikit_network":
        levels = _scikit_network_levels(graph.adjacency, settings.resolution, seed)
    else:
        levels = louvain_levels(shared_network(graph), settings.resolution, seed)
    return _without_finest(useful_levels(graph, levels), settings.skip_levels)


def _igraph_levels(network: Any, resolution: float) -> list[np.ndarray]:
    # The base class gives plain lists, where Graph would build a clustering object for each level.
    found = igraph.GraphBase.community_multilevel(network, return_levels=True, resolution=resolution)
    return [np.array(level, np.int32) for level in found[0]]


def _scikit_network_levels(adjacency: sparse.csr_array, resolution: float, seed: int) -> Iterator[np.ndarray]:
    """One round for each call. igraph goes on while any node moves, which takes ever more passes."""
    labels, rng = np.arange(adjacency.shape[0]), np.random.default_rng(seed)
    with progress_bar("Louvain", len(labels), "merges") as bar:
        while adjacency.nnz:
            moved = sknetwork.clustering.Louvain(
                resolution,
                "newman",
                tol_optimization=LEAST_GAIN,
                n_aggregations=1,
                shuffle_nodes=True,
                return_probs=False,
                return_aggregate=False,
                random_state=int(rng.integers(2**32)),
            ).fit_predict(sparse.csr_matrix(adjacency))
            clusters, ends = count_clusters(moved), adjacency.tocoo()
            if clusters == len(moved):
                return
            yield (labels := moved[labels])
            adjacency = sparse.csr_array(
                (ends.data, (moved[ends.row], moved[ends.col])), (clusters, clusters)
            )
            bar.update(len(moved) - clusters)


def _without_finest(hierarchy: Hierarchy, levels: int) -> Hierarchy:
    """The hierarchy without this many of its finest levels, except that the coarsest always stays."""
    return Hierarchy(hierarchy.labels[min(levels, len(hierarchy.labels) - 1) :])
