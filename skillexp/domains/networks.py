"""A domain from a NetworkX graph."""

from typing import TYPE_CHECKING, Any

import numpy as np

from skillexp.domains.naming import distinct_names, several
from skillexp.errors import InputError
from skillexp.mdp.build import Outcomes, build_domain, check_size
from skillexp.mdp.domain import Domain, Layout, Schedule
from skillexp.mdp.dynamics import offsets, owners

if TYPE_CHECKING:
    import networkx as nx


def from_networkx(graph: "nx.Graph", start: Any, goal: Any, *, schedule: Schedule | None = None) -> Domain:
    """Nodes are states, in the graph's order, and each edge is a move, one-way in a directed graph.

    `start` and `goal` are each a node, or a list or set of nodes. Weights are ignored.
    If every node has the attribute `pos`, as (x, y), states are drawn there.
    """
    check_size(len(graph), "Use a smaller graph.")
    index = {node: state for state, node in enumerate(graph)}
    for role, nodes in (("start", several(start)), ("goal", several(goal))):
        for node in [node for node in nodes if node not in index] if nodes else [nodes]:
            raise InputError(
                f"The {role} {node!r} is not a node of the graph. Give a node, or a list of nodes."
            )
    adjacent = graph.adj
    degrees = np.array([len(adjacent[node]) for node in index])
    first = offsets(degrees)
    state = owners(first)
    next_state = np.fromiter((index[head] for node in index for head in adjacent[node]), np.int32, first[-1])
    return build_domain(
        Outcomes(state, np.arange(len(state)) - first[state], next_state),
        distinct_names(graph),
        [f"edge {edge}" for edge in range(degrees.max())],
        [index[node] for node in several(start)],
        [index[node] for node in several(goal)],
        schedule=schedule,
        layout=_layout(graph),
    )


def _layout(graph: "nx.Graph") -> Layout | None:
    points = [point for _, point in graph.nodes(data="pos")]
    if not all(np.shape(point) == (2,) for point in points):
        return None
    x, y = np.array(points, float).T
    return Layout(np.stack([-y, x], axis=1), cells=False)
