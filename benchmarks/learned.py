"""A whole trial with a learned model beside the same with a known one, and a user's agent beside ours."""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from time import perf_counter

from examples.my_agent import ExpectedSarsa
from skillexp import Training, domains, run

# A name, how to make it, its trials, and the methods.
CASES = [
    ("`four_rooms`", domains.four_rooms, 40, ["primitive", "louvain", "graphwave", "auto"]),
    ("`four_rooms` with slips", partial(domains.four_rooms, slip=0.1), 10, ["louvain", "graphwave", "auto"]),
]


def _seconds(make, method, trials, **settings) -> float:
    """For one trial on one thread, on a new domain, so that nothing is left from an earlier run."""
    domain = make()
    began = perf_counter()
    run(domain, method, trials=trials, threads=1, **settings)
    return (perf_counter() - began) / trials


def _peak_megabytes(domain, **settings) -> tuple[float, int]:
    tracemalloc.start()
    result = run(domain, "louvain", trials=1, **settings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6, domain.states if result.states_seen is None else int(result.states_seen[0])


def measure() -> Iterator[tuple[str, str, str]]:
    for name, make, trials, methods in CASES:
        for method in methods:
            for model in ("known", "learned"):  # to load the kernels
                run(domains.four_rooms(5, 5, slip=0.1), method, model=model, trials=1)
            known, learned = (_seconds(make, method, trials, model=model) for model in ("known", "learned"))
            measured = f"{learned / known:.1f}× ({learned * 1e3:,.1f} ms against {known * 1e3:,.1f} ms)"
            yield f"learned against known model, {name}, {method}", measured, "at most 10×"
    office = domains.office(73)
    for model, steps in (("known", 100), ("learned", 100), ("learned", 10_000)):
        peak, states = _peak_megabytes(office, model=model, training=Training(100, steps))
        what = f"peak of NumPy's memory, `office` with 73 floors, {model}, {100 * steps:,} steps"
        yield what, f"{peak:.0f} MB for {states:,} states", "follows the states seen"
    own = partial(ExpectedSarsa, alpha=0.4, gamma=0.99, epsilon=0.1)
    seconds = _seconds(domains.four_rooms, "louvain", 3, agent=own)
    yield "a trial of the example agent in plain Python, `four_rooms`, louvain", f"{seconds:.2f} s", ""
