"""GraphWave beside Louvain on the largest domains."""

from collections.abc import Iterator
from functools import partial

from benchmarks.alone import cost_of
from benchmarks.families import lattice
from skillexp import domains

CASES = {
    "a lattice of rooms": (partial(lattice, 100_000, 0), "10× Louvain, in 2 GB"),
    "office, 731 floors": (partial(domains.office, 731), "4× Louvain, in 6 GB"),
    "hanoi, 12 disks": (partial(domains.hanoi, 12), "in 12 GB"),
}


def measure() -> Iterator[tuple[str, str, str]]:
    for name, (make, target) in CASES.items():
        louvain, graphwave = (cost_of(make, method) for method in ("louvain", "graphwave"))
        for method, cost in (("Louvain", louvain), ("GraphWave", graphwave)):
            stages = ", ".join(f"{stage} {seconds:.1f} s" for stage, seconds in cost.stages.items())
            yield f"{name}, {cost.states:,} states, {method}", f"{stages}; {cost.gigabytes:.1f} GB", ""
        yield "  GraphWave against Louvain", f"{graphwave.seconds / louvain.seconds:.1f}×", target
