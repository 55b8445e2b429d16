"""An environment that runs as Python, as a world that the compiled loop can step.

The loop calls back into Python for each step. The other way round, Python would hand all the agent's arrays
to a kernel twice a step, which takes longer than most environments do.
"""

import ctypes
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from skillexp.compiled import portable
from skillexp.engine.interfaces import Response
from skillexp.environments.abstractions import state_function
from skillexp.environments.instance import Answer, Instance
from skillexp.errors import InputError
from skillexp.mdp.build import check_size

RESET = -1  # in place of an action
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
# The callback returns the observation times 8, plus these.
_TERMINATED, _TRUNCATED, _ARRIVED = 1, 2, 4


class PythonWorld(NamedTuple):
    call: Any  # `Stepper.advance`, as a C function
    reward: np.ndarray  # [1]: of the last step
    allowed: np.ndarray  # bool [actions]: after it

    @portable
    def reset(self) -> int:
        return self.call(RESET) >> 3

    @portable
    def step(self, observation: int, action: int, most: int) -> Response:
        code = self.call(action)
        ending = code & _TERMINATED > 0, code & _TRUNCATED > 0, code & _ARRIVED > 0
        return Response(code >> 3, self.reward[0], ending[0], ending[1], ending[2], 1)

    @portable
    def list_actions(self, observation: int, actions: np.ndarray) -> int:
        count = 0
        for action in range(len(self.allowed)):
            if self.allowed[action]:
                actions[count], count = action, count + 1
        return count


class StateKey(NamedTuple):
    """All that tells one observation from another. An ending is never the same as a state that goes on."""

    state: Hashable
    allowed: tuple[bool, ...] | None
    terminated: bool


class Numbering:
    """The observations that a trial's instances have made, in the order met."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = {}
        self.keys: list[StateKey] = []
        self.points: list[np.ndarray | None] = []  # where each was first made
        self.goals: set[int] = set()  # the endings that were successes
        self.paid: set[bool] = set()  # whether they paid, if success is a guess

    def add(self, key: StateKey, point: np.ndarray | None) -> int:
        check_size(len(self.keys) + 1, "Use a coarser abstraction.")
        number = self.numbers[key] = len(self.keys)
        self.keys.append(key)
        self.points.append(point)
        return number


class Stepper:
    """Steps an instance for its `world`. No error can pass through a kernel, so one waits for `check`."""

    def __init__(self, instance: Instance, abstraction: Any, numbering: Numbering, limit: int = 0) -> None:
        """With a `limit`, an episode is truncated after so many steps."""
        environment = instance.environment
        self.instance, self._numbering, self._limit = instance, numbering, limit
        self.values = np.zeros(len(environment.dimensions.names) if environment.dimensions else 0)
        self._state_of = state_function(instance, abstraction, self.values)
        self._reward, self._allowed = np.zeros(1), np.ones(len(environment.action_names), np.bool_)
        self.world = PythonWorld(_CALLBACK(self.advance), self._reward, self._allowed)
        self.trail: list[np.ndarray | None] | None = None  # if it is a list, each point is added to it
        self._shown: object = None  # the mask that `_allowed` holds
        self._steps = 0
        self._error: BaseException | None = None

    def advance(self, action: int) -> int:
        try:
            if self._error is None:
                return self._advance(action)
        except BaseException as error:  # An environment may raise anything.
            self._error = error
        self._allowed[:] = True
        return _TRUNCATED

    def check(self) -> None:
        """Raise what the environment or the abstraction raised, if either has."""
        if self._error is not None:
            raise self._error

    def _advance(self, action: int) -> int:
        self._steps = 0 if action == RESET else self._steps + 1
        answer = self.instance.reset() if action == RESET else self.instance.step(action)
        observation, allowed, self._reward[0], terminated, truncated, _ = answer
        if self.trail is not None:
            self.trail.append(self.instance.point(observation))
        key = self._state_of(observation), allowed, terminated
        if (number := self._numbering.numbers.get(key)) is None:
            number = self._numbering.add(StateKey(*key), self.instance.point(observation))
        if (shown := False if terminated else allowed or True) != self._shown:
            self._allowed[:] = self._shown = shown
        if not (terminated or truncated or 0 < self._limit == self._steps):
            return number << 3
        arrived = self._has_arrived(answer)
        if arrived and terminated:
            self._numbering.goals.add(number)
        return number << 3 | (_TERMINATED if terminated else _TRUNCATED) | _ARRIVED * arrived

    def _has_arrived(self, last: Answer) -> bool:
        rule, least_reward, is_guess = self.instance.environment.success
        if last.flagged is not None:
            return last.flagged
        if rule == "survived" or not last.terminated:
            return rule == "survived" and not last.terminated
        arrived = last.reward > 0 if rule == "paid" else rule == "ended" and last.reward >= least_reward
        if arrived and is_guess:
            self._numbering.paid.add(last.reward > 0)
            if len(self._numbering.paid) > 1:
                raise InputError(
                    f"Some endings of {self.instance.environment.name} pay and others do not, so it is "
                    "unclear which are successes. Set domain.success=paid, or domain.success=ended for all."
                )
        return arrived
