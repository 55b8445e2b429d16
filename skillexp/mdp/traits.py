"""The traits of a domain and its tasks that decide the agent's defaults."""

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from skillexp.mdp.domain import Domain
from skillexp.mdp.dynamics import Dynamics, edge_matrix
from skillexp.mdp.task import GOAL_REWARD, MDP, arrivals, make_mdp


class Traits(NamedTuple):
    has_chance: bool  # some move has several outcomes
    has_own_rewards: bool
    has_free_steps: bool  # some step costs nothing, or pays, without ending the episode
    has_paying_steps: bool
    has_cheap_failure: bool  # the episode can end short of the goal, at no more cost than a step
    has_trap: bool  # the episode can go on in a state from which the goal is out of reach
    highest_reward: float


_known: WeakKeyDictionary[Domain, dict[bool, Traits]] = WeakKeyDictionary()


def task_traits(domain: Domain, drawn: bool) -> Traits:
    """Those of the domain's own task or, if `drawn`, of any task that may be drawn on it."""
    known = _known.setdefault(domain, {})
    if drawn not in known:
        dynamics, task = domain.dynamics, domain.task
        own_goals = not drawn or len(delivery_goals(domain)) > 0
        if drawn:  # Its rewards are the usual ones, and its goal may be any state.
            goals = np.unique(dynamics.next_state[arrivals(dynamics, task) & own_goals])
            task = replace(task, goals=goals, reward=None)
        mdp = make_mdp(dynamics, task)
        cheapest_step = mdp.reward.max(where=~mdp.ends, initial=-np.inf)
        known[drawn] = Traits(
            not dynamics.deterministic,
            task.reward is not None,
            bool(cheapest_step >= 0),
            bool(cheapest_step > 0),
            bool((mdp.reward[mdp.ends & ~mdp.arrives] >= cheapest_step).any()),
            _has_trap(dynamics, mdp),
            GOAL_REWARD if drawn else float(mdp.reward.max()),
        )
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


def _has_trap(dynamics: Dynamics, mdp: MDP) -> bool:
    """If the goal could be anywhere, or there is none, any step that cannot be undone leads into a trap."""
    state, arrives, going_on = dynamics.outcome_state(), mdp.arrives, ~mdp.ends
    tail, head = state[going_on], dynamics.next_state[going_on]
    steps = edge_matrix(tail, head, dynamics.states)
    if not arrives.any():
        part = connected_components(steps, connection="strong")[1]
        return bool((part[tail] != part[head]).any())
    reached = np.isfinite(dijkstra(steps, indices=mdp.starts, unweighted=True, min_only=True))
    hopeless = np.isinf(dijkstra(steps.T, indices=np.unique(state[arrives]), unweighted=True, min_only=True))
    return bool((reached & hopeless).any())
