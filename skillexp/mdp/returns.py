"""The best and worst expected evaluation result that any policy can get, exactly."""

import numpy as np

from skillexp.compiled import hot, kernel
from skillexp.mdp.dynamics import owners
from skillexp.mdp.grouping import group_by
from skillexp.mdp.task import MDP


def extreme_returns(mdp: MDP, steps: int, restart: bool) -> tuple[float, float]:
    """The highest and lowest expected total reward in `steps` steps, by backward induction.

    With `restart`, a new episode begins whenever one ends; without, the first episode is all that counts.
    """
    states = len(mdp.first_move) - 1
    # Values are kept relative to earning the usual reward at each step. Most then stay as they are from one
    # step to the next, and only states just before a change need work. Endings count as one more state.
    usual = float(np.partition(mdp.reward, len(mdp.reward) // 2)[len(mdp.reward) // 2])
    arrivals, first_before = group_by(np.where(mdp.ends, np.int32(states), mdp.next_state), states + 1)
    before = owners(mdp.first_outcome[mdp.first_move])[arrivals]
    best, worst = (
        sign
        * _induct(mdp._replace(reward=sign * mdp.reward), first_before, before, steps, restart, sign * usual)
        for sign in (1.0, -1.0)
    )
    return best, worst


@hot
def _backup(mdp: MDP, values: np.ndarray, state: int, usual: float) -> float:
    best = -np.inf
    for move in range(mdp.first_move[state], mdp.first_move[state + 1]):
        value = 0.0
        for outcome in range(mdp.first_outcome[move], mdp.first_outcome[move + 1]):
            later = values[-1] if mdp.ends[outcome] else values[mdp.next_state[outcome]]
            value += mdp.probability[outcome] * (mdp.reward[outcome] - usual + later)
        best = max(best, value)
    return best


@hot
def _start_value(mdp: MDP, values: np.ndarray) -> float:
    value = 0.0
    for index in range(len(mdp.starts)):
        value += (mdp.start_bounds[index + 1] - mdp.start_bounds[index]) * values[mdp.starts[index]]
    return value


@kernel
def _induct(
    mdp: MDP, first_before: np.ndarray, before: np.ndarray, steps: int, restart: bool, usual: float
) -> float:
    ending = len(mdp.first_move) - 1
    values, fresh = np.zeros(ending + 1), np.zeros(ending + 1)
    changed, stale, stale_at = np.arange(ending + 1), np.arange(ending + 1), np.zeros(ending + 1, np.int64)
    changes = ending + 1
    for step in range(1, steps + 1):
        count = 0
        for state in changed[:changes]:
            for earlier in before[first_before[state] : first_before[state + 1]]:
                if stale_at[earlier] != step:
                    stale_at[earlier] = step
                    stale[count], fresh[count] = earlier, _backup(mdp, values, earlier, usual)
                    count += 1
        changes = 0
        for index in range(count):
            changed[changes] = stale[index]
            changes += values[stale[index]] != fresh[index]
            values[stale[index]] = fresh[index]
        after_ending = _start_value(mdp, values) if restart else -usual * step
        changed[changes] = ending
        changes += values[ending] != after_ending
        values[ending] = after_ending
    return _start_value(mdp, values) + usual * steps
