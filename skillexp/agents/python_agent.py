"""A user's own agent, in plain Python, behind the interface of the driver loop.

The user's class chooses among actions and skills alike. Skills are run for it, and it hears of each choice
once that has ended, so any agent can use the skills of any method.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from skillexp.compiled import uniform
from skillexp.engine.call_stack import Follower
from skillexp.engine.interfaces import Handover, Step
from skillexp.engine.rollouts import Rollouts
from skillexp.errors import InputError
from skillexp.mdp.dynamics import lengthened
from skillexp.skills.reshaping import append_state
from skillexp.skills.table import PASSING, SkillTable

METHODS = ("act", "observe", "greedy")


class Transition(NamedTuple):
    """What came of one choice."""

    state: int
    choice: int
    rewards: tuple[float, ...]  # one for each step that it took; a held action's is spread evenly
    next_state: int
    next_choices: tuple[int, ...]  # none if `terminated`
    terminated: bool  # the episode is over, and nothing more can be earned
    truncated: bool  # the episode was cut off, so bootstrap from `next_state`


class PythonAgent:
    def __init__(
        self,
        make: Callable[[np.random.Generator], Any],
        table: SkillTable,
        training: np.random.Generator,
        evaluation: np.random.Generator,
    ) -> None:
        self.own, self._evaluation_rng = make(training), evaluation
        if missing := [name for name in METHODS if not callable(getattr(self.own, name, None))]:
            raise InputError(
                f"The agent {type(self.own).__name__} has no method {missing[0]}. It needs "
                "act(state, choices), observe(transition) and greedy(state, choices, rng)."
            )
        self.uses, self._keys = np.zeros(1, np.int64), np.arange(len(table.level))
        self._take(table)
        self._began, self._rewards = (-1, -1), list[float]()

    def act(self, state: int) -> int:
        if self._follower.running:
            return self._follower.go_on(state)
        choice, entry = self._ask("act", state)
        self._began, self._rewards = (state, choice), []
        self.uses[self.table.level[self.table.skill[entry]]] += 1
        return self._follower.start(entry, state)

    def observe(self, step: Step) -> None:
        self._rewards += [step.reward / step.steps] * step.steps
        if step.terminated or step.truncated:
            self._follower.stop()
        self._follower.arrive(step.next_state)
        if not self._follower.running:
            choices = () if step.terminated else tuple(self._entries_of(step.next_state))
            (state, choice), rewards = self._began, tuple(self._rewards)
            ending = bool(step.terminated), bool(step.truncated)
            self.own.observe(Transition(state, choice, rewards, step.next_state, choices, *ending))

    def choose_greedily(self, state: int, rollouts: Rollouts, steps_left: int, stream: np.ndarray) -> int:
        uniform(stream)  # The policy may be random, which evaluation tells from this stream.
        return self._ask("greedy", state, self._evaluation_rng)[1]

    def add_state(self, state: int, actions: np.ndarray) -> None:
        append_state(self.table, state, actions)

    def is_idle(self) -> bool:
        return not self._follower.running

    def with_table(self, handover: Handover) -> Self:
        self._keys = self._keys if handover.keys is None else handover.keys
        self._take(handover.table)
        return self

    def is_full(self) -> bool:
        return False

    def grown(self) -> Self:
        return self

    def final_values(self, states: int) -> np.ndarray:
        values = np.zeros(len(self.table.skill))
        for state in np.flatnonzero(np.diff(self.table.first_entry[: states + 1])).tolist():
            values[self._ask("greedy", state, self._evaluation_rng)[1]] = 1
        return values

    def _take(self, table: SkillTable) -> None:
        self.table, self._follower = table, Follower(table)
        self.stack = self._follower.stack
        self.uses = lengthened(self.uses, len(self.stack.frames))
        self._entries: dict[int, dict[int, int]] = {}

    def _entries_of(self, state: int) -> dict[int, int]:
        """The entry of each choice that can start in a state."""
        if state not in self._entries:
            entries = np.arange(*self.table.first_entry[state : state + 2])
            entries = entries[self.table.role[entries] != PASSING]
            self._entries[state] = dict(
                zip(self._keys[self.table.skill[entries]].tolist(), entries.tolist(), strict=True)
            )
        return self._entries[state]

    def _ask(self, method: str, state: int, *rest: object) -> tuple[int, int]:
        """The choice that one of the user's methods makes, and its entry."""
        entries = self._entries_of(state)
        choice = getattr(self.own, method)(state, tuple(entries), *rest)
        try:
            return int(choice), entries[choice]
        except KeyError, TypeError, ValueError:
            raise InputError(
                f"{type(self.own).__name__}.{method} returned {choice!r:.60} in state {state}. "
                "It must return one of the `choices` that it is given."
            ) from None
