"""One trial's world, model and agent, which train together for a number of steps at a time."""

from typing import Any

import numpy as np

# The compiled loop is cached under a hash of what this module imports, which must cover all that it can call.
import skillexp.agents.building
import skillexp.agents.sarsa
import skillexp.models.known
import skillexp.worlds.live  # noqa: F401
from skillexp.compiled import hot
from skillexp.engine.driver import PROGRESS, Curves, Protocol, drive
from skillexp.engine.evaluation import Evaluator, new_evaluator
from skillexp.engine.interfaces import Agent, Handover, Model, World
from skillexp.mdp.task import MDP
from skillexp.models.counts import CountModel
from skillexp.skills.reshaping import resized
from skillexp.worlds.table import TableWorld

LEAST_STATES = 256  # for which a learned model makes room
_AT_THE_START = np.array([(0, 0, -1, -1)], PROGRESS)


class Learner:
    """The result does not depend on how the steps are divided among calls of `advance`."""

    def __init__(
        self,
        world: MDP | tuple[World, World],
        model: Model,
        agent: Agent,
        protocol: Protocol,
        streams: tuple[np.ndarray, np.ndarray],
    ) -> None:
        """`streams` are those of training and of evaluation. So is `world`, unless one table serves both."""
        self.model, self.agent, self.protocol, self._streams = model, agent, protocol, streams
        points = protocol.epochs // protocol.every
        self.curves = Curves(np.zeros(protocol.epochs), np.zeros(points), np.zeros(points))
        self.progress = _AT_THE_START.copy()
        self.steps = 0
        self.enter(world)

    @property
    def steps_left(self) -> int:
        return self.protocol.epochs * self.protocol.epoch_steps - self.steps

    @property
    def states(self) -> int:
        """How many states the agent has."""
        model = self.model
        return model.states_met if isinstance(model, CountModel) else len(self.agent.table.first_entry) - 1

    def enter(self, world: MDP | tuple[World, World]) -> None:
        """Make this the world, between two episodes."""
        self._world = world
        self._renew_evaluator()

    def hand_over(self, handover: Handover) -> None:
        """Give the agent another skill table, while none of its skills is running."""
        if isinstance(self.model, CountModel):
            table, used = handover.table, self.states
            room = (
                len(self.model.states) if used + 2 <= len(self.model.states) else max(2 * used, LEAST_STATES)
            )
            actions = len(self.model.actions)
            spare = 2 * actions + min(actions * (room - used), 8 * room + int(table.first_entry[used]))
            old_entry = np.full(table.first_entry[used] + spare, -1, np.int32)
            old_entry[:-spare] = handover.old_entry[: table.first_entry[used]]
            handover = handover._replace(table=resized(table, used, room, spare), old_entry=old_entry)
            self.model = self.model.with_room(room, spare)
        self.agent = self.agent.with_table(handover)
        self._renew_evaluator()

    def advance(self, steps: int, end_episode: bool = False) -> None:
        """Train for so many steps, or until the model is due for a rebuild. A held action may take more.

        With `end_episode`, the last of the steps truncates the episode.
        """
        until = self.steps + min(steps, self.steps_left)
        self._advance(until - end_episode, self.protocol)
        if self.steps == until - 1 and end_episode:
            at = self.progress[0]
            self._advance(
                until, self.protocol._replace(time_limit=1 + int(at.episode_steps) * (at.observation >= 0))
            )

    def is_due(self) -> bool:
        return isinstance(self.model, CountModel) and self.model.is_due() and self.agent.is_idle()

    def _advance(self, until: int, protocol: Protocol) -> None:
        world: Any = self._world
        loop: Any = _drive_in_table if isinstance(world, MDP) else _drive_in_worlds
        first, second = (world, self._streams[0]) if isinstance(world, MDP) else world
        loop = _COMPILED[loop] if isinstance(self.agent, tuple) else loop
        while self.steps < until:
            loop(
                first,
                second,
                self.model,
                self.agent,
                self.evaluator,
                protocol,
                self.curves,
                self.progress,
                until,
            )
            self.steps = int(self.progress["steps"][0])
            if self.steps >= until or self.is_due():
                return
            self._make_room()

    def _make_room(self) -> None:
        self.agent = self.agent.grown()
        if isinstance(self.model, CountModel):
            self.model = self.model._replace(tally=self.model.tally.with_room(1))
            # Only meeting a state can use up the rest of the room, and no skill runs in a new state.
            if self.model.is_full():
                table = self.agent.table
                self.hand_over(Handover(table, np.arange(len(table.skill), dtype=np.int32)))

    def _renew_evaluator(self) -> None:
        protocol = self.protocol
        self.evaluator = new_evaluator(
            self.agent,
            protocol.evaluation_steps,
            protocol.evaluation_runs,
            protocol.restart,
            self._streams[1],
        )


def _drive_in_table(
    mdp: MDP,
    stream: np.ndarray,
    model: Model,
    agent: Agent,
    evaluator: Evaluator,
    protocol: Protocol,
    curves: Curves,
    progress: np.ndarray,
    until: int,
) -> None:
    """Both worlds are made here, since passing the table to a kernel twice costs as much as 500 steps."""
    world, test_world = TableWorld(mdp, stream), TableWorld(mdp, evaluator.stream)
    drive(world, test_world, model, agent, evaluator, protocol, curves, progress, until)


def _drive_in_worlds(*parts: Any) -> None:
    """`drive` itself, from this module, so that its cache depends on every world and agent."""
    drive(*parts)


_COMPILED = {loop: hot(loop) for loop in (_drive_in_table, _drive_in_worlds)}
