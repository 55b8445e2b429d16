"""One seeded instance of an environment, whose answers are put into one form."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from math import isfinite
from typing import Any, NamedTuple

import numpy as np

from skillexp.environments.environment import Environment
from skillexp.errors import InputError

MOST_DRAWN = 100  # numbers in an observation; of a larger one, such as an image, no copy is kept


class Answer(NamedTuple):
    observation: Any
    allowed: tuple[bool, ...] | None  # the action mask, if there is one
    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False
    flagged: bool | None = None  # what `info` says of success, once the episode is over


class Seeds(NamedTuple):
    layout: int  # the same for a trial's training and evaluation
    own: int


class Instance:
    """Actions are numbered from 0. Use it in a `with` block, which closes the environment."""

    def __init__(self, environment: Environment, seeds: Seeds) -> None:
        self.environment, self.env, self.seeds = environment, environment.make(), seeds
        self._rng: np.random.Generator | None = None
        self._masks: Callable[[], Any] | None = None
        if hasattr(self.env, "has_wrapper_attr") and self.env.has_wrapper_attr("action_masks"):
            self._masks = self.env.get_wrapper_attr("action_masks")

    def __enter__(self) -> Instance:
        return self

    def __exit__(self, *error: object) -> None:
        self.env.close()

    def reset(self) -> Answer:
        is_first, self._rng = self._rng is None, self._rng or np.random.default_rng(self.seeds.own)
        if self.environment.fixed_layout:
            observation, info = self.env.reset(seed=self.seeds.layout)
            self.env.np_random = self._rng  # Only the layout repeats, and not what happens in it.
        else:
            observation, info = self.env.reset(seed=self.seeds.own if is_first else None)
        return Answer(observation, self._allowed(observation, info))

    def step(self, action: int) -> Answer:
        observation, reward, terminated, truncated, info = self.env.step(
            action + self.environment.first_action
        )
        if not isfinite(reward := float(reward)):
            raise InputError(f"{self.environment.name} gave the reward {reward}. Make it a finite number.")
        if not (terminated or truncated):
            return Answer(observation, self._allowed(observation, info), reward)
        flag = info.get("is_success", info.get("success"))
        allowed = None if terminated else self._allowed(observation, info)
        flagged = None if flag is None else bool(flag)
        return Answer(observation, allowed, reward, bool(terminated), not terminated, flagged)

    def point(self, observation: Any) -> np.ndarray | None:
        """The numbers by which the present state is drawn: on MiniGrid, the agent's place and direction."""
        if self.environment.is_minigrid:
            return np.array([*self.env.unwrapped.agent_pos, self.env.unwrapped.agent_dir], float)
        dimensions = self.environment.dimensions
        return dimensions.vector(observation) if dimensions and len(dimensions.names) <= MOST_DRAWN else None

    def _allowed(self, observation: Any, info: Mapping[str, Any]) -> tuple[bool, ...] | None:
        """A mask may stand in `info`, in a dict observation, or behind a method `action_masks`."""
        mask = info.get("action_mask")
        if mask is None and isinstance(observation, dict):
            mask = observation.get("action_mask")
        if mask is None and self._masks:
            mask = self._masks()
        if mask is None:
            return None
        allowed, actions = tuple(np.asarray(mask, bool).ravel().tolist()), len(self.environment.action_names)
        if len(allowed) != actions or not any(allowed):
            raise InputError(
                f"{self.environment.name} gave the action mask {mask!r:.60}. It needs an item for each of "
                f"{actions} actions, and must allow one unless the episode has terminated."
            )
        return allowed


def random_play(instance: Instance, steps: int) -> Iterator[tuple[int | None, Answer]]:
    """Yield (action, answer) for so many uniformly random steps, and (None, answer) for each reset.

    An error of the environment ends it early. That is left for a run to meet, so that it fails no other.
    """
    rng, everything = np.random.default_rng(0), range(len(instance.environment.action_names))
    answer = None
    with suppress(Exception):
        for chance in rng.random(steps).tolist():
            if answer is None or answer.terminated or answer.truncated:
                yield None, (answer := instance.reset())
            allowed = [action for action in everything if answer.allowed is None or answer.allowed[action]]
            action = allowed[int(chance * len(allowed))]
            yield action, (answer := instance.step(action))
