"""The size limits of methods, and the memory that they need."""

from skillexp.catalog import METHODS
from skillexp.errors import InputError
from skillexp.mdp.graph import StateGraph
from skillexp.memory_limit import check_states

LARGE_STATES = 12_000  # Past these, defaults change to what stays near linear.


def check_limit(graph: StateGraph, what: str, states: int, edges: int, cure: str = "") -> None:
    """Refuse a graph with more states or edges than these."""
    for unit, size, limit in (("states", graph.states, states), ("edges", graph.adjacency.nnz // 2, edges)):
        if size > limit:
            cure = cure or "Use a smaller domain, or another method."
            raise InputError(
                f"The state graph has {size:,} {unit}, and {what} is limited to {limit:,}. {cure}"
            )


def check_room(graph: StateGraph, method: str, times: float = 1) -> None:
    """Refuse a graph at once if a method would not fit, at so many `times` its usual memory."""
    if graph.states > LARGE_STATES:
        check_states(graph.states, method, round(times * METHODS[method].bytes_per_state))
