"""Tasks, and the MDP that a task makes of a domain's dynamics."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skillexp.mdp.dynamics import Dynamics

STEP_COST = 0.001
GOAL_REWARD = 1.0


@dataclass(frozen=True, eq=False)
class Task:
    """Where episodes start and what pays. Entering a goal adds `GOAL_REWARD` and ends the episode."""

    starts: np.ndarray  # int32
    start_probability: np.ndarray  # float64
    goals: np.ndarray  # int32; may be empty where `reward` is given
    step_cost: float = STEP_COST
    reward: np.ndarray | None = None  # float64 [outcomes], in place of the step cost


class MDP(NamedTuple):
    """Dynamics with a task's starts, rewards and endings. The shared fields are those of `Dynamics`."""

    first_move: np.ndarray
    first_outcome: np.ndarray
    next_state: np.ndarray
    probability: np.ndarray
    ends: np.ndarray
    reward: np.ndarray
    starts: np.ndarray
    start_bounds: np.ndarray  # [starts + 1]: the starts' probabilities, added up from 0 to 1


def make_mdp(dynamics: Dynamics, task: Task) -> MDP:
    is_goal = np.zeros(dynamics.states, np.bool_)
    is_goal[task.goals] = True
    scores = is_goal[dynamics.next_state]
    return MDP(
        dynamics.first_move,
        dynamics.first_outcome,
        dynamics.next_state,
        dynamics.probability,
        dynamics.ends | scores,
        GOAL_REWARD * scores + (-task.step_cost if task.reward is None else task.reward),
        task.starts,
        np.concatenate([[0], np.cumsum(task.start_probability[:-1]), [1]]),
    )
