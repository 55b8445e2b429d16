"""The greedy policy that an agent has learned, and an episode of it."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from math import nan
from typing import Any, NamedTuple, Protocol

import numpy as np

from skillexp.agents.q_table import greedy, new_q_table
from skillexp.agents.sarsa import Sarsa
from skillexp.compiled import draw_index, new_stream
from skillexp.engine.call_stack import Follower
from skillexp.environments.instance import Instance, Seeds
from skillexp.errors import InputError
from skillexp.mdp.domain import Domain
from skillexp.mdp.task import Task, make_mdp
from skillexp.rules import whole
from skillexp.skills.table import SkillTable, action_entries
from skillexp.worlds.replica import Replica, Visit
from skillexp.worlds.table import TableWorld

UNKNOWN = -1  # in place of a state that the trial's domain does not have, or that was not reported

# What an environment answers to an action: (next state, reward, whether the episode is over). It may also be
# the next state alone, or None once the episode is over.
Answer = tuple[int, float, bool] | int | None


class Trained(Protocol):
    @property
    def domain(self) -> Domain: ...
    @property
    def task(self) -> Task: ...
    @property
    def skills(self) -> SkillTable: ...
    @property
    def values(self) -> np.ndarray: ...


class Episode(NamedTuple):
    """One episode. States, actions and skills are numbered as in the trial's domain and skill table."""

    states: np.ndarray  # [steps + 1]
    actions: np.ndarray  # [steps]
    rewards: np.ndarray  # [steps]; NaN where the environment did not report one
    skills: list[tuple[int, ...]]  # running at each step, outermost first; () for an action chosen by itself
    ended: bool  # whether the environment ended it; otherwise it ran out of steps
    # In an environment: for how many of its steps each action was held, and the numbers of every observation.
    held: np.ndarray | None = None  # [steps]
    points: np.ndarray | None = None  # [the sum of `held` + 1, dimensions]


def greedy_actions(table: SkillTable, values: np.ndarray) -> np.ndarray:
    """The action that the best choice in each state begins with; −1 at endings. The first of ties counts."""
    actions, acting = np.full(len(table.first_entry) - 1, -1), np.diff(table.first_entry) > 0
    actions[acting] = table.skill[action_entries(table, new_q_table(table, values).top["leader"][acting])]
    return actions


def play(
    trial: Trained,
    first_state: int | None = None,
    step: Callable[[int], Answer] | None = None,
    seed: int | None = 0,
    *,
    steps: int | None = None,
    env: Any = None,
) -> Episode:
    """Act greedily for one episode of at most `steps` steps, as evaluation does.

    Without `step`, the episode is in the trial's own domain, by default from a start of its task and for as
    long as the domain's evaluations. With it, the episode is in an outside environment, from `first_state`:
    `step(action)` returns (next state, reward, over), or only the next state, and then None at the end.
    `seed` breaks ties, draws the action in a state that the agent never saw, and drives the own domain.

    A trial in an environment plays in a new instance of it, or in yours, `env`, which may render.
    """
    whole(1).or_none().check("steps", steps)
    whole(UNKNOWN if step else 0, trial.domain.states - 1).or_none().check("first_state", first_state)
    stream = new_stream(np.random.default_rng(seed))
    replica = getattr(trial, "replica", None)
    if replica and step is None and first_state is None:
        return _in_environment(trial, replica, env, steps or trial.domain.schedule.evaluation_steps, stream)
    if env is not None or (replica and step is None):
        raise InputError("An environment chooses its own start, and only its trials take `env`. Remove one.")
    if step is None:
        first_state, step = _own_world(trial, first_state, stream)
        steps = steps or trial.domain.schedule.evaluation_steps
    elif first_state is None:
        raise InputError("With a `step` of your own, give the state in which it starts as first_state.")
    return _episode(trial, int(first_state), step, steps, stream, partial(_allowed_actions, trial.domain))


def _in_environment(trial: Any, replica: Replica, env: Any, steps: int, stream: np.ndarray) -> Episode:
    environment = replica.environment if env is None else replace(replica.environment, make=lambda: env)
    instance = Instance(environment, Seeds(replica.layout_seed, draw_index(stream, 2**31)))
    with instance if env is None else nullcontext():
        visit = Visit(replica, instance, steps, stream)
        choose = (
            partial(trial.agent.greedy_entry, visit.stepper.values)
            if isinstance(trial.agent, Sarsa)
            else None
        )
        episode = _episode(trial, visit.state, visit.step, None, stream, visit.allowed_actions, choose)
    points = None if visit.points[0] is None else np.array(visit.points)
    return episode._replace(ended=visit.terminated, held=np.array(visit.held), points=points)


def _own_world(trial: Trained, start: int | None, stream: np.ndarray) -> tuple[int, Callable[[int], Answer]]:
    world = TableWorld(make_mdp(trial.domain.dynamics, trial.task), stream)
    state = world.reset() if start is None else start

    def step(action: int) -> Answer:
        nonlocal state
        state, reward, terminated, *_ = world.step(state, action, 1)
        return state, reward, terminated

    return state, step


def _episode(
    trial: Trained,
    state: int,
    step: Callable[[int], Answer],
    most: int | None,
    stream: np.ndarray,
    allowed_in: Callable[[int], np.ndarray],
    choose: Callable[[int, np.ndarray], int] | None = None,
) -> Episode:
    """`choose(state, stream)` gives an entry of the skill table, by default one with the highest value."""
    table, over = trial.skills, False
    choose, follower = choose or partial(greedy, new_q_table(table, trial.values)), Follower(table)
    states, actions, rewards, skills = [state], list[int](), list[float](), list[tuple[int, ...]]()
    while not over and len(actions) != most:
        if follower.running:
            action = follower.go_on(state)
        elif state != UNKNOWN and table.first_entry[state] < table.first_entry[state + 1]:
            action = follower.start(choose(state, stream), state)
        elif len(allowed := allowed_in(state)):
            action = int(allowed[draw_index(stream, len(allowed))])
        else:
            over = True
            break
        actions.append(action)
        skills.append(follower.skills)
        state, reward, over = _in_full(step(action))
        states.append(state)
        rewards.append(reward)
        if state == UNKNOWN:
            follower.stop()
        else:
            follower.arrive(state)
    return Episode(np.array(states), np.array(actions, int), np.array(rewards, float), skills, over)


def _allowed_actions(domain: Domain, state: int) -> np.ndarray:
    if state == UNKNOWN:
        return np.arange(len(domain.action_names))
    return domain.dynamics.action[slice(*domain.dynamics.first_move[state : state + 2])]


def _in_full(answer: Answer) -> tuple[int, float, bool]:
    if answer is None:
        return UNKNOWN, nan, True
    if isinstance(answer, tuple):
        state, reward, over = answer
        return int(state), float(reward), bool(over)
    return int(answer), nan, False
