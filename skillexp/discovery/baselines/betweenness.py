"""Skills from bottlenecks: the states and edges that many shortest paths run through."""

import numpy as np

from skillexp.catalog import NodeBetweenness
from skillexp.discovery.graph_tools.igraphs import best_cut, shared_igraph
from skillexp.discovery.graph_tools.limits import check_limit
from skillexp.discovery.graph_tools.long_calls import interruptibly
from skillexp.discovery.graph_tools.partitions import components_of, edges, useful_levels
from skillexp.discovery.kinds import Hierarchy, Subgoals
from skillexp.mdp.graph import StateGraph, shared_stage
from skillexp.progress import progress_bar

SOURCES_AT_ONCE = 128
LONG_EDGES = 1000  # Girvan–Newman takes a second


def edge_betweenness(graph: StateGraph, rng: np.random.Generator) -> Hierarchy:
    """Remove the busiest edge, repeat, and cut at the highest modularity (Girvan and Newman 2002)."""
    check_limit(graph, "method=edge_betweenness", states=3_000, edges=5_000)
    return useful_levels(graph, [_girvan_newman(graph)])


@shared_stage
def _girvan_newman(graph: StateGraph) -> np.ndarray:
    network = shared_igraph(graph)
    return interruptibly(
        "edge betweenness",
        lambda: best_cut(network.community_edge_betweenness(directed=False)),
        is_long=network.ecount() > LONG_EDGES,
    )


def node_betweenness(
    graph: StateGraph, rng: np.random.Generator, reach: int = NodeBetweenness.reach
) -> Subgoals:
    """A skill to each local maximum of betweenness, from `reach` states near it (Şimşek and Barto 2008)."""
    NodeBetweenness(reach)
    check_limit(graph, "method=node_betweenness", states=30_000, edges=100_000)
    return Subgoals(_peaks(graph).copy(), reach)


def _betweenness(graph: StateGraph) -> np.ndarray:
    """Each state's betweenness, a few sources at a time: Ctrl-C can act only between calls to igraph."""
    total = np.zeros(graph.states)
    with progress_bar("betweenness", graph.states, "states") as bar:
        for start in range(0, graph.states, SOURCES_AT_ONCE):
            sources = range(graph.states)[start : start + SOURCES_AT_ONCE]
            total += shared_igraph(graph).betweenness(sources=sources)
            bar.update(len(sources))
    return total


@shared_stage
def _peaks(graph: StateGraph) -> np.ndarray:
    """The local maxima of betweenness. Adjacent states that tie are all maxima if all around are lower."""
    (tail, head), height = edges(graph), _betweenness(graph)
    tied = np.isclose(height[tail], height[head], rtol=1e-10, atol=0)
    plateau = components_of(graph.states, tail[tied], head[tied])
    lower, higher = np.where(height[tail] < height[head], [tail, head], [head, tail])[:, ~tied]
    return np.flatnonzero(np.isin(plateau, plateau[higher]) & ~np.isin(plateau, plateau[lower]))
