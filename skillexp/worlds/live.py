"""An environment in one trial: its worlds of training and evaluation, and what their numbers stand for."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from skillexp.environments.abstractions import grid_of
from skillexp.environments.cells import bins_of, centres, count_cells
from skillexp.environments.environment import Environment
from skillexp.environments.instance import Instance, Seeds
from skillexp.environments.pictures import layout_of, scenery
from skillexp.environments.pinball_physics import new_physics
from skillexp.mdp.build import MAX_STATES
from skillexp.mdp.domain import Layout
from skillexp.settings import Cells
from skillexp.worlds.holding import Holding
from skillexp.worlds.pinball import PinballWorld
from skillexp.worlds.python import Numbering, StateKey, Stepper
from skillexp.worlds.replica import Replica

LONGEST_NAME = 1000


class _Names(dict[int, str]):
    """Each name is made when it is first asked for."""

    def __init__(self, name: Callable[[int], str]) -> None:
        self._name = name

    def __missing__(self, observation: int) -> str:
        return self.setdefault(observation, self._name(observation))


class LiveWorlds:
    """Pinball with cells is compiled. Anything else is stepped as Python."""

    def __init__(
        self,
        environment: Environment,
        abstraction: Any,
        instances: list[Instance],
        streams: tuple[np.ndarray, np.ndarray],
        evaluation_steps: int,
    ) -> None:
        self.environment, self.abstraction, self._instance = environment, abstraction, instances[0]
        self._grid = grid_of(environment, abstraction) if isinstance(abstraction, Cells) else None
        self._numbering, self._steppers = Numbering(), []
        self.state_names = _Names(lambda observation: self.name(self._key(observation)))
        worlds: list[Any]
        if environment.table and self._grid is not None and count_cells(self._grid) <= MAX_STATES:
            physics, self.observations = new_physics(environment.table), 2 * count_cells(self._grid)
            worlds = [PinballWorld(physics, self._grid, np.zeros(4), stream) for stream in streams]
            self.seen = tuple(world.ball for world in worlds)
        else:
            self.observations = MAX_STATES
            for instance, limit in zip(instances, (0, evaluation_steps), strict=True):
                self._steppers.append(Stepper(instance, abstraction, self._numbering, limit))
            worlds = [stepper.world for stepper in self._steppers]
            self.seen = tuple(stepper.values for stepper in self._steppers)
        self.training, self.testing = (
            Holding(world, abstraction.hold, stream) for world, stream in zip(worlds, streams, strict=True)
        )

    def check(self) -> None:
        """Raise what the environment has raised, if anything."""
        for stepper in self._steppers:
            stepper.check()

    def name(self, key: StateKey) -> str:
        state = (
            key.state if self._grid is None else tuple(bins_of(self._grid, np.array([key.state]))[0].tolist())
        )
        mask = "" if key.allowed is None else " mask " + "".join(str(int(each)) for each in key.allowed)
        text = repr(state)
        if len(text) > LONGEST_NAME:
            text = f"{text[:40]}… {hashlib.sha256(text.encode()).hexdigest()[:16]}"
        return f"{text}{mask}{' end' * key.terminated}"

    def replica(self, observations: np.ndarray) -> Replica:
        keys = [self._key(each) for each in observations.tolist()]
        return Replica(self.environment, self.abstraction, self._instance.seeds.layout, keys)

    def are_goals(self, observations: np.ndarray) -> np.ndarray:
        return np.isin(observations, list(self._numbering.goals)) if self._steppers else observations % 2 == 1

    def layout(self, observations: np.ndarray) -> Layout | None:
        """A cell is drawn at its centre, and any other state where it was first observed."""
        environment = self.environment
        if self._grid is not None and not environment.is_minigrid:
            points = centres(self._grid, np.array([self._key(each).state for each in observations.tolist()]))
        else:
            points = np.array([self._numbering.points[each] for each in observations.tolist()])
        if points.ndim != 2 or not np.isfinite(points).all() or points.shape[1] < 2:
            return None
        names = environment.dimensions.names if environment.dimensions else []
        if environment.is_minigrid:
            names = ["x", "y", "direction"]
            self._instance.reset()
        return layout_of(points, names, environment.plane, scenery(environment, self._instance.env))

    def _key(self, observation: int) -> StateKey:
        if self._steppers:
            return self._numbering.keys[observation]
        return StateKey(observation >> 1, None, bool(observation & 1))


@contextmanager
def live_worlds(
    environment: Environment,
    abstraction: Any,
    seeds: tuple[Seeds, Seeds],
    streams: tuple[np.ndarray, np.ndarray],
    evaluation_steps: int,
) -> Iterator[LiveWorlds]:
    """`seeds` and `streams` are those of training and of evaluation. The instances are closed afterwards."""
    with ExitStack() as stack:
        instances = [stack.enter_context(Instance(environment, own)) for own in seeds]
        yield LiveWorlds(environment, abstraction, instances, streams, evaluation_steps)
