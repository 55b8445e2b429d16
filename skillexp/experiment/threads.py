"""Running trials on threads, so that the caller can always be interrupted."""

import os
from collections.abc import Callable
from threading import Event, Thread


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads[T](work: Callable[[int], T], count: int, threads: int, stop: Event) -> list[T]:
    """`work(0)` to `work(count − 1)`, in order. An error or Ctrl-C sets `stop`, which long work should watch.

    A kernel cannot be interrupted, and Python waits at exit for an executor's threads; these are daemons.
    """
    results: dict[int, T] = {}
    errors: dict[int, BaseException] = {}
    indices = iter(range(count))

    def serve() -> None:
        while not stop.is_set() and (index := next(indices, None)) is not None:
            try:
                results[index] = work(index)
            except BaseException as error:
                errors[index] = error
                stop.set()

    workers = [Thread(target=serve, daemon=True) for _ in range(min(threads, count))]
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            while worker.is_alive():
                worker.join(0.2)  # A signal that reaches another thread does not end a wait without a limit.
    except BaseException:
        stop.set()
        raise
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(count)]
