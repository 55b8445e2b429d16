"""What the driver loop asks of a world, a model and an agent.

Each may be a named tuple whose methods are compiled, or any Python object with the same methods. An
*observation* is the world's own number for a state; a *state* is the number that the agent knows it by.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol, Self

import numpy as np

from skillexp.compiled import interface
from skillexp.engine.call_stack import CallStack
from skillexp.engine.rollouts import Rollouts
from skillexp.skills.table import SkillTable


class Response(NamedTuple):
    """What the world answers to an action."""

    observation: int
    reward: float
    terminated: bool  # the episode is over, and nothing more can be earned
    truncated: bool  # the world has cut the episode off
    arrived: bool  # the episode is over, and was a success
    steps: int  # that the action took, which is more than 1 if it was held


class Step(NamedTuple):
    """One step of training, as the model and the agent see it."""

    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    truncated: bool  # the episode was cut off, though more could have been earned
    steps: int  # of the world, which is more than 1 if the action was held


class Handover(NamedTuple):
    """A new skill table, and how it relates to the one that the agent has."""

    table: SkillTable
    old_entry: np.ndarray  # int32 [entries]: the entry whose values each takes over, or −1
    # For each skill, a number that stays with it across rebuilds. None if the skills are the same as before.
    keys: np.ndarray | None = None
    # If given, `revalue(state_values, gamma, values)` sets Q-values by the learned model.
    revalue: Callable[[np.ndarray, float, np.ndarray], None] | None = None
    # If there are frontier skills: they come right after the actions, and before this skill.
    frontier_stop: int | None = None
    doubt: bool = False  # the world seems to have changed, so every action is worth trying again

    def carried(self, old: np.ndarray, fill: float) -> np.ndarray:
        """An array over the new entries, from one over the old."""
        return np.append(old, old.dtype.type(fill))[self.old_entry]


@interface
class World(Protocol):
    def reset(self) -> int:
        """Begin an episode, and return its first observation."""

    def step(self, observation: int, action: int, most: int) -> Response:
        """Take an action where the last `reset` or `step` led, for at most `most` steps."""

    def list_actions(self, observation: int, actions: np.ndarray) -> int:
        """Write the actions that are allowed now into `actions`, in rising order. Return how many."""


@interface
class Agent(Protocol):
    @property
    def table(self) -> SkillTable: ...

    @property
    def stack(self) -> CallStack: ...

    @property
    def uses(self) -> np.ndarray:
        """How many of the agent's own choices in training were of each level."""

    def act(self, state: int) -> int:
        """The next action in training: the running skill's, or the first of a new choice."""

    def observe(self, step: Step) -> None:
        """Learn from the step that the last action led to."""

    def choose_greedily(self, state: int, rollouts: Rollouts, steps_left: int, stream: np.ndarray) -> int:
        """The entry of the skill table that the greedy policy starts. It must not change the agent."""

    def add_state(self, state: int, actions: np.ndarray) -> None:
        """Take in the next state, for which the table has room."""

    def is_idle(self) -> bool:
        """Whether no skill is running."""

    def with_table(self, handover: Handover) -> Self:
        """The same agent with other skills, or with more room for states. It must be idle."""

    def is_full(self) -> bool:
        """Whether `grown` must be called before the next step, since a kernel cannot allocate."""

    def grown(self) -> Self: ...

    def final_values(self, states: int) -> np.ndarray:
        """A value for each entry of the skill table, highest for the greedy choice in each state so far."""


@interface
class Model(Protocol):
    def locate(self, world: World, agent: Agent, observation: int) -> int:
        """The state of an observation made in training. A new state is shown to the agent first."""

    def state_of(self, observation: int) -> int:
        """The state of an observation made in evaluation, or −1 if training has never been there."""

    def observe(self, step: Step) -> None: ...

    def is_full(self) -> bool:
        """Whether it needs more room before the next step."""

    def is_due(self) -> bool:
        """Whether it has changed enough for the skills to be rebuilt."""
