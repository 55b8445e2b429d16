"""Decorators for numba kernels, and the random stream that kernels draw from."""

import contextlib
import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np

F = TypeVar("F", bound=Callable[..., Any])


@cache
def _digest(module: str) -> str:
    """A hash of a module's source and that of every skillexp module it takes functions or classes from."""
    used = {getattr(value, "__module__", None) for value in vars(sys.modules[module]).values()}
    below = sorted(name for name in used - {module} if isinstance(name, str) and name.startswith("skillexp."))
    source = Path(str(sys.modules[module].__file__)).read_bytes()
    return hashlib.sha256(source + "".join(map(_digest, below)).encode()).hexdigest()[:12]


def _compile(function: F, **options: Any) -> F:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return np.errstate(over="ignore")(function)  # Compiled integers wrap round silently.
    # numba's cache misses an edit to a callee in another file. Its files are named after the function,
    # so a digest in that name keeps old code from running.
    function.__qualname__ += "_" + _digest(function.__module__)
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(**options)(function)
    with contextlib.suppress(RuntimeError):  # No writable folder: compile in each process.
        compiled.enable_caching()
    return compiled


def kernel(function: F) -> F:
    """Compile a function that may allocate arrays. It releases the GIL, and is cached on disk."""
    return _compile(function, _nrt=True)


def hot(function: F) -> F:
    """Compile a function that allocates and returns no array, without numba's reference counting.

    Counting references to each array of a named tuple, at each call, costs more than most loop bodies.
    """
    return _compile(function, _nrt=False, forceinline=True)


def record(**fields: str) -> Any:
    """A dtype whose fields can be read as attributes, with or without the compiler."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def new_stream(rng: np.random.Generator) -> np.ndarray:
    """The state of a random stream for `uniform` and `below`: one 64-bit word."""
    return rng.integers(2**64, size=1, dtype=np.uint64)


@hot
def _next_word(stream: np.ndarray) -> np.uint64:
    """64 random bits, by SplitMix64 (Steele, Lea and Flood 2014).

    A NumPy Generator cannot be inlined, and passing one to a kernel costs as much as a thousand draws.
    """
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    z = stream[0]
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@hot
def uniform(stream: np.ndarray) -> float:
    """A uniform draw from [0, 1)."""
    return float(np.int64(_next_word(stream) >> np.uint64(11)) * 2.0**-53)


@hot
def below(stream: np.ndarray, count: int) -> int:
    """A uniform draw from 0 to count − 1, for a count far below 2³²."""
    return int(np.int64((_next_word(stream) >> np.uint64(32)) * np.uint64(count) >> np.uint64(32)))


@hot
def index(value: int) -> int:
    """The same number, which must be from 0 to 2³² − 1.

    The compiler then knows that it is not negative, and drops numba's wrap-around from each use as an index.
    That takes a fifth off a loop that goes from one table to the next.
    """
    return int(np.int64(np.uint32(value)))
