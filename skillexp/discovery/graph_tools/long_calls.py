"""Calls to igraph that take long. It holds Python's global lock, so that Ctrl-C would have to wait."""

import multiprocessing
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TypeVar

from skillexp.errors import InputError
from skillexp.progress import progress_bar

T = TypeVar("T")
TICK = 0.5  # seconds
LONG_STATES = 50_000  # Finding communities takes about a second.


def interruptibly(stage: str, call: Callable[[], T], is_long: bool) -> T:
    """What `call` returns. A long one runs in a fork, while a bar shows the time."""
    can_fork = (
        "fork" in multiprocessing.get_all_start_methods() and not multiprocessing.current_process().daemon
    )
    if not (is_long and can_fork):
        return call()
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    fork = context.Process(target=_answer, args=(call, ours, theirs), daemon=True)
    fork.start()
    theirs.close()
    try:
        with progress_bar(stage, None) as bar:
            while not ours.poll(TICK):
                bar.update()
        return ours.recv()
    except EOFError:
        raise InputError(f"The process for {stage} died, most likely because memory ran out.") from None
    finally:
        fork.kill()
        fork.join()


def _answer(call: Callable[[], object], ours: Connection, theirs: Connection) -> None:
    # Python's handlers could not run during the call. Ctrl-C is left to the parent, which ends the fork.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    ours.close()
    theirs.send(call())
