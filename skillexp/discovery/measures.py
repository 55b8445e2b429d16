"""Measures of a state graph."""

from skillexp.discovery.partitions import components, count
from skillexp.mdp.graph import StateGraph


def graph_measures(graph: StateGraph) -> dict[str, float]:
    return {"edges": graph.adjacency.nnz / 2, "components": float(count(components(graph)))}
