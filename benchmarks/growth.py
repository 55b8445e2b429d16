"""How one trial's time and memory grow with five times the states, and with slips."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from benchmarks import families
from benchmarks.alone import Cost, cost_of

FAMILIES = ["lattice", "open_room", "maze", "corridor", "office", "random_table"]
METHODS = ["louvain", "graphwave", "random", "auto"]
SIZES = [2000, 10_000, 50_000, 250_000]
SLIP = 0.1


def _growth(costs: Sequence[Cost], field: str) -> float:
    """The most that five times the states cost. Sizes may not be exactly that far apart."""
    return max(
        5 * getattr(large, field) / getattr(small, field) * small.states / large.states
        for small, large in pairwise(costs)
    )


def described(costs: Sequence[Cost]) -> str:
    seconds = " / ".join(f"{cost.seconds:.2f}" for cost in costs)
    growth = f"{_growth(costs, 'seconds'):.1f}× the time, {_growth(costs, 'gigabytes'):.1f}× the memory"
    return f"{seconds} s; {costs[-1].gigabytes:.1f} GB; at worst {growth}"


def measure(quick: bool = False) -> Iterator[tuple[str, str, str]]:
    for name in FAMILIES[:1] if quick else FAMILIES:
        make = getattr(families, name)
        for method in METHODS:
            sizes = SIZES[:3] if quick else SIZES
            plain = [cost_of(partial(make, size, 0), method) for size in sizes]
            yield f"{name}, {method}", described(plain), "8×"
            slipping = [cost_of(partial(make, size, SLIP), method) for size in sizes]
            time, memory = (
                max(getattr(a, field) / getattr(b, field) for a, b in zip(slipping, plain, strict=True))
                for field in ("seconds", "gigabytes")
            )
            yield (
                "  with slips",
                f"{described(slipping)}; slips {time:.1f}× and {memory:.1f}×",
                "8×; 5× and 3×",
            )
