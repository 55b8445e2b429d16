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
    action: np.ndarray
    first_outcome: np.ndarray
    next_state: np.ndarray
    probability: np.ndarray
    ends: np.ndarray
    arrives: np.ndarray  # bool [outcomes]: it ends the episode, and counts as a success
    reward: np.ndarray
    starts: np.ndarray
    start_bounds: np.ndarray  # [starts + 1]: the starts' probabilities, added up from 0 to 1
    # int32 [states × actions]: the move of each allowed action. Empty if few actions are allowed in a state.
    move_of: np.ndarray
    actions: int
    ways: int  # how many outcomes each move has, or 0 if that differs


def make_mdp(dynamics: Dynamics, task: Task) -> MDP:
    arrives = arrivals(dynamics, task)
    step_reward = -task.step_cost if task.reward is None else task.reward
    ways = np.diff(dynamics.first_outcome)
    return MDP(
        dynamics.first_move,
        dynamics.action,
        dynamics.first_outcome,
        dynamics.next_state,
        dynamics.probability,
        dynamics.ends | arrives,
        arrives,
        (GOAL_REWARD if len(task.goals) else 0.0) * arrives + step_reward,
        task.starts,
        np.concatenate([[0], np.cumsum(task.start_probability[:-1]), [1]]),
        *_moves_by_action(dynamics),
        int(ways[0]) if (ways == ways[0]).all() else 0,
    )


def _moves_by_action(dynamics: Dynamics) -> tuple[np.ndarray, int]:
    moves, actions = len(dynamics.action), int(dynamics.action.max()) + 1
    if dynamics.states * actions > 8 * moves:
        return np.empty(0, np.int32), actions
    move_of = np.zeros(dynamics.states * actions, np.int32)
    move_of[dynamics.move_state() * actions + dynamics.action] = np.arange(moves, dtype=np.int32)
    return move_of, actions


def arrivals(dynamics: Dynamics, task: Task) -> np.ndarray:
    """Whether each outcome reaches a goal.

    A task with rewards of its own may name no goals. Then every ending that pays more than 0 is one. If none
    does, the goals are the states of the endings that cost least.
    """
    is_goal = np.zeros(dynamics.states, np.bool_)
    if len(task.goals) or task.reward is None:
        is_goal[task.goals] = True
        return is_goal[dynamics.next_state]
    best = task.reward.max(where=dynamics.ends, initial=-np.inf)
    if best > 0:
        return dynamics.ends & (task.reward > 0)
    is_goal[dynamics.next_state[dynamics.ends & (task.reward == best)]] = True
    return dynamics.ends & is_goal[dynamics.next_state]
