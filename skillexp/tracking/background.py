"""Recorders in a second process, so that importing MLflow, drawing and logging overlap the computing."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from importlib import import_module
from typing import Any

from skillexp.tracking.record import with_pictures
from skillexp.tracking.recorder import Recorder
from skillexp.tracking.store import client_class

MOST_WAITING = 8  # calls; more would hold results in memory, where a kill loses them

_recorder = cache(Recorder)


class Background:
    """Calls are made in order. Make this before any thread starts, since on Linux it forks."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._pool = ProcessPoolExecutor(1, context, _prepare)
        self._pool.submit(int)  # The process starts with its first call.
        self._processes = multiprocessing.active_children()
        self._waiting: deque[Future] = deque()

    def ask(self, place: tuple[str | None, str], method: Callable[..., Any], *arguments: Any) -> Future:
        """Call a method of the `Recorder` for `place`, a store and an experiment."""
        return self._pool.submit(_call, place, method, *arguments)

    def tell(self, place: tuple[str | None, str], method: Callable[..., None], *arguments: Any) -> None:
        """Likewise, for a call that has no answer and must be made before the command ends."""
        if method is Recorder.finish and sum(not call.done() for call in self._waiting) >= MOST_WAITING - 1:
            arguments = tuple(
                map(with_pictures, arguments)
            )  # Short runs outpace it, so help rather than wait.
        self._waiting.append(self.ask(place, method, *arguments))
        self._wait(MOST_WAITING)

    def _wait(self, most: int) -> None:
        while len(self._waiting) > most:
            self._waiting[0].result()
            self._waiting.popleft()

    def close(self) -> None:
        """Finish what was told, and nothing else."""
        try:
            self._wait(0)
        finally:
            for process in self._processes:
                process.kill()
            self._pool.shutdown()


def _call(place: tuple[str | None, str], method: Callable[..., Any], *arguments: Any) -> Any:
    return method(_recorder(*place), *arguments)


def _prepare() -> None:
    # A signal to the whole group must leave this process alive, to record that the run was killed.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()
    sys.modules["pandas"] = None  # type: ignore[assignment]  # Optional to MLflow, and a sixth of its import.
    client_class()
    del sys.modules["pandas"]
    import_module("mlflow.store.tracking.sqlalchemy_store")
    gc.freeze()
    gc.enable()


def _end_with_parent() -> None:
    multiprocessing.parent_process().join()  # type: ignore[union-attr]
    os._exit(1)
