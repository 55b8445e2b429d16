"""Skills from bottlenecks: the states and edges that many shortest paths run through."""

import numpy as np

from skillexp.catalog import NodeBetweenness
from skillexp.discovery.graph_tools.igraphs import best_cut, shared_igraph
from skillexp.discovery.graph_tools.limits import check_limit
from skillexp.discovery.graph_tools.partitions import edges, joined, useful_levels
from skillexp.discovery.kinds import Hierarchy, Subgoals
from skillexp.mdp.graph import StateGraph
from skillexp.progress import progress_bar

SOURCES_AT_ONCE = 128


def edge_betweenness(graph: StateGraph, rng: np.random.Generator) -> Hierarchy:
    """Remove the busiest edge, repeat, and cut at the highest modularity (Girvan and Newman 2002)."""
    check_limit(graph, "method=edge_betweenness", states=3_000, edges=5_000)

    def level() -> np.ndarray:
        return best_cut(shared_igraph(graph).community_edge_betweenness(directed=False))

    return useful_levels(graph, [graph.shared("edge_betweenness", level)])


def node_betweenness(
    graph: StateGraph, rng: np.random.Generator, reach: int = NodeBetweenness.reach
) -> Subgoals:
    """A skill to each local maximum of betweenness, from `reach` states near it (Şimşek and Barto 2008)."""
    NodeBetweenness(reach)
    check_limit(graph, "method=node_betweenness", states=30_000, edges=100_000)
    peaks = graph.shared("node_betweenness", lambda: _peaks(graph, _betweenness(graph)))
    return Subgoals(peaks.copy(), reach)


def _betweenness(graph: StateGraph) -> np.ndarray:
    """A few sources at a time: igraph holds the GIL, and Ctrl-C can act only between its calls."""
    total = np.zeros(graph.states)
    with progress_bar("betweenness", graph.states, "states") as bar:
        for start in range(0, graph.states, SOURCES_AT_ONCE):
            sources = range(graph.states)[start : start + SOURCES_AT_ONCE]
            total += shared_igraph(graph).betweenness(sources=sources)
            bar.update(len(sources))
    return total


def _peaks(graph: StateGraph, height: np.ndarray) -> np.ndarray:
    """The states of each plateau, of one state or more, whose neighbours are all lower."""
    tail, head = edges(graph)
    level = np.isclose(height[tail], height[head], rtol=1e-10, atol=0)
    plateau = joined(graph.states, tail[level], head[level])
    lower, higher = np.where(height[tail] < height[head], [tail, head], [head, tail])[:, ~level]
    return np.flatnonzero(np.isin(plateau, plateau[higher]) & ~np.isin(plateau, plateau[lower]))
