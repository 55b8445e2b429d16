"""Running trials in several processes, for environments whose steps hold Python's global lock.

The processes are forks, so they have the caller's own code as it was loaded: lambdas, a notebook's classes
and the ids that it has registered. Only numbers and results pass between them.
"""

import multiprocessing
import pickle
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Event, RLock
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from skillexp.errors import InputError
from skillexp.experiment.threads import in_threads

T = TypeVar("T")


def in_processes(
    work: Callable[[int], T], count: int, workers: int, stop: Event, fetched: Callable[[T], object]
) -> list[T]:
    """As `in_threads`. This process is one of the workers, and does `work(0)`.

    `fetched` is called with each result that comes from another process.
    """
    if "fork" not in multiprocessing.get_all_start_methods() or multiprocessing.current_process().daemon:
        workers = 1
    results: dict[int, T] = {}
    later, pipes, forks = iter(range(1, count)), list[Connection](), []

    def serve(worker: int) -> None:
        if worker == 0:
            results[0] = work(0)
        while not stop.is_set() and (index := next(later, None)) is not None:
            if worker == 0:
                results[index] = work(index)
            elif (result := _ask(pipes[worker - 1], index, stop)) is not None:
                fetched(results.setdefault(index, result))

    try:
        for _ in range(min(workers, count) - 1):
            context = multiprocessing.get_context("fork")
            ours, theirs = context.Pipe()
            pipes.append(ours)
            (fork := context.Process(target=_answer, args=(work, theirs, pipes))).start()
            forks.append(fork)
            theirs.close()
        in_threads(serve, len(forks) + 1, len(forks) + 1, stop)
    finally:
        for fork in forks:
            fork.kill()
            fork.join()
    return [results[index] for index in range(count)]


def _ask(pipe: Connection, index: int, stop: Event) -> Any:
    """The result of a fork, or None if the run stops first."""
    try:
        pipe.send(index)
        while not pipe.poll(0.1):
            if stop.is_set():
                return None
        result = pipe.recv()
    except (EOFError, OSError):
        raise InputError(
            "A trial's process died: the environment crashed, or memory ran out. Try threads=1."
        ) from None
    if isinstance(result, BaseException):
        raise result
    return result


def _answer(work: Callable[[int], object], pipe: Connection, parents_pipes: list[Connection]) -> None:
    """A fork's life. It ends by itself if its parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    np.random.seed()  # An environment that draws from NumPy's global generator must not repeat its parent.
    tqdm.set_lock(RLock())  # The usual one is shared with the parent, and a fork may be killed holding it.
    for each in parents_pipes:
        each.close()
    with suppress(EOFError, OSError):
        while True:
            index = pipe.recv()
            try:
                result = work(index)
            except BaseException as error:
                result = _portable(error)
            pipe.send(result)


def _portable(error: BaseException) -> BaseException:
    """The error with its traceback as a note, in a form that survives pickling."""
    trace = "".join(traceback.format_exception(error))
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:  # Its class may take other arguments than it stores.
        error = RuntimeError(f"{type(error).__name__}: {error}")
    if not isinstance(error, InputError):
        error.add_note(f"In another process:\n{trace}")
    return error
