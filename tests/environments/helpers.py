"""Small environments whose right answers can be worked by hand."""

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from skillexp import Training, domains, run

SHORT = Training(4, 300)


class Corridor(gym.Env):
    """Actions go left and right from place 0 to the last. `show` makes the observation of a place."""

    def __init__(
        self, length=6, space=None, show=int, step_reward=-1.0, prize=10.0, first_action=0, log=None
    ):
        self.observation_space = space or spaces.Discrete(length)
        self.action_space = spaces.Discrete(2, start=first_action)
        self.length, self.show, self.step_reward, self.prize = length, show, step_reward, prize
        self.seeds, self.steps, self.closed = [], 0, False
        if log is not None:
            log.append(self)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seeds.append(seed)
        self.place = 0
        return self.show(0), self.info()

    def step(self, action):
        assert self.action_space.contains(action)
        self.steps += 1
        self.place = max(self.place + (1 if action > self.action_space.start else -1), 0)
        ended = self.place == self.length - 1
        return self.show(self.place), self.prize if ended else self.step_reward, ended, False, self.info()

    def info(self):
        return {}

    def close(self):
        self.closed = True


def line(**kwargs):
    """A corridor whose observation is a real number without bounds, beside one with bounds."""
    space = spaces.Box(np.array([-np.inf, 0]), np.array([np.inf, 1]), dtype=float)
    return Corridor(space=space, show=lambda place: np.array([place / 10, 0.5]), **kwargs)


def trained(make, kwargs=None, method="louvain", **settings):
    return run(domains.gymnasium(make, kwargs), method, **{"trials": 1, "training": SHORT} | settings)
