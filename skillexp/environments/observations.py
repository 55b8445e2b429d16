"""An environment's observations as vectors of numbers, and as values that can be looked up."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
lazy from gymnasium import spaces

# A bound this large, such as the largest float32, stands for none.
UNBOUNDED = 1e15


class Dimensions(NamedTuple):
    """The numbers in an observation, part after part."""

    paths: list[tuple[Any, ...]]  # the keys that lead to each part, through tuples and dicts
    names: list[str]
    low: np.ndarray  # −∞ where the space sets no bound
    high: np.ndarray
    whole: np.ndarray  # bool: it is always a whole number

    def vector(self, observation: Any) -> np.ndarray:
        if self.paths == [()]:
            return np.array(observation, float).ravel()
        return np.concatenate([np.ravel(_part(observation, path)) for path in self.paths], dtype=float)


def _part(observation: Any, path: tuple[Any, ...]) -> Any:
    for key in path:
        observation = observation[key]
    return observation


def dimensions_of(space: Any) -> Dimensions | None:
    """Those of a Gymnasium space. None if it holds anything but numbers, such as text or a graph."""
    paths, names, bounds = [], [], []
    for path, part in _parts(space, ()):
        if (own := _bounds(part)) is None:
            return None
        stem, size = ".".join(map(str, path)) or "observation", len(own[0])
        paths.append(path)
        names += [stem] if size == 1 else [f"{stem}[{place}]" for place in range(size)]
        bounds.append(own)
    if not names:
        return None
    low, high, whole = map(np.concatenate, zip(*bounds, strict=True))
    low, high = np.where(low > -UNBOUNDED, low, -np.inf), np.where(high < UNBOUNDED, high, np.inf)
    return Dimensions(paths, names, low, high, whole)


def _parts(space: Any, path: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """The spaces inside tuples and dicts, but for an action mask."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, inner in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            if key != "action_mask":
                yield from _parts(inner, (*path, key))
    else:
        yield path, space


def _bounds(space: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    if isinstance(space, spaces.Box):
        low, high = space.low, space.high
    elif isinstance(space, spaces.Discrete):
        low, high = np.array(space.start), np.array(space.start + space.n - 1)
    elif isinstance(space, spaces.MultiDiscrete):
        low, high = space.start, space.start + space.nvec - 1
    elif isinstance(space, spaces.MultiBinary):
        low, high = np.zeros(space.shape, int), np.ones(space.shape, int)
    else:
        return None
    return low.astype(float).ravel(), high.astype(float).ravel(), np.full(low.size, low.dtype.kind != "f")


def frozen(value: Any) -> Hashable:
    """A value that equals another if their contents do, and that later steps cannot change."""
    if isinstance(value, np.ndarray | np.generic):
        if value.size > 32 and value.dtype != object:
            return value.tobytes()
        value = value.tolist()
    if isinstance(value, tuple | list):
        return tuple(map(frozen, value))
    if isinstance(value, Mapping):
        return tuple((key, frozen(value[key])) for key in sorted(value, key=str))
    return frozenset(value) if isinstance(value, set) else value
