"""Holding an action until the state changes, since one step seldom leaves a cell."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import portable, uniform
from skillexp.engine.interfaces import Response, World


class Holding(NamedTuple):
    """A world in which one action is up to `hold` steps of another, whose rewards add up."""

    world: World
    hold: int
    stream: np.ndarray

    @portable
    def reset(self) -> int:
        return self.world.reset()

    @portable
    def step(self, observation: int, action: int, most: int) -> Response:
        # A state hides part of the world, so evaluation must never take it that an action will repeat.
        uniform(self.stream)
        steps, total = 0, 0.0
        while True:
            reached, reward, terminated, truncated, arrived, _ = self.world.step(observation, action, 1)
            steps, total = steps + 1, total + reward
            if reached != observation or terminated or truncated or steps == min(self.hold, most):
                return Response(reached, total, terminated, truncated, arrived, steps)

    @portable
    def list_actions(self, observation: int, actions: np.ndarray) -> int:
        return self.world.list_actions(observation, actions)
