"""What a model believes at one moment, in the form from which skills are discovered and built."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import dijkstra

from skillexp.mdp.domain import Domain
from skillexp.mdp.dynamics import Dynamics, edge_matrix, offsets, owners
from skillexp.mdp.experience import Experience, Trajectory
from skillexp.mdp.graph import StateGraph, state_graph
from skillexp.models.counts import TERMINATED, CountModel
from skillexp.skills.table import Menu


@dataclass(frozen=True, eq=False)
class Belief:
    """It covers only the states that seem reachable, and numbers them afresh, without gaps."""

    dynamics: Dynamics
    state_names: Sequence[str]
    action_names: Sequence[str]
    agent_state: np.ndarray  # [states]: the agent's own number for each, rising
    menu: Menu  # all actions that are allowed in the agent's states, tried or not
    experience: Experience | None = None  # None if the agent was told the dynamics
    untried: np.ndarray | None = None  # bool [states]: some action there has no confirmed outcome

    @property
    def states(self) -> int:
        return self.dynamics.states

    @cached_property
    def graph(self) -> StateGraph:
        return state_graph(self.dynamics, self.state_names, self.experience)


def true_belief(domain: Domain) -> Belief:
    """That of an agent that is told the dynamics. States that this phase of the world lacks are left out."""
    dynamics = domain.dynamics
    kept = np.diff(dynamics.first_move) > 0
    kept[dynamics.next_state] = True
    states, number = np.flatnonzero(kept), np.cumsum(kept, dtype=np.int32) - 1
    own = dynamics._replace(
        first_move=dynamics.first_move[np.append(states, len(kept))], next_state=number[dynamics.next_state]
    )
    names = tuple(domain.state_names[state] for state in states.tolist())
    return Belief(own, names, domain.action_names, states, Menu(dynamics.first_move, dynamics.action))


def learned_belief(
    model: CountModel, menu: Menu, state_names: Sequence[str] | Mapping[int, str], action_names: Sequence[str]
) -> Belief:
    """Each outcome has the probability with which it has happened. `state_names` go by observation."""
    met, actions = model.states[: model.states_met], len(action_names)
    seen = model.tally.outcomes[: model.tally.size[0]]
    move = seen["state"] * np.int64(actions) + seen["choice"]
    allowed = np.isin(move, owners(menu.first_move) * np.int64(actions) + menu.action)
    order = np.argsort(move, kind="stable")
    order = order[(allowed & (seen["count"] > 0))[order]]

    state, next_state, going_on = seen["state"][order], seen["next_state"][order], ~seen["ends"][order]
    steps = edge_matrix(state[going_on], next_state[going_on], len(met))
    kept = np.isfinite(
        dijkstra(steps, indices=np.flatnonzero(met["is_start"]), unweighted=True, min_only=True)
    )
    order, can_act = order[kept[state]], kept.copy()
    seen = seen[order]
    kept[seen["next_state"]] = True

    states, number = np.flatnonzero(kept), np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, -1)
    dynamics, counts = _dynamics(seen, number, len(states)), seen["count"].copy()
    episodes = partial(_trajectories, model.recent, int(model.status["steps"][0]), number)
    visits, rewards, lengths = met["visits"][states], seen["reward"].copy(), seen["length"].copy()
    for array in (visits, counts, rewards, lengths):
        array.flags.writeable = False
    experience = Experience(dynamics, visits, counts, rewards, lengths, episodes)
    names = tuple(state_names[observation] for observation in met["observation"][states].tolist())
    confirmed = np.logical_or.reduceat(seen["confirmed"], dynamics.first_outcome[:-1])
    tried = np.bincount(dynamics.move_state(), confirmed, len(states))
    untried = (tried < np.diff(menu.first_move)[states]) & can_act[states]
    return Belief(dynamics, names, action_names, states, menu, experience, untried)


def counted_dynamics(model: CountModel) -> tuple[Dynamics, np.ndarray]:
    """The dynamics on all the agent's states, reachable or not, and the mean reward of each outcome."""
    seen = model.tally.outcomes[: model.tally.size[0]]
    seen = seen[seen["count"] > 0]
    seen = seen[np.lexsort((seen["choice"], seen["state"]))]
    return _dynamics(seen, np.arange(model.states_met, dtype=np.int32), model.states_met), seen[
        "reward"
    ].copy()


def _dynamics(seen: np.ndarray, number: np.ndarray, states: int) -> Dynamics:
    """From a tally's outcomes, sorted by state and action, with state s as `number[s]` of `states`."""
    first = np.flatnonzero(np.diff(seen["state"], prepend=-1) | np.diff(seen["choice"], prepend=-1))
    sizes = np.diff(first, append=len(seen))
    return Dynamics(
        offsets(np.bincount(number[seen["state"][first]], minlength=states)),
        seen["choice"][first],
        offsets(sizes),
        number[seen["next_state"]],
        seen["count"] / np.repeat(np.add.reduceat(seen["count"], first), sizes),
        seen["ends"].copy(),
    )


def _trajectories(ring: np.ndarray, steps: int, number: np.ndarray) -> list[Trajectory]:
    """The remembered episodes, but for those that passed through a state that is no longer in the graph."""
    recent = np.roll(ring, -steps) if steps > len(ring) else ring[:steps]
    bounds = np.union1d([0, len(recent)], np.flatnonzero(recent["ending"]) + 1)
    episodes = []
    for first, stop in pairwise(bounds.tolist()):
        own = recent[first:stop]
        states = number[np.append(own["state"], own["next_state"][-1])]
        if (states >= 0).all():
            ended = bool(own["ending"][-1] == TERMINATED)
            episodes.append(Trajectory(states, own["action"].copy(), own["reward"].copy(), ended))
    return episodes
