"""One trial on large domains, each in a process of its own so that its peak memory can be read."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from time import perf_counter

from skillexp import Clustering, InputError, Louvain, Training, discovery, domains, run

IGRAPH = Louvain(engine="igraph")
METHODS = {
    "louvain": partial(discovery.louvain, louvain=IGRAPH),
    "graphwave": partial(discovery.graphwave, louvain=IGRAPH),
    "graphwave with ward": partial(
        discovery.graphwave, louvain=IGRAPH, clustering=Clustering(linkage="ward")
    ),
}
LARGEST = [
    ("office", 731, "louvain"),
    ("office", 731, "graphwave"),
    ("hanoi", 12, "louvain"),
    ("hanoi", 12, "graphwave"),
    ("hanoi", 12, "graphwave with ward"),
]


def trial(domain: str, size: int, method: str, train: bool) -> dict[str, float]:
    """Each stage's seconds, the states and the peak memory in GB."""
    bound = METHODS[method]
    run(domains.office(), bound, trials=1)  # Loads the kernels.
    began = perf_counter()
    built = getattr(domains, domain)(size)
    seconds = perf_counter() - began
    result = run(built, bound, trials=1, training=Training() if train else Training(1, 1))
    # Linux only. getrusage would give the parent's peak, if that was higher.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    return {"domain": seconds, **result.seconds, "states": built.states, "GB": peak}


def _alone(*arguments: object) -> dict[str, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(trial, *arguments).result()


def measure() -> Iterator[tuple[str, str, str]]:
    for method in ("louvain", "graphwave"):
        small, large = (_alone("office", floors, method, False) for floors in (8, 80))
        before, after = (row["domain"] + row["hierarchy"] + row["skills"] for row in (small, large))
        yield (
            f"up to skills, office, {small['states']:,} to {large['states']:,} states, {method}",
            f"{after / before:.1f}× ({before:.2f} s to {after:.2f} s); {large['GB']:.1f} GB",
            "at most 15×; under 4 GB",
        )
    for domain, size, method in LARGEST:
        try:
            row = _alone(domain, size, method, True)
        except InputError as refusal:
            measured = f"refused: {refusal}"
        else:
            stages = ", ".join(
                f"{name} {row[name]:.1f} s" for name in ("domain", "hierarchy", "skills", "agent")
            )
            measured = f"{row['states']:,} states: {stages}; {row['GB']:.1f} GB"
        yield f"one trial, {domain}({size}), {method}", measured, "finishes, under 12 GB"
