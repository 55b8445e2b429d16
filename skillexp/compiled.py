"""Decorators for numba kernels, and the random stream that kernels draw from."""

import contextlib
import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.extending import overload_method, register_jitable

from skillexp.source import source_digest

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
INLINED: Any = {"_nrt": False, "forceinline": True}


def _compile[F: Callable[..., Any]](function: F, **options: Any) -> F:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return np.errstate(over="ignore")(function)  # Compiled integers wrap round silently.
    # numba's cache misses an edit to a callee in another file. Its files are named after the function,
    # so a hash there of all that its module imports keeps old code from running.
    function.__qualname__ += "_" + source_digest(function.__module__)[:12]
    compiled: Any = numba.njit(**_OPTIONS, **options)(function)
    with contextlib.suppress(RuntimeError):  # No writable folder: compile in each process.
        compiled.enable_caching()
    return compiled


def hot[F: Callable[..., Any]](function: F) -> F:
    """Compile a kernel, which may neither allocate nor return arrays. It drops the GIL, and is kept on disk.

    It has no reference counting. Counting each array of a named tuple, at each call, costs more than most
    loop bodies.
    """
    return _compile(function, **INLINED)


def portable[F: Callable[..., Any]](function: F) -> F:
    """A function that is compiled as `hot` when a kernel calls it, and runs as Python when Python does.

    It can therefore serve both compiled objects and plain Python ones that have the same methods. It also
    suits a helper that only kernels call, which compiles sooner without a way in from Python.
    """
    return register_jitable(**_OPTIONS, **INLINED)(function)


def interface[T](protocol: T) -> T:
    """Let kernels call this protocol's methods on any named tuple whose class defines them."""
    for name, method in vars(protocol).items():
        if inspect.isfunction(method) and not name.startswith("_"):
            _allow_method(name, tuple(inspect.signature(method).parameters))
    return protocol


@cache
def _allow_method(name: str, parameters: tuple[str, ...]) -> None:
    def implementation(self: Any, *arguments: Any) -> Any:
        method = getattr(self.instance_class, name)
        return getattr(method, "py_func", method)

    implementation.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [inspect.Parameter(each, inspect.Parameter.POSITIONAL_OR_KEYWORD) for each in parameters]
    )
    options: Any = {"jit_options": _OPTIONS | INLINED, "strict": False}
    overload_method(numba.types.BaseNamedTuple, name, **options)(implementation)


def record(**fields: str) -> Any:
    """A dtype whose fields can be read as attributes, with or without the compiler."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def new_stream(rng: np.random.Generator) -> np.ndarray:
    """The state of a random stream for `uniform` and `draw_index`: one 64-bit word."""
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
def draw_index(stream: np.ndarray, count: int) -> int:
    """A uniform draw from 0 to count − 1, for a count far below 2³²."""
    return int(np.int64((_next_word(stream) >> np.uint64(32)) * np.uint64(count) >> np.uint64(32)))


def dot(first: np.ndarray, second: np.ndarray) -> float:
    """The dot product, summed in whatever order is quickest. `np.dot` needs the reference counting."""
    total = 0.0
    for each in range(len(first)):
        total += first[each] * second[each]
    return total


dot = _compile(dot, **INLINED, fastmath={"reassoc"})


@hot
def index(value: int) -> int:
    """The same number, which must be from 0 to 2³² − 1.

    The compiler then knows that it is not negative, and drops numba's wrap-around from each use as an index.
    That takes a fifth off a loop that goes from one table to the next.
    """
    return int(np.int64(np.uint32(value)))
