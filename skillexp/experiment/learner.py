"""One trial's world, model and agent, which train together for a number of steps at a time."""

import numpy as np

# The compiled loop is cached under a hash of what this module imports, which must cover all that it can call.
import skillexp.agents.building
import skillexp.models.known  # noqa: F401
from skillexp.compiled import hot
from skillexp.engine.driver import PROGRESS, Curves, Protocol, drive
from skillexp.engine.evaluation import new_evaluator
from skillexp.engine.interfaces import Agent, Model
from skillexp.mdp.task import MDP
from skillexp.worlds.table import TableWorld


class Learner:
    """The result does not depend on how the steps are divided among calls of `advance`."""

    def __init__(
        self, mdp: MDP, model: Model, agent: Agent, protocol: Protocol, streams: tuple[np.ndarray, np.ndarray]
    ) -> None:
        """`streams` are the random streams of training and of evaluation."""
        self.model, self.agent, self.protocol = model, agent, protocol
        self.world, self.test_world = (TableWorld(mdp, stream) for stream in streams)
        self.evaluator = new_evaluator(
            agent, protocol.evaluation_steps, protocol.evaluation_runs, protocol.restart, streams[1]
        )
        self.curves = Curves(np.zeros(protocol.epochs), *np.zeros((2, protocol.epochs // protocol.every)))
        self.progress = np.array([(0, 0, -1, -1)], PROGRESS)
        self.steps = 0

    @property
    def steps_left(self) -> int:
        return self.protocol.epochs * self.protocol.epoch_steps - self.steps

    def advance(self, steps: int) -> None:
        until = self.steps + min(steps, self.steps_left)
        loop = _compiled_drive if isinstance(self.agent, tuple) else drive
        while self.steps < until:
            parts = self.world, self.model, self.agent, self.test_world, self.evaluator
            loop(*parts, self.protocol, self.curves, self.progress, until)
            self.steps = int(self.progress["steps"][0])
            if self.steps < until:
                self.agent = self.agent.grown()


@hot
def _compiled_drive(world, model, agent, test_world, evaluator, protocol, curves, progress, until):  # type: ignore[no-untyped-def]
    drive(world, model, agent, test_world, evaluator, protocol, curves, progress, until)
