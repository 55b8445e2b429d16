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


class Layout(NamedTuple):
    """Where to draw each state."""

    positions: np.ndarray  # [states, 2] as (row, column); rows run downwards
    cells: bool  # whole-number positions on a map, where every other cell is wall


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
