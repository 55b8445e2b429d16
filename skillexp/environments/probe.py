"""Describing a Gymnasium environment, from its spaces and from a short spell of random play."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
lazy from gymnasium import spaces

from skillexp.environments.environment import Environment, Success
from skillexp.environments.instance import Answer, Instance, Seeds, random_play
from skillexp.environments.observations import dimensions_of
from skillexp.errors import InputError
from skillexp.mdp.domain import Schedule
from skillexp.source import own_source_digest

PROBE_STEPS = 2000
PROBE_SEEDS = Seeds(0, 0)
HASHED_STEPS = 200  # so few that the last digit of a sine, which differs between machines, cannot grow
MOST_ACTIONS = 10_000
SCHEDULE = Schedule(epochs=100, epoch_steps=2000, evaluation_mode="episode", evaluation_steps=1000)


@dataclass
class _Log:
    """What random play has shown."""

    seen_range: np.ndarray | None = None  # [2, dimensions]
    is_whole: bool = True  # every number that was observed
    going_on: list[float] = field(default_factory=list)  # the rewards of steps that did not terminate
    endings: list[float] = field(default_factory=list)  # and of those that did
    cut_after: list[int] = field(default_factory=list)  # the lengths of the episodes that were truncated
    longest: int = 0
    story: list[Answer] = field(default_factory=list)  # its first answers, rounded

    def see(self, numbers: np.ndarray) -> None:
        if np.isfinite(numbers).all():
            low, high = (numbers, numbers) if self.seen_range is None else self.seen_range
            self.seen_range = np.array([np.minimum(low, numbers), np.maximum(high, numbers)])
            self.is_whole = self.is_whole and bool((numbers == numbers.round()).all())


def describe(
    name: str, make: Callable[[], Any], env: Any, success: str | None, fixed_layout: bool | None
) -> Environment:
    """`env` is an instance from `make`. What this sees decides defaults, and teaches no agent."""
    minigrid = sys.modules.get("minigrid.minigrid_env")
    is_minigrid = minigrid is not None and isinstance(env.unwrapped, minigrid.MiniGridEnv)
    bare = Environment(
        name,
        make,
        _action_names(name, env, is_minigrid),
        SCHEDULE,
        checksum="",
        dimensions=dimensions_of(env.observation_space),
        seen_range=None,
        success=Success("none"),
        step_reward=0.0,
        highest_reward=0.0,
        first_action=int(env.action_space.start),
        fixed_layout=is_minigrid if fixed_layout is None else fixed_layout,
        is_minigrid=is_minigrid,
    )
    log = _play(bare, PROBE_STEPS)
    limit, step_reward = _time_limit(env, log, is_minigrid), float(np.median(log.going_on or [0]))
    rewards = [*log.going_on, *log.endings, *[1.0] * is_minigrid]
    rule = Success(success) if success else _guess_success(log, step_reward, is_minigrid)
    if (dimensions := bare.dimensions) and log.seen_range is None:
        log.see(np.zeros(len(dimensions.names)))
    elif dimensions and log.is_whole and log.seen_range is not None and np.ptp(log.seen_range, axis=0).any():
        dimensions = dimensions._replace(whole=np.ones_like(dimensions.whole))  # as in a grid of floats
    return replace(
        bare,
        schedule=SCHEDULE._replace(evaluation_steps=limit or SCHEDULE.evaluation_steps),
        checksum=_checksum(bare, env, log, (limit, rule)),
        dimensions=dimensions,
        seen_range=log.seen_range,
        success=rule,
        step_reward=step_reward,
        highest_reward=max(rewards, default=0.0),
        truncates=limit is not None,
    )


def _action_names(name: str, env: Any, is_minigrid: bool) -> tuple[str, ...]:
    space = env.action_space
    if not isinstance(space, spaces.Discrete):
        cure = "DiscretizeAction" if isinstance(space, spaces.Box) else "TransformAction"
        raise InputError(
            f"{name} has the actions {space!s:.60}, and only Discrete ones are possible. Give domain.id a "
            f"function that wraps it in gymnasium.wrappers.{cure}."
        )
    if space.n > MOST_ACTIONS:
        raise InputError(f"{name} has {space.n:,} actions, and the limit is {MOST_ACTIONS:,}. Offer fewer.")
    if is_minigrid and space == env.unwrapped.action_space and space.n <= len(env.unwrapped.actions):
        return tuple(action.name for action in env.unwrapped.actions)[: space.n]
    return tuple(str(action) for action in range(space.start, space.start + space.n))


def _play(environment: Environment, steps: int) -> _Log:
    log, length = _Log(), 0
    with Instance(environment, PROBE_SEEDS) as instance:
        for action, answer in random_play(instance, steps):
            length = 0 if action is None else length + 1
            log.longest = max(log.longest, length)
            if (numbers := _numbers(environment, answer.observation)) is not None:
                log.see(numbers)
            if len(log.story) < HASHED_STEPS:
                point = instance.point(answer.observation)
                seen = None if point is None else point.round(3).tolist()
                log.story.append(answer._replace(observation=seen, reward=round(answer.reward, 3)))
            if answer.terminated:
                log.endings.append(answer.reward)
            elif action is not None:
                log.going_on.append(answer.reward)
            if answer.truncated:
                log.cut_after.append(length)
    return log


def _numbers(environment: Environment, observation: Any) -> np.ndarray | None:
    if environment.dimensions is None:
        return None
    with suppress(TypeError, ValueError, LookupError):
        if len(point := environment.dimensions.vector(observation)) == len(environment.dimensions.names):
            return point
    raise InputError(
        f"{environment.name} gave the observation {observation!r:.60}, which does not fit its "
        "observation_space. Correct that."
    )


def _time_limit(env: Any, log: _Log, is_minigrid: bool) -> int | None:
    """One that is not stated shows as truncations that all come at the length of the longest episode."""
    limits = [env.spec and env.spec.max_episode_steps, is_minigrid and env.unwrapped.max_steps]
    if set(log.cut_after) == {log.longest} and (len(log.cut_after) > 1 or 2 * log.longest > PROBE_STEPS):
        limits.append(log.longest)
    return min(map(int, filter(None, limits)), default=None)


def _guess_success(log: _Log, step_reward: float, is_minigrid: bool) -> Success:
    steps, endings = np.array(log.going_on), np.array(log.endings)
    if is_minigrid or len(steps) == 0:
        return Success("paid")
    if (steps > 0).all() and len(endings) and (endings <= steps.max()).all():
        return Success("survived")
    if (steps < 0).all() and not (endings > 0).any():
        return Success("ended", step_reward, is_guess=True)
    return Success("none" if (steps > 0).any() and len(endings) == 0 else "paid")


def _checksum(environment: Environment, env: Any, log: _Log, facts: object) -> str:
    """Of its spaces and classes, the user's source of those, and how it plays if that repeats."""
    classes = [type(env)]
    while hasattr(env, "env") and env is not env.unwrapped:
        classes.append(type(env := env.env))
    code = [(kind.__qualname__, own_source_digest(kind.__module__)) for kind in classes]
    story = log.story if _play(environment, HASHED_STEPS).story == log.story else None
    given = environment.name, environment.fixed_layout, environment.action_names, environment.dimensions
    return hashlib.sha256(repr((given, facts, code, story)).encode()).hexdigest()[:32]
