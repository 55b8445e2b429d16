"""What a discovery method may return.

A method is a function `method(graph, rng, **settings)`, called once for each trial with the domain's
`StateGraph` and that trial's NumPy generator. None stands for no skills.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Nested partitions, finest first, with every cluster connected. It may have no levels."""

    labels: np.ndarray  # int32 [levels, states]; each level's clusters are numbered from 0 without gaps

    @property
    def cluster_counts(self) -> list[int]:
        return [int(level.max()) + 1 for level in self.labels]


@dataclass(frozen=True, eq=False)
class Subgoals:
    """One skill for each item of `states`, which goes there. A state may be listed twice."""

    states: ArrayLike
    # How many of the states nearest its subgoal each skill covers: one number, one each, or None for all.
    reach: ArrayLike | None = None
    # For each skill, the only states where it can start. None: wherever it covers.
    starts: Sequence[ArrayLike] | None = None
    # Each skill's level: level 1 chooses among actions, and level k among level k − 1. None: all are level 1.
    level: ArrayLike | None = None


@dataclass(frozen=True, eq=False)
class Rewards:
    """One skill for each reward function, which earns as much as it can and stops where no gain is left."""

    # Each maps an array of states and an array of next states to the reward of each such step.
    functions: Sequence[Callable[[np.ndarray, np.ndarray], ArrayLike]]
    gamma: float = 0.9
    # For each skill, states where it always stops.
    stops: Sequence[ArrayLike] | None = None
    # Chosen only on ε-steps, and without Q-values.
    exploration_only: bool = False


Discovery = Hierarchy | Subgoals | Rewards | None
