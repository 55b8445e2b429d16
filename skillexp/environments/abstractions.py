"""Abstractions, which turn observations into states: choosing one, checking it, and applying it."""

import inspect
import math
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from skillexp.environments.cells import cell_of, new_grid
from skillexp.environments.environment import Environment
from skillexp.environments.instance import Instance, random_play
from skillexp.environments.minigrid import FullState
from skillexp.environments.observations import frozen
from skillexp.environments.probe import PROBE_SEEDS
from skillexp.errors import InputError
from skillexp.settings import Abstraction, Cells, Exact, MiniGridState, OwnAbstraction

# By default, so many bins span what random play covered of a dimension, and there are so many cells in all.
LEAST_BINS, LEAST_CELLS = 3, 256
MOST_BINS = 32
MOST_DIMENSIONS = 16  # that have more than one bin
MOST_CELLS = 2**56
PINBALL_CELL = 4.2  # radii of the ball; a wider cell joins the two sides of too many walls
HOLD = 16
CHECKED_STEPS = 1000
LEAST_REPEATS = 0.02  # the share of those steps that must lead to a state met before


def chosen_abstraction(environment: Environment, given: Abstraction) -> Cells | Exact:
    """What `abstraction=auto` stands for."""
    if environment.dimensions and not environment.dimensions.whole.all() and not environment.is_minigrid:
        return Cells(**vars(given))
    return (MiniGridState if environment.is_minigrid else Exact)(given.hold or Exact.hold)


def resolved_abstraction(environment: Environment, given: Any) -> Any:
    """The settings of one particular abstraction, with the environment's defaults filled in."""
    if type(given) is Abstraction:
        given = chosen_abstraction(environment, given)
    if isinstance(given, MiniGridState) and not environment.is_minigrid:
        raise InputError(f"{environment.name} is no MiniGrid environment. Remove abstraction=minigrid.")
    if isinstance(given, Cells):
        given = replace(given, bins=_bins(environment, given), hold=given.hold or HOLD)
    return given


def _bins(environment: Environment, cells: Cells) -> tuple[int, ...]:
    (low, high), _ = _bounds(environment, cells)
    if cells.bins is not None:
        bins = _for_each("bins", cells.bins, len(low))
    elif environment.table:
        across = min(max(round(1 / PINBALL_CELL / environment.table.radius), 8), MOST_BINS)
        bins = np.array([across, across, LEAST_BINS, LEAST_BINS])
    else:
        exact = _is_whole(environment, cells) & (high - low <= MOST_BINS)
        covered = np.ptp(environment.seen_range, axis=0) / np.where(high > low, high - low, np.inf)  # type: ignore[arg-type]
        wanted = np.maximum(LEAST_CELLS ** (1 / max(int((~exact).sum()), 1)), LEAST_BINS / covered.clip(1e-9))
        bins = np.where(exact, high - low, wanted.round().clip(LEAST_BINS, MOST_BINS))
    chosen = tuple(int(count) for count in bins)
    if (cut := np.count_nonzero(bins > 1)) > MOST_DIMENSIONS or math.prod(chosen) > MOST_CELLS:
        raise InputError(
            f"{environment.name} has {cut:,} dimensions to cut into bins, so its cells would never repeat. "
            "Set abstraction.bins to 1 for those that do not matter, or write an abstraction of your own."
        )
    return chosen


def _for_each(key: str, value: Any, dimensions: int) -> np.ndarray:
    if np.ndim(value) and len(value) != dimensions:
        raise InputError(
            f"abstraction.{key} has {len(value)} items, and an observation has {dimensions} numbers. "
            "Give one item for each, or one number for all."
        )
    return np.broadcast_to(np.array(value, float), dimensions)


def _is_whole(environment: Environment, cells: Cells) -> np.ndarray:
    assert environment.dimensions
    return environment.dimensions.whole


def _bounds(environment: Environment, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """As `Environment.bounds`, with the user's own in their place. A whole number lies mid-bin."""
    bounds, is_open = environment.bounds()
    for side, key in enumerate(("low", "high")):
        if (own := getattr(cells, key)) is not None:
            own = _for_each(key, own, bounds.shape[1])
            bounds[side] = np.where(np.isnan(own), bounds[side], own)
            is_open[side] &= np.isnan(own)
    if (bounds[0] > bounds[1]).any():
        raise InputError(f"abstraction.low must be below abstraction.high, but they are {bounds.tolist()}.")
    return bounds + _is_whole(environment, cells) * np.array([[-0.5], [0.5]]), is_open


def grid_of(environment: Environment, cells: Cells) -> np.ndarray:
    (low, high), is_open = _bounds(environment, cells)
    return new_grid(low, high, np.array(cells.bins), is_open)


def state_function(instance: Instance, abstraction: Any, values: np.ndarray) -> Callable[[Any], Hashable]:
    """From an observation of this instance to its state. `Cells` also writes its numbers into `values`."""
    environment = instance.environment
    if isinstance(abstraction, Cells):
        return partial(_cell, environment, grid_of(environment, abstraction), values)
    if isinstance(abstraction, OwnAbstraction):
        function = abstraction.function
        with suppress(ValueError):  # Some of Python's own functions have no signature.
            if "env" in inspect.signature(function).parameters:
                function = partial(function, env=instance.env)
        return partial(_own_state, function)
    return FullState(instance.env) if isinstance(abstraction, MiniGridState) else frozen


def _cell(environment: Environment, grid: np.ndarray, values: np.ndarray, observation: Any) -> int:
    values[:] = environment.dimensions.vector(observation)  # type: ignore[union-attr]
    if (cell := cell_of(grid, values)) < 0:
        raise InputError(f"{environment.name} gave the observation {observation!r:.60}. Remove the NaN.")
    return cell


def _own_state(function: Callable[[Any], Any], observation: Any) -> Hashable:
    try:
        state = frozen(function(observation))
    except Exception as error:  # It may raise anything.
        raise InputError(
            f"The abstraction failed on {observation!r:.60}. {type(error).__name__}: {error}"
        ) from error
    if state is None or not isinstance(state, Hashable):
        raise InputError(f"The abstraction returned {state!r:.60}. Return a number, a text or a tuple.")
    return state


@lru_cache(16)
def shows_chance(environment: Environment, abstraction: Any) -> bool:
    """Whether random play saw one action lead from one state to two. Refuses states that never repeat."""
    results: dict[Hashable, set[Hashable]] = {}
    states, values = [], np.zeros(len(environment.dimensions.names) if environment.dimensions else 0)
    with Instance(environment, PROBE_SEEDS) as instance:
        state_of = state_function(instance, abstraction, values)
        for action, answer in random_play(instance, CHECKED_STEPS):
            states.append(state_of(answer.observation))
            if action is not None:
                results.setdefault((states[-2], action), set()).add((states[-1], answer.terminated))
    if len(states) >= CHECKED_STEPS and len(set(states)) > (1 - LEAST_REPEATS) * len(states):
        cure = {Cells: "Lower abstraction.bins, or write", Exact: "Use abstraction=cells, or write"}
        raise InputError(
            f"The states of {environment.name} hardly ever repeat: {len(set(states)):,} of the first "
            f"{len(states):,} differ, so nothing could be learned. "
            f"{cure.get(type(abstraction), 'Write')} an abstraction that drops what does not matter."
        )
    return isinstance(abstraction, Cells) or any(len(each) > 1 for each in results.values())
