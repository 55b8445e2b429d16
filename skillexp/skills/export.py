"""Skills as plain Python objects, for use with other agents and libraries."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from skillexp.errors import InputError
from skillexp.mdp.dynamics import owners
from skillexp.skills.table import EXPLORING, NO_LIMIT, PASSING
lazy from skillexp.experiment.result import Trial


@dataclass(frozen=True, eq=False)
class Option:
    """A skill as the triple (I, π, β) of Sutton, Precup and Singh (1999)."""

    number: int  # its index in the skill table
    level: int
    initiation_set: frozenset[Hashable] = field(repr=False)
    choices: dict[Hashable, Any] = field(repr=False)  # its policy, in each state where it runs
    time_limit: int | None  # the most steps that it ran as a top-level choice
    exploration_only: bool  # whether it was chosen only on ε-steps

    def initiation(self, state: Hashable) -> bool:
        """Whether it can start in the state."""
        return state in self.initiation_set

    def policy(self, state: Hashable) -> Any:
        """An action, or an `Option` of a lower level, which then runs until it terminates."""
        return self.choices[state]

    def termination(self, state: Hashable) -> bool:
        """Whether it ends on arriving in the state. A state that the trial did not have ends it."""
        return state not in self.choices

    def action(self, state: Hashable) -> Any:
        """The action that it begins with in the state."""
        choice = self.choices[state]
        return choice.action(state) if isinstance(choice, Option) else choice


def export_skills(
    trial: Trial, states: Sequence[Hashable] | None = None, actions: Sequence[Any] | None = None
) -> list[Option]:
    """The trial's skills, without the actions. Each comes after those that it calls.

    States and actions go by their names, or else by your own objects for them, in the order of the names.
    """
    table, domain = trial.skills, trial.domain
    states = _own_or_names("states", states, domain.state_names)
    choices: list[Any] = list(_own_or_names("actions", actions, domain.action_names))
    by_skill = np.argsort(table.skill, kind="stable")
    first = np.searchsorted(table.skill[by_skill], np.arange(len(table.level) + 1))
    state_of = owners(table.first_entry)
    for number in range(len(choices), len(table.level)):
        entries = by_skill[first[number] : first[number + 1]]
        where, roles = [states[state] for state in state_of[entries].tolist()], table.role[entries]
        called = [choices[skill] for skill in table.skill[table.call[entries]].tolist()]
        limit = int(table.time_limit[number]) if len(table.time_limit) else NO_LIMIT
        option = Option(
            number,
            int(table.level[number]),
            frozenset(state for state, role in zip(where, roles.tolist(), strict=True) if role != PASSING),
            dict(zip(where, called, strict=True)),
            limit if limit < NO_LIMIT else None,
            bool((roles == EXPLORING).any()),
        )
        choices.append(option)
    return choices[len(domain.action_names) :]


def _own_or_names(what: str, own: Sequence[Any] | None, names: Sequence[str]) -> Sequence[Any]:
    if own is not None and not len(own) == len(set(own)) == len(names):
        raise InputError(
            f"{what} must hold {len(names):,} different objects, one for each of domain.{what[:-1]}_names."
        )
    return list(names if own is None else own)
