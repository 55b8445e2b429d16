"""A domain from a Gymnasium environment that has a transition table."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from operator import index, length_hint
from typing import Any

import numpy as np

from skillexp.domains.naming import StateNames, states_named
from skillexp.domains.table_checks import (
    Table,
    Transition,
    checked_time_limit,
    contradicts,
    observed_state,
)
from skillexp.errors import InputError
from skillexp.mdp.build import Outcomes, build_domain, check_size
from skillexp.mdp.domain import Domain, Layout

# Resets with which a stated start distribution is checked, and with which a missing one is estimated.
CHECKED_STARTS, SAMPLED_STARTS = 2000, 10_000


class NotItsTable(InputError):
    """The environment has no table, or does not follow the one that it has."""


def table_domain(env: Any, make: Callable[[], Any], id: str, start: StateNames) -> Domain:
    """The table `P` of `env`, which `make` made. States and actions are named by their numbers.

    An evaluation is one episode, cut off at the environment's time limit if it has one.
    """
    if getattr(env.unwrapped, "P", None) is None:
        raise NotItsTable(f"{id} has no transition table P.")
    with closing(make()) as twin:
        try:
            table = _table(env, id)
            is_same = _table(twin, id) == table
            limit = checked_time_limit(env, table, id) if is_same else None
            chances = _start_chances(env, table, id) if is_same and start is None else None
        except InputError as error:
            raise NotItsTable(str(error)) from None
        except Exception as error:  # an environment may raise anything
            raise NotItsTable(
                f"{id} failed in reset, or in a step that its table P lists. {type(error).__name__}: {error}"
            ) from error
    if not is_same:  # Training and evaluation would be in different worlds, with or without the table.
        raise InputError(f"{id} draws a new table each time it is made. Fix its map in domain.kwargs.")
    domain = _domain_of(table, chances, start, env.unwrapped)
    schedule = domain.schedule._replace(evaluation_steps=limit or domain.schedule.evaluation_steps)
    return replace(domain, schedule=schedule, time_limit=limit)


def _domain_of(table: Table, chances: dict[int, float] | None, start: StateNames, env: Any) -> Domain:
    """The table as a domain. Its starts have these chances or, without any, are named by `start`."""
    rows = [(s, a, *outcome) for s, moves in table.items() for a in moves for outcome in moves[a]]
    state, action, probability, next_state, reward, ends = np.array(rows).T
    numbers, (state, next_state) = np.unique(np.array([state, next_state], np.int64), return_inverse=True)
    names = [str(number) for number in numbers.tolist()]
    return build_domain(
        Outcomes(state, action, next_state, probability, ends, reward),
        names,
        [str(number) for number in range(int(action.max()) + 1)],
        np.searchsorted(numbers, list(chances)) if chances else states_named("domain.start", start, names),
        start_probability=list(chances.values()) if chances else None,
        layout=_layout(env, len(names)),
    )


def _table(env: Any, id: str) -> Table:
    """The environment's `P`, without the actions that list no outcome and the states that have no action."""
    source = env.unwrapped.P
    check_size(length_hint(source), "Use a smaller environment.")
    table: Table = {}
    try:
        for state, moves in _items(source):
            for action, listed in _items(moves):
                if len(listed):
                    table.setdefault(index(state), {})[index(action)] = _distinct(listed)
    except TypeError, ValueError:
        table = {}
    if not table or min(map(min, table.values())) < 0:
        raise InputError(
            f"{id} has no usable table. P[state][action] must list (probability, next state, reward, "
            "terminated), with whole numbers as states, actions from 0 up, and probabilities that sum to 1."
        )
    return table


def _items(container: Any) -> Any:
    return container.items() if isinstance(container, Mapping) else enumerate(container)


def _distinct(listed: Any) -> list[Transition]:
    """The outcomes of one action that can happen, with equal ones as one."""
    chances: dict[tuple[int, float, bool], float] = {}
    for chance, next_state, reward, terminated in listed:
        result = index(next_state), float(reward), bool(terminated)
        chances[result] = chances.get(result, 0.0) + float(chance)
    if not (min(chances.values()) >= 0 and sum(chances.values()) > 0):
        raise ValueError("These are no probabilities.")
    return [Transition(chance, *result) for result, chance in chances.items() if chance > 0]


def _start_chances(env: Any, table: Table, id: str) -> dict[int, float]:
    """Each start's chance: as the environment states it if resets bear that out, or else as counted."""
    stated = getattr(env.unwrapped, "initial_state_distrib", None)
    resets = range(SAMPLED_STARTS if stated is None else CHECKED_STARTS)
    seen = Counter(observed_state(env.reset()[0], table, id) for _ in resets)
    if stated is None:
        return dict(sorted(seen.items()))
    # In a space such as Discrete(5, start=1), an array of five chances begins at state 1.
    space = env.observation_space
    is_array = not isinstance(stated, Mapping) and len(stated) == getattr(space, "n", None)
    chances = {int(s + (space.start if is_array else 0)): float(p) for s, p in _items(stated) if p > 0}
    possible = seen.keys() <= chances.keys() <= table.keys()
    if possible and not contradicts([seen[state] for state in chances], list(chances.values())):
        return chances
    if len(seen) == 1:
        return dict(seen)
    raise InputError(
        f"{id} does not start as its initial_state_distrib says. Correct or remove that attribute, "
        f"or name the starts, such as domain.start={min(seen)}."
    )


def _layout(env: Any, states: int) -> Layout | None:
    """A map, where the states are the cells of one: FrozenLake has `desc`, and CliffWalking `shape`."""
    shape = getattr(getattr(env, "desc", env), "shape", ())
    if np.shape(shape) != (2,) or np.prod(shape) != states:
        return None
    return Layout(np.argwhere(np.ones(shape)) + 1, cells=True)
