"""Hierarchies that maximise modularity: Louvain (Blondel et al. 2008) and Leiden (Traag et al. 2019)."""

from collections.abc import Iterable
from functools import lru_cache
from weakref import proxy

import numpy as np

from skillexp.discovery.found import Hierarchy
from skillexp.discovery.igraphs import seeded_igraph, shared_igraph
from skillexp.discovery.partitions import useful_levels
from skillexp.errors import InputError
from skillexp.mdp.graph import StateGraph
from skillexp.settings import Louvain

PYTHON_LOUVAIN_STATES = 50_000
# Hierarchies are kept, for other methods to cut by, until their states add up to this.
KEPT_STATES = 4_000_000


def louvain(graph: StateGraph, rng: np.random.Generator, louvain: Louvain = Louvain()) -> Hierarchy:
    """Louvain's levels, split into connected clusters, as in Evans and Şimşek (2023)."""
    if louvain.engine == "python_louvain" and graph.states > PYTHON_LOUVAIN_STATES:
        raise InputError(
            f"The domain has {graph.states:,} states, and python-louvain is limited to "
            f"{PYTHON_LOUVAIN_STATES:,}. Set louvain.engine=igraph."
        )
    weak = proxy(graph)  # The graph holds the cache, which must not keep the graph alive.
    keep = lru_cache(KEPT_STATES // graph.states)
    kept = graph.shared("louvain", lambda: keep(lambda settings, seed: _louvain(weak, settings, seed)))
    return Hierarchy(kept(louvain, int(rng.integers(2**63))).labels.copy())


def _louvain(graph: StateGraph, settings: Louvain, seed: int) -> Hierarchy:
    levels: Iterable[np.ndarray]
    if settings.engine == "igraph":
        with seeded_igraph(seed):
            levels = _igraph_levels(shared_igraph(graph), settings.resolution)
    else:
        from skillexp.discovery.python_louvain import louvain_levels, network_of

        network = graph.shared("python-louvain", lambda: network_of(graph.adjacency))
        levels = louvain_levels(network, settings.resolution, seed)
    return _without_finest(useful_levels(graph, levels), settings.skip_levels)


def _igraph_levels(network: object, resolution: float) -> list[np.ndarray]:
    import igraph

    # The base class gives plain lists, where Graph would build a clustering object for each level.
    found = igraph.GraphBase.community_multilevel(network, return_levels=True, resolution=resolution)
    return [np.array(level, np.int32) for level in found[0]]


def _without_finest(hierarchy: Hierarchy, levels: int) -> Hierarchy:
    """The coarsest level always stays."""
    return Hierarchy(hierarchy.labels[min(levels, len(hierarchy.labels) - 1) :])
