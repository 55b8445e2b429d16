"""The size limits of methods that do not scale."""

from skillexp.errors import InputError
from skillexp.mdp.graph import StateGraph


def check_limit(graph: StateGraph, what: str, states: int, edges: int, cure: str = "") -> None:
    """Refuse a graph with more states or edges than these."""
    for unit, size, limit in (("states", graph.states, states), ("edges", graph.adjacency.nnz // 2, edges)):
        if size > limit:
            cure = cure or "Use a smaller domain, or another method."
            raise InputError(
                f"The state graph has {size:,} {unit}, and {what} is limited to {limit:,}. {cure}"
            )
