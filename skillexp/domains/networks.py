"""A domain from a NetworkX graph."""

from array import array
from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
lazy import networkx as nx

from skillexp.domains.naming import distinct_names, several
from skillexp.errors import InputError
from skillexp.mdp.build import Outcomes, build_domain, check_size, in_hundreds
from skillexp.mdp.domain import Domain, Layout, Schedule
from skillexp.mdp.dynamics import offsets
from skillexp.rules import POSITIVE

MOST_STEPS = 1_000_000  # in an evaluation


def from_networkx(
    graph: nx.Graph, start: Any, goal: Any, *, cost: str | None = None, schedule: Schedule | None = None
) -> Domain:
    """Nodes are states, in the graph's order. Each edge is a move, one-way in a directed graph.

    start, goal: a node, or a list or set of nodes.
    cost: the attribute of the edges that a move costs, such as "weight". None: each costs the step cost.

    If every node has the attribute `pos`, as (x, y), states are drawn there.
    """
    check_size(len(graph), "Use a smaller graph.")
    index = {node: state for state, node in enumerate(graph)}
    starts, goals = _states_of("start", start, index), _states_of("goal", goal, index)
    state, next_state = array("i"), array("i")
    costs: list[Any] = []
    for tail, neighbours in graph.adjacency():
        for head, data in neighbours.items():
            for attributes in data.values() if graph.is_multigraph() else (data,):
                state.append(index[tail])
                next_state.append(index[head])
                if cost is not None:
                    costs.append(_cost(attributes, cost, (tail, head)))
    degrees = np.bincount(state, minlength=len(index))
    domain = build_domain(
        Outcomes(
            state,
            np.arange(len(state)) - offsets(degrees)[state],
            next_state,
            reward=None if cost is None else -np.array(costs, float),
        ),
        distinct_names(graph),
        [f"edge {edge}" for edge in range(degrees.max())],
        starts,
        goals,
        schedule=schedule,
        layout=_layout(graph),
    )
    return domain if cost is None else _worth_arriving(domain, lengthen=schedule is None)


def _states_of(what: str, nodes: Any, index: dict[Any, int]) -> list[int]:
    if strangers := [node for node in several(nodes) or [None] if node not in index]:
        raise InputError(
            f"The {what} {strangers[0]!r} is not a node of the graph. Give a node, or a list of nodes."
        )
    return [index[node] for node in several(nodes)]


def _cost(attributes: dict[str, Any], name: str, edge: tuple[Any, Any]) -> float:
    value: Any = attributes.get(name)
    if not POSITIVE.holds(value):
        raise InputError(f"The edge {edge!r} has {name}={value!r}. Give every edge a cost above 0.")
    return value


def _worth_arriving(domain: Domain, lengthen: bool) -> Domain:
    """Make the cheapest route to a goal the best policy, whatever the costs' unit.

    Otherwise it could pay to enter a dead end, or to pace a cheap edge until the evaluation ends. So a
    dead end also costs as much as that route, and evaluations last until pacing would cost as much.
    """
    dynamics, task = domain.dynamics, domain.task
    costs = -np.asarray(task.reward)
    # A matrix would add up parallel edges, so each move becomes a node of its own, after the states.
    moves = domain.states + np.arange(len(costs))
    ends = np.concatenate([dynamics.next_state, moves]), np.concatenate([moves, dynamics.move_state()])
    backwards = sparse.csr_array((np.tile(costs / 2, 2), ends), shape=(moves[-1] + 1,) * 2)
    routes = dijkstra(backwards, indices=task.goals, min_only=True)[task.starts]
    dearest = routes[np.isfinite(routes)].max()
    dead_end = dynamics.ends & ~np.isin(dynamics.next_state, task.goals)
    steps = in_hundreds(ceil(dearest / costs.min())) if lengthen else 0
    if steps > MOST_STEPS:
        raise InputError(
            f"The cheapest route costs over {MOST_STEPS:,} times as much as the cheapest edge, so no "
            "evaluation is long enough to reward it. Raise the least costs."
        )
    return replace(
        domain,
        task=replace(task, reward=-costs - dearest * dead_end),
        schedule=domain.schedule._replace(evaluation_steps=max(steps, domain.schedule.evaluation_steps)),
    )


def _layout(graph: nx.Graph) -> Layout | None:
    points = [point for _, point in graph.nodes(data="pos")]
    if not all(np.shape(point) == (2,) for point in points):
        return None
    x, y = np.array(points, float).T
    return Layout(np.stack([-y, x], axis=1), cells=False)
