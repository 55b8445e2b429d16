"""Fewest steps between states, along the direction of moves."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from skillexp.mdp.dynamics import Dynamics, edge_matrix


class Distances:
    """A path may end with an outcome that ends the episode, but not pass through one."""

    def __init__(self, dynamics: Dynamics) -> None:
        # An outcome that ends the episode leads to a copy of its state, which has no way out.
        n = self._states = dynamics.states
        edges = (
            dynamics.outcome_state(),
            np.where(dynamics.ends, n, 0).astype(np.int32) + dynamics.next_state,
        )
        self._forward = edge_matrix(*edges, 2 * n)

    def from_states(self, states: np.ndarray | int) -> np.ndarray:
        """Steps from the nearest of `states` to each state; infinite where there is no path."""
        steps = dijkstra(self._forward, indices=states, unweighted=True, min_only=True)
        return np.minimum(steps[: self._states], steps[self._states :])

    def to_state(self, state: int) -> np.ndarray:
        """Steps from each state to `state`; infinite where there is no path."""
        both = [state, self._states + state]
        return dijkstra(self._forward.T, indices=both, unweighted=True, min_only=True)[: self._states]
