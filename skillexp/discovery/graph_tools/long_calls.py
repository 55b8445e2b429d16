"""Calls to igraph that take long. It holds Python's global lock, so that Ctrl-C would have to wait."""

from collections.abc import Callable
from threading import Event

from skillexp.forks import ask, can_fork, forks
from skillexp.progress import progress_bar

LONG_STATES = 50_000  # Finding communities takes about a second.


def interruptibly[T](stage: str, call: Callable[[], T], is_long: bool) -> T:
    """What `call` returns. A long one runs in a fork, while a bar shows the time."""
    if not (is_long and can_fork()):
        return call()
    with forks(lambda _: call(), 1, daemon=True) as (pipe,), progress_bar(stage):
        return ask(pipe, 0, Event(), f"The process for {stage} died, most likely because memory ran out.")
