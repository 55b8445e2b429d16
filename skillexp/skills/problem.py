"""All skills of a level as one decision problem over pairs."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index
from skillexp.mdp.dynamics import offsets


class Problem(NamedTuple):
    """An MDP whose states are pairs. Its actions are the *candidates*: what each pair could choose."""

    first_candidate: np.ndarray  # int32 [pairs + 1]
    choice: np.ndarray  # int32 [candidates]
    duration: np.ndarray  # float64 [candidates]
    first_link: np.ndarray  # int32 [candidates + 1]
    next_pair: np.ndarray  # int32 [links]
    probability: np.ndarray  # float64 [links]
    reward: np.ndarray  # float64 [links]
    step_cost: np.ndarray = np.empty(0)  # float64 [skills], if they go to targets

    @property
    def deterministic(self) -> bool:
        """Whether each candidate has a single outcome."""
        return len(self.next_pair) == len(self.choice)

    def gaps(self, values: np.ndarray, tie: float = 0.0) -> np.ndarray:
        """By how much each candidate's value is below the best in its pair, or 0 if it is within `tie`."""
        gaps = np.empty(len(values))
        _find_gaps(self.first_candidate, values, tie, gaps)
        return gaps

    def draw(self, gaps: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One of each pair's best candidates, uniformly."""
        first = offsets(is_best := gaps == 0).take(self.first_candidate)
        return np.flatnonzero(is_best).take(first[:-1] + rng.integers(np.diff(first)))

    def expected_reward(self) -> np.ndarray:
        return np.add.reduceat(self.probability * self.reward, self.first_link[:-1])


@hot
def _find_gaps(first_candidate: np.ndarray, values: np.ndarray, tie: float, gaps: np.ndarray) -> None:
    for pair in range(len(first_candidate) - 1):
        first, stop = index(first_candidate[pair]), index(first_candidate[pair + 1])
        best, candidate = -np.inf, first
        while candidate < stop:
            best, candidate = max(best, values[candidate]), index(candidate + 1)
        while first < stop:
            gaps[first], first = (best - values[first]) * (values[first] < best - tie), index(first + 1)
