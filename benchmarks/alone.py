"""One whole trial under default settings, in a process of its own so that its peak memory can be read."""

import multiprocessing
from collections.abc import Callable
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from benchmarks.families import lattice
from skillexp import Training, run
from skillexp.mdp.domain import Domain


class Cost(NamedTuple):
    states: int
    seconds: float  # without making the domain
    gigabytes: float
    stages: dict[str, float]


def cost_of(make: Callable[[], Domain], method: str) -> Cost:
    _load_kernels()
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=lambda: theirs.send(_trial(make(), method)))
    process.start()
    theirs.close()
    try:
        return ours.recv()
    finally:
        process.join()


@cache
def _load_kernels() -> None:
    for states, slip in ((300, 0), (300, 0.1), (10_000, 0.1), (13_000, 0)):
        for method in ("louvain", "graphwave"):
            run(lattice(states, slip), method, trials=1, training=Training(1, 1))


def _trial(domain: Domain, method: str) -> Cost:
    began = perf_counter()
    stages = run(domain, method, trials=1).seconds
    seconds = perf_counter() - began
    # Linux only. getrusage would give the parent's peak, if that was higher.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    return Cost(domain.states, seconds, peak, stages)
