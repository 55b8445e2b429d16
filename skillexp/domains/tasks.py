"""Choosing a domain's task by the names of its states."""

from dataclasses import replace
from typing import cast

import numpy as np
from scipy.sparse.csgraph import dijkstra

from skillexp.domains.naming import StateNames, states_named
from skillexp.environments.environment import Environment
from skillexp.errors import InputError
from skillexp.mdp.build import check_starts, in_hundreds
from skillexp.mdp.distances import Distances
from skillexp.mdp.domain import Domain, Schedule
from skillexp.mdp.dynamics import edge_matrix
from skillexp.mdp.task import Task, arrivals


def with_task[D: Domain | Environment](domain: D, start: StateNames = None, goal: StateNames = None) -> D:
    """The same states and moves, with other starts, other goals, or both.

    `start` and `goal` are each a state's name or a list of names. None keeps the domain's own.
    Named starts are equally likely. Of the domain's own starts, those that cannot reach a named goal are
    dropped. Evaluations are lengthened if the goal is too far away for them.
    """
    if start is None and goal is None:
        return domain
    if not isinstance(domain, Domain):
        raise InputError(
            f"{domain.name} has its own starts and goals, and no table in which to name others. "
            "Remove domain.start and domain.goal."
        )
    return cast(D, _with_named_task(domain, start, goal))


def _with_named_task(domain: Domain, start: StateNames, goal: StateNames) -> Domain:
    task, names = domain.task, domain.state_names
    if goal is not None:
        task = _with_goals(domain, np.sort(states_named("domain.goal", goal, names)))
    if start is not None:
        starts = states_named("domain.start", start, names)
        task = replace(task, starts=starts, start_probability=np.full(len(starts), 1 / len(starts)))
        check_starts(starts, task.goals, domain.dynamics.move_state(), names)
    if len(task.goals) == 0:
        return replace(domain, task=task)

    steps = _steps_to_goal(domain, task.goals)[task.starts]
    usable = np.isfinite(steps) & (steps > 0)
    if not (usable.any() if start is None else usable.all()):
        name = names[task.starts[np.argmin(usable)]]
        problem = "is also a goal" if steps[np.argmin(usable)] == 0 else "has no way to a goal"
        raise InputError(f"The start {name} {problem}. Choose another domain.start or domain.goal.")
    chances = task.start_probability[usable]
    task = replace(task, starts=task.starts[usable], start_probability=chances / chances.sum())
    if goal is not None:
        _check_goals_in_reach(task, domain)
    return replace(domain, task=task, schedule=_long_enough(domain, int(steps[usable].max())))


def _with_goals(domain: Domain, goals: np.ndarray) -> Task:
    """The domain's task with these goals. Rewards of the domain's own stay, but for its former prizes."""
    dynamics, task = domain.dynamics, domain.task
    if task.reward is None:
        return replace(task, goals=goals)
    enters = np.isin(dynamics.next_state, goals)
    if enters.any() and np.array_equal(enters, arrivals(dynamics, task)):
        return task  # Its rewards lead to these goals already, and must not pay for them twice.
    # A prize for ending elsewhere would draw the agent away.
    reward = np.where(dynamics.ends & ~enters, np.minimum(task.reward, 0), task.reward)
    return replace(task, goals=goals, reward=reward)


def _steps_to_goal(domain: Domain, goals: np.ndarray) -> np.ndarray:
    """The fewest steps from each state to the nearest goal; infinite where there is no way."""
    dynamics = domain.dynamics
    open_ = ~dynamics.ends | np.isin(dynamics.next_state, goals)
    backwards = edge_matrix(dynamics.next_state[open_], dynamics.outcome_state()[open_], domain.states)
    return dijkstra(backwards, indices=goals, unweighted=True, min_only=True)


def _check_goals_in_reach(task: Task, domain: Domain) -> None:
    lost = task.goals[np.isinf(Distances(domain.dynamics).from_states(task.starts)[task.goals])]
    if len(lost):
        raise InputError(
            f"The goal {domain.state_names[lost[0]]} cannot be reached from any start. "
            "Choose another domain.start or domain.goal."
        )


def _long_enough(domain: Domain, distance: int) -> Schedule:
    """The domain's schedule, with evaluations that cover `distance` twice unless a time limit cuts them."""
    steps = max(domain.schedule.evaluation_steps, in_hundreds(2 * distance))
    return domain.schedule if domain.time_limit else domain.schedule._replace(evaluation_steps=steps)
