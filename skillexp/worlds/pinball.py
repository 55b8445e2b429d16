"""Pinball as a compiled world, whose observations are cells."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot
from skillexp.engine.interfaces import Response
from skillexp.environments.cells import cell_of
from skillexp.environments.pinball_physics import ACTIONS, Physics, move_ball, place_ball

_ACTIONS = len(ACTIONS)


class PinballWorld(NamedTuple):
    """The observation is twice the cell's number, and one more in the target."""

    physics: Physics
    grid: np.ndarray
    ball: np.ndarray  # (x, y, ẋ, ẏ)
    stream: np.ndarray

    @hot
    def reset(self) -> int:
        place_ball(self.physics, self.ball, self.stream)
        return 2 * cell_of(self.grid, self.ball)

    @hot
    def step(self, observation: int, action: int, most: int) -> Response:
        reward, arrived = move_ball(self.physics, self.ball, action)
        return Response(2 * cell_of(self.grid, self.ball) + arrived, reward, arrived, False, arrived, 1)

    @hot
    def list_actions(self, observation: int, actions: np.ndarray) -> int:
        for action in range(_ACTIONS):
            actions[action] = action
        return 0 if observation & 1 else _ACTIONS
