"""The model of an agent that is told the true dynamics."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import index, portable
from skillexp.engine.interfaces import Agent, Step, World


class TrueModel(NamedTuple):
    """The agent's states are the world's own, and there is nothing to learn."""

    states: int
    # int64 [states], counted in training. With None the compiler leaves the count out, which saves 5%.
    visits: np.ndarray | None = None

    @portable
    def locate(self, world: World, agent: Agent, observation: int) -> int:
        _count(self.visits, observation)
        return index(observation)

    @portable
    def state_of(self, observation: int) -> int:
        return index(observation)

    @portable
    def observe(self, step: Step) -> None:
        pass

    @portable
    def is_full(self) -> bool:
        return False

    @portable
    def is_due(self) -> bool:
        return False


@portable
def _count(visits: np.ndarray | None, state: int) -> None:
    if visits is not None:
        visits[index(state)] += 1
