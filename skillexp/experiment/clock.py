"""A clock that stands still while numba compiles a kernel or loads one, so that stages are timed fairly."""

from threading import Lock
from time import perf_counter
from typing import Any

from numba.core import event


class _Clock(event.Listener):
    def __init__(self) -> None:
        self._lock = Lock()
        self._compiling = 0  # calls of the compiler, which nest and may come from several threads
        self._stopped_at = self._lost = 0.0

    def on_start(self, event: Any) -> None:
        with self._lock:
            if self._compiling == 0:
                self._stopped_at = perf_counter()
            self._compiling += 1

    def on_end(self, event: Any) -> None:
        with self._lock:
            self._compiling -= 1
            if self._compiling == 0:
                self._lost += perf_counter() - self._stopped_at

    def read(self) -> float:
        with self._lock:
            return (self._stopped_at if self._compiling else perf_counter()) - self._lost


_clock = _Clock()
event.register("numba:compiler_lock", _clock)
working_time = _clock.read


class Stopwatch:
    """A context that adds `(name, seconds)` to a list."""

    __slots__ = ("_began", "_name", "_spans")

    def __init__(self, spans: list[tuple[str, float]], name: str) -> None:
        self._spans, self._name = spans, name

    def __enter__(self) -> None:
        self._began = working_time()

    def __exit__(self, *error: object) -> None:
        self._spans.append((self._name, working_time() - self._began))
