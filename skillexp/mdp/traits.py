"""The traits of a domain and its tasks that decide the agent's defaults."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from skillexp.mdp.domain import Domain
from skillexp.mdp.dynamics import edge_matrix
from skillexp.mdp.task import arrivals


class Traits(NamedTuple):
    has_chance: bool  # some move has several outcomes
    has_free_steps: bool  # some step costs nothing, or pays, without ending the episode
    has_trap: bool  # the episode can go on in a state from which the goal is out of reach


_known: WeakKeyDictionary[Domain, dict[bool, Traits]] = WeakKeyDictionary()


def task_traits(domain: Domain, drawn: bool) -> Traits:
    """Those of the domain's own task or, if `drawn`, of any task that may be drawn on it."""
    known = _known.setdefault(domain, {})
    if drawn not in known:
        dynamics, reward = domain.dynamics, None if drawn else domain.task.reward
        free = domain.task.step_cost <= 0 if reward is None else bool((reward[~dynamics.ends] >= 0).any())
        own_goals = not drawn or len(delivery_goals(domain)) > 0
        known[drawn] = Traits(not dynamics.deterministic, free, _has_trap(domain, own_goals))
    return known[drawn]


def delivery_goals(domain: Domain) -> np.ndarray:
    """The goals of a domain whose start decides which of several must be reached, as in Taxi; else none.

    Each is an ending, in a part of the state graph that holds no other.
    """
    dynamics = domain.dynamics
    arrives = arrivals(dynamics, domain.task)
    goals = np.unique(dynamics.next_state[arrives])
    if len(goals) > 1 and dynamics.ends[arrives].all():
        part = connected_components(domain.graph.adjacency, directed=False)[1]
        if len(np.unique(part[goals])) == len(goals):
            return goals
    return goals[:0]


def _has_trap(domain: Domain, own_goals: bool) -> bool:
    """If the goal could be anywhere, or there is none, any step that cannot be undone leads into a trap."""
    dynamics, state = domain.dynamics, domain.dynamics.outcome_state()
    arrives = arrivals(dynamics, domain.task) & own_goals
    going_on = ~(dynamics.ends | arrives)
    tail, head = state[going_on], dynamics.next_state[going_on]
    steps = edge_matrix(tail, head, dynamics.states)
    if not arrives.any():
        part = connected_components(steps, connection="strong")[1]
        return bool((part[tail] != part[head]).any())
    reached = np.isfinite(dijkstra(steps, indices=domain.task.starts, unweighted=True, min_only=True))
    hopeless = np.isinf(dijkstra(steps.T, indices=np.unique(state[arrives]), unweighted=True, min_only=True))
    return bool((reached & hopeless).any())
