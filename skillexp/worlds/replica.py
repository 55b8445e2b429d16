"""A trial's environment, kept so that its trained agent can act there again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from skillexp.environments.environment import Environment
from skillexp.environments.instance import Instance
from skillexp.worlds.holding import Holding
from skillexp.worlds.python import Numbering, StateKey, Stepper


@dataclass(frozen=True, eq=False)
class Replica:
    environment: Environment
    abstraction: Any
    layout_seed: int
    keys: Sequence[StateKey]  # of the agent's states


class Visit:
    """One episode in an instance of a replica. States are the agent's, or −1 for one that it never met."""

    def __init__(self, replica: Replica, instance: Instance, steps: int, stream: np.ndarray) -> None:
        self._known, self._steps_left, numbering = len(replica.keys), steps, Numbering()
        for key in replica.keys:
            numbering.add(key, None)
        self.stepper = Stepper(instance, replica.abstraction, numbering, steps)
        self.points = self.stepper.trail = []
        self.held: list[int] = []
        self.terminated = False
        self._world = Holding(self.stepper.world, replica.abstraction.hold, stream)
        self._observation = self._world.reset()
        self.stepper.check()

    @property
    def state(self) -> int:
        return self._observation if self._observation < self._known else -1

    def step(self, action: int) -> tuple[int, float, bool]:
        """The next state, the reward, and whether the episode is over."""
        response = self._world.step(self._observation, action, self._steps_left)
        self.stepper.check()
        self._observation, self._steps_left = response.observation, self._steps_left - response.steps
        self.held.append(response.steps)
        self.terminated = response.terminated
        return self.state, response.reward, response.terminated or response.truncated

    def allowed_actions(self, state: int) -> np.ndarray:
        return np.flatnonzero(self.stepper.world.allowed)
