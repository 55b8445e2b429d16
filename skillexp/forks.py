"""Work in forked processes, which have the caller's own code as it was loaded, and can be ended at any time.

Only a number goes to a fork, and only its result or its error comes back.
"""

import multiprocessing
import pickle
import signal
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from threading import Event, RLock
from typing import Any

import numpy as np
from tqdm import tqdm

from skillexp.errors import InputError

TICK = 0.1  # seconds between two looks at `stop`


def can_fork() -> bool:
    return "fork" in multiprocessing.get_all_start_methods() and not multiprocessing.current_process().daemon


@contextmanager
def forks(work: Callable[[int], object], count: int, daemon: bool = False) -> Iterator[list[Connection]]:
    """A pipe to each of so many forks, which do `work` when asked.

    A `daemon` is ended at exit even if this block is never left, but may start no process of its own.
    """
    pipes, processes = list[Connection](), []
    try:
        for _ in range(count):
            context = multiprocessing.get_context("fork")
            ours, theirs = context.Pipe()
            pipes.append(ours)
            (process := context.Process(target=_answer, args=(work, theirs, pipes), daemon=daemon)).start()
            processes.append(process)
            theirs.close()
        yield pipes
    finally:
        for process in processes:
            process.kill()
            process.join()


def ask(pipe: Connection, index: int, stop: Event, if_it_dies: str) -> Any:
    """`work(index)` from a fork, or None if `stop` is set first."""
    try:
        pipe.send(index)
        while not pipe.poll(TICK):
            if stop.is_set():
                return None
        result = pipe.recv()
    except EOFError, OSError:
        raise InputError(if_it_dies) from None
    if isinstance(result, BaseException):
        raise result
    return result


def _answer(work: Callable[[int], object], pipe: Connection, parents_pipes: list[Connection]) -> None:
    """A fork's life. It ends by itself if its parent is killed."""
    # Python's handlers cannot run during a library's call. Ctrl-C is left to the parent, which ends the fork.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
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
