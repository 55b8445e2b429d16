"""Where recorders run: in this process, or in a second one, whose work then overlaps the computing."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import chdir
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from skillexp.errors import InputError
from skillexp.progress import progress_bar
from skillexp.tracking import unsent
from skillexp.tracking.record import Record, with_pictures
from skillexp.tracking.recorder import Ending, Recorder
from skillexp.tracking.store import Place, client_class, describe

BEHIND = 3  # calls; a run makes two, so the other process is still at an earlier run
MOST_WAITING = 8  # calls; more would hold results in memory, where a kill loses them


class Recorders:
    """A `Recorder` for each place. Relative paths start from `folder`, wherever a job has moved to."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._places: dict[Place, Future] = {}  # each with the first call for it

    def call(self, place: Place, method: Callable[..., Any], *arguments: Any) -> Future:
        """Call a method of the recorder for `place`. Calls are made in order, and an error stops no other."""
        future = self._submit(self._folder, place, method, *arguments)
        self._places.setdefault(place, future)
        return future

    def _submit(self, *arguments: Any) -> Future:
        future: Future = Future()
        try:
            future.set_result(_call(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    def store(self, place: Place, record: Record, progress: str | None) -> None:
        """Store a result, or else save it on disk. A line that begins with `progress` then says which."""
        self._settle(place, record, progress, self.call(place, Recorder.finish, record))

    def _settle(self, place: Place, record: Record, progress: str | None, call: Future) -> None:
        name, stored = record.heading.name, not call.exception() and call.result()
        try:
            if call.exception():  # The recorder itself broke, so this process saves the result.
                unsent.keep(record, place, None, self._folder)
        except OSError as error:
            raise InputError(f"The result of {name} could not be saved: {describe(error)}") from error
        if progress:
            print(f"{progress}{name}: {'finished' if stored else 'not stored yet'}", file=sys.stderr)

    def abandon_all(self, launch: str) -> None:
        for place in list(self._places):
            self.call(place, Recorder.abandon_all, launch)


class BackgroundRecorders(Recorders):
    """Make this before any thread starts, since on Linux it forks."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        others = set(multiprocessing.active_children())
        self._pool = ProcessPoolExecutor(1, context, _prepare)
        self._pool.submit(int)  # The process starts with its first call.
        self._processes = set(multiprocessing.active_children()) - others
        self._waiting: deque[Future] = deque()
        self._lost: list[str] = []  # an error for each result that could not even be saved

    def _submit(self, *arguments: Any) -> Future:
        try:
            self._waiting.append(future := self._pool.submit(_call, *arguments))
        except BrokenExecutor:  # It was killed, perhaps for want of memory.
            return super()._submit(*arguments)
        if len(self._waiting) > MOST_WAITING:
            wait([self._waiting.popleft()])
        return future

    def store(self, place: Place, record: Record, progress: str | None) -> None:
        def settle(call: Future) -> None:
            try:
                self._settle(place, record, progress, call)
            except InputError as error:
                self._lost.append(str(error))

        if sum(not call.done() for call in self._waiting) >= BEHIND:
            record = with_pictures(record)  # Short runs outpace the other process, so help rather than wait.
        self.call(place, Recorder.finish, record).add_done_callback(settle)

    def conclude(self, launch: str, show: Callable[[list[Ending], Place], None]) -> None:
        """Show how the stores say that a command's runs ended. Raises if a computed result is in none."""
        if not self._places:  # Bad input need not wait for MLflow to load.
            return
        places = [place for place, first in self._places.items() if not first.exception()]
        endings, waiting = [], 0
        with progress_bar("storing"):  # By the end of this call, every result is stored or saved.
            wait([self._submit(self._folder, Place(None, ""), id)])
        for place in places:
            waiting += self.call(place, Recorder.send_waiting).result()
            endings += self.call(place, Recorder.endings, launch).result()
        if places:
            show(endings, places[0])
        if waiting:
            self._lost.append(
                f"The store did not take {waiting} of the results. They are safe in {unsent.FOLDER}/: "
                "repeat the command when it works again, and they will be sent without computing."
            )
        if self._lost:
            # An error that is ending the command, such as a failed run, must still be told.
            raise InputError("\n".join(map(str, filter(None, [sys.exception(), *self._lost]))))

    def __enter__(self) -> BackgroundRecorders:
        return self

    def __exit__(self, *error: object) -> None:
        """Finish the calls that have been made, and end the other process."""
        try:
            wait(self._waiting)
        finally:
            for process in self._processes:  # Leaving by itself, it would first spend time on tidying up.
                process.kill()
            self._pool.shutdown()


@cache
def _recorder(folder: Path, place: Place) -> Recorder:
    return Recorder(*place)


def _call(folder: Path, place: Place, method: Callable[..., Any], *arguments: Any) -> Any:
    with chdir(folder):
        return method(_recorder(folder, place), *arguments)


def _prepare() -> None:
    # A signal to the whole group must leave this process alive, to record that the run was killed.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()
    client_class()
    import_module("mlflow.store.tracking.sqlalchemy_store")
    gc.freeze()
    gc.enable()


def _end_with_parent() -> None:
    multiprocessing.parent_process().join()  # type: ignore[union-attr]
    os._exit(1)
