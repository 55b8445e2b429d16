"""What an agent has been through, as a discovery method may ask for it under `model=learned`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from skillexp.mdp.dynamics import Dynamics


class Trajectory(NamedTuple):
    """One episode, or as much of it as is remembered or has happened so far."""

    states: np.ndarray  # [steps + 1]
    actions: np.ndarray  # [steps]
    rewards: np.ndarray  # [steps]
    terminated: bool  # it ended by itself, and was not cut off


@dataclass(frozen=True, eq=False)
class Experience:
    """States are those of the graph that it belongs to, and outcomes are those of `graph.dynamics`."""

    dynamics: Dynamics
    visits: np.ndarray  # [states]: how often the agent has been in each
    counts: np.ndarray  # [outcomes]: how often each has happened
    rewards: np.ndarray  # [outcomes]: the recent mean reward of each
    steps: np.ndarray  # [outcomes]: its recent mean steps, which is more than 1 where actions are held
    _episodes: Callable[[], list[Trajectory]]

    @cached_property
    def transitions(self) -> sparse.csr_array:
        """[states, states]: how often a step led from each state to each, itself included."""
        edges, states = (self.dynamics.outcome_state(), self.dynamics.next_state), self.dynamics.states
        return sparse.csr_array((self.counts.astype(float), edges), shape=(states, states))

    @cached_property
    def weights(self) -> sparse.csr_array:
        """`graph.adjacency`, with each edge weighted by the steps along it in both directions."""
        between = self.transitions - sparse.diags_array(self.transitions.diagonal())
        return sparse.csr_array(between + between.T)

    @cached_property
    def trajectories(self) -> list[Trajectory]:
        """The episodes of the last `model.memory` steps, oldest first."""
        return self._episodes()
