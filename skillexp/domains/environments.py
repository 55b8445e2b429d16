"""A domain from a Gymnasium environment that has a transition table."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from math import isclose
from numbers import Integral
from operator import index, length_hint
from typing import Any

import numpy as np

from skillexp.domains.naming import StateNames
from skillexp.domains.tasks import with_task
from skillexp.errors import InputError
from skillexp.mdp.build import Outcomes, build_domain, check_size
from skillexp.mdp.domain import Domain, Layout
from skillexp.settings import Rule

ID = Rule("the id of an environment, such as FrozenLake-v1", lambda value: isinstance(value, str))
KWARGS = Rule("a mapping, such as {is_slippery:false}", lambda value: isinstance(value, Mapping)).or_none()
CHECKED_STEPS = 2000
SAMPLED_STARTS = 10_000


def gymnasium(
    id: str, kwargs: Mapping[str, Any] | None = None, start: StateNames = None, goal: StateNames = None
) -> Domain:
    """The table `P` of `gymnasium.make(id, **kwargs)`. States and actions are named by their numbers.

    An evaluation is one episode, cut off at the environment's time limit if it has one.
    """
    ID.check("domain.id", id)
    KWARGS.check("domain.kwargs", kwargs)
    with _make(id, kwargs or {}) as env:
        table = _table(env, id)
        with _make(id, kwargs or {}) as twin:
            if _table(twin, id) != table:
                raise InputError(
                    f"{id} draws a new table each time it is made. Fix its map in domain.kwargs."
                )
        _check_follows_table(env, table, id)
        outcomes = [(*move, *outcome) for move, listed in table.items() for outcome in listed]
        state, action, probability, next_state, reward, ends = np.array(outcomes).T
        states = int(max(state.max(), next_state.max())) + 1
        check_size(states, "Number its states without gaps.")
        chances = _start_chances(env)
        domain = build_domain(
            Outcomes(state, action, next_state, probability, ends, reward),
            [str(number) for number in range(states)],
            [str(number) for number in range(int(action.max()) + 1)],
            list(chances),
            start_probability=list(chances.values()),
            layout=_layout(env.unwrapped, states),
        )
        limit = env.spec.max_episode_steps or domain.schedule.evaluation_steps
    schedule = domain.schedule._replace(evaluation_steps=limit)
    return with_task(replace(domain, schedule=schedule, time_limit=env.spec.max_episode_steps), start, goal)


def _make(id: str, kwargs: Mapping[str, Any]) -> Any:
    try:
        import gymnasium as gym
    except ImportError:
        raise InputError("domain=gymnasium needs Gymnasium. Install it with: pip install gymnasium") from None
    try:
        return gym.make(id, **kwargs)
    except Exception as error:  # an environment's constructor may raise anything
        raise InputError(
            f"Gymnasium cannot make {id}. Check domain.id and domain.kwargs. {type(error).__name__}: {error}"
        ) from error


def _table(env: Any, id: str) -> dict[tuple[int, int], list[tuple[float, int, float, bool]]]:
    """(probability, next state, reward, terminated) for each state and action."""
    source = getattr(env.unwrapped, "P", None)
    if source is None:
        raise InputError(
            f"{id} has no transition table P. Use an environment with one, such as FrozenLake-v1."
        )
    check_size(length_hint(source), "Use a smaller environment.")
    try:
        table = {
            (index(state), index(action)): [
                (float(p), index(s), float(r), bool(end)) for p, s, r, end in listed
            ]
            for state, moves in _items(source)
            for action, listed in _items(moves)
        }
    except (TypeError, ValueError):
        table = {}
    if not any(table.values()) or min(map(min, table)) < 0:
        raise InputError(
            f"{id} has no usable table. P[state][action] must list (probability, next state, reward, "
            "terminated), with states and actions numbered from 0."
        )
    return table


def _items(container: Any) -> Any:
    return container.items() if isinstance(container, Mapping) else enumerate(container)


def _check_follows_table(env: Any, table: Mapping[tuple[int, int], list], id: str) -> None:
    """Take random actions, and refuse an environment that does what its table does not list."""
    # This acts too rarely for random actions to be sure of meeting it.
    if getattr(env.unwrapped, "fickle_passenger", False):
        raise InputError(
            f"With fickle_passenger, {id} acts outside its table P. Remove it from domain.kwargs."
        )
    actions: dict[int, list[int]] = {}
    for state, action in table:
        actions.setdefault(state, []).append(action)
    rng = np.random.default_rng(0)
    state, _ = env.reset(seed=0)
    for draw in rng.random(CHECKED_STEPS):
        if not isinstance(state, Integral) or int(state) not in actions:
            raise InputError(f"{id} gave the observation {state!r}, which is no state of its table P.")
        action = actions[int(state)][int(draw * len(actions[int(state)]))]
        after, paid, terminated, truncated, _ = env.step(action)
        if not any(
            chance > 0 and (next_state, ends) == (after, terminated) and isclose(reward, paid, rel_tol=1e-6)
            for chance, next_state, reward, ends in table[int(state), action]
        ):
            raise InputError(
                f"{id} acts outside its table P: action {action} in state {state} led to {after} with reward "
                f"{paid}, which P does not list. Remove the setting or wrapper that does this."
            )
        state = env.reset()[0] if terminated or truncated else after


def _start_chances(env: Any) -> dict[int, float]:
    """The environment's own start distribution, or else the frequencies of many seeded resets."""
    stated = getattr(env.unwrapped, "initial_state_distrib", None)
    if stated is not None:
        return dict(enumerate(stated))
    return dict(sorted(Counter(int(env.reset()[0]) for _ in range(SAMPLED_STARTS)).items()))


def _layout(env: Any, states: int) -> Layout | None:
    """A map, where the states are the cells of one: FrozenLake has `desc`, and CliffWalking `shape`."""
    shape = getattr(getattr(env, "desc", env), "shape", ())
    if np.shape(shape) != (2,) or np.prod(shape) != states:
        return None
    return Layout(np.argwhere(np.ones(shape)) + 1, cells=True)
