"""Running trials in several processes, for environments whose steps hold Python's global lock.

The processes are forks, so they know lambdas, a notebook's classes and the ids that it has registered.
"""

from collections.abc import Callable
from threading import Event

from skillexp.experiment.threads import in_threads
from skillexp.forks import ask, can_fork, forks

DIED = "A trial's process died: the environment crashed, or memory ran out. Try threads=1."


def in_processes[T](
    work: Callable[[int], T], count: int, workers: int, stop: Event, fetched: Callable[[T], object]
) -> list[T]:
    """As `in_threads`. This process is one of the workers, and does `work(0)`.

    `fetched` is called with each result that comes from another process.
    """
    workers = min(workers, count) if can_fork() else 1
    results: dict[int, T] = {}
    later = iter(range(1, count))

    def serve(worker: int) -> None:
        if worker == 0:
            results[0] = work(0)
        while not stop.is_set() and (index := next(later, None)) is not None:
            if worker == 0:
                results[index] = work(index)
            elif (result := ask(pipes[worker - 1], index, stop, DIED)) is not None:
                fetched(results.setdefault(index, result))

    with forks(work, workers - 1) as pipes:
        in_threads(serve, workers, workers, stop)
    return [results[index] for index in range(count)]
