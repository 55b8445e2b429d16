"""A domain: dynamics, names, a default task, and how long to train and evaluate on it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from skillexp.mdp.dynamics import Dynamics
from skillexp.mdp.graph import StateGraph, state_graph
from skillexp.mdp.task import Task
from skillexp.recipes import Recipe


class Schedule(NamedTuple):
    """A domain's defaults for `training.*` and `evaluation.*`."""

    epochs: int
    epoch_steps: int
    evaluation_mode: str
    evaluation_steps: int


class Backdrop(NamedTuple):
    """What the states of an environment are drawn on. A *point* holds the numbers of one observation."""

    bounds: np.ndarray  # [2, 2]: the lowest and the highest of the two numbers that are drawn
    plane: tuple[int, int]  # which those are: across, and down, or upwards if there are axes
    shapes: Sequence[tuple[np.ndarray, str]]  # polygons of (row, column), each with its colour
    has_axes: bool = False  # The two numbers then have units of their own, and are scaled to fill a square.
    points: np.ndarray = np.empty((0, 2))  # [states, dimensions]
    names: Sequence[str] = ()  # of the dimensions
    state_size: np.ndarray = np.ones(2)  # the height and width of a state's tile

    def positions_of(self, points: np.ndarray) -> np.ndarray:
        """The (row, column) of each of `points` [points, dimensions]."""
        places = np.asarray(points, float)[:, list(self.plane)]
        if self.has_axes:
            places = (places - self.bounds[0]) / (self.bounds[1] - self.bounds[0]) * [1, -1] + [0, 1]
        return places[:, ::-1]

    def box(self) -> np.ndarray:
        """The lowest and the highest (row, column)."""
        return np.array([[0.0, 0], [1, 1]]) if self.has_axes else self.bounds[:, ::-1]


class Layout(NamedTuple):
    """Where to draw each state."""

    positions: np.ndarray  # [states, 2] as (row, column); rows run downwards
    cells: bool  # whole-number positions on a map, where every other cell is wall
    backdrop: Backdrop | None = None

    @property
    def is_graph(self) -> bool:
        """Whether states are drawn as nodes with edges between them, and not as tiles."""
        return not self.cells and self.backdrop is None


@dataclass(frozen=True, eq=False)
class Domain:
    """A finite MDP with a default task. Make one with `build_domain`, which checks it."""

    dynamics: Dynamics = field(repr=False)
    task: Task = field(repr=False)
    state_names: Sequence[str] = field(repr=False)
    action_names: Sequence[str]
    schedule: Schedule
    layout: Layout | None = field(repr=False)
    time_limit: int | None = None  # steps after which the environment itself truncates an episode
    slip: float | None = None  # that of a map, whose moves follow from its floor; None for any other domain
    # The call that made it, where that is known. A changed copy, as from `replace`, has none.
    recipe: Recipe | None = field(default=None, init=False, repr=False)

    @property
    def states(self) -> int:
        return self.dynamics.states

    @cached_property
    def graph(self) -> StateGraph:
        return state_graph(self.dynamics, self.state_names)

    @cached_property
    def checksum(self) -> str:
        """A hash of all that decides a result: the dynamics, the task and the time limit, but no name."""
        digest = hashlib.sha256(repr((len(self.action_names), self.time_limit)).encode())
        for part in (*self.dynamics, *vars(self.task).values()):
            array = np.ascontiguousarray(() if part is None else part)
            digest.update(repr(array.shape).encode())
            digest.update(array.data)
        return digest.hexdigest()[:32]
