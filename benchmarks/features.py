"""Chance, learned models, changes and planners, with Louvain: from Python and by command, small and large."""

import subprocess
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.commands import TRAIN
from skillexp import Skills, Wavelet, discovery, domains, run

# For each, the keywords of the domain and of `run`, and the same as arguments.
FEATURES = {
    "defaults": ({}, {}, []),
    "slips": ({"slip": 0.1}, {}, ["domain.slip=0.1"]),
    "macro_q": ({}, {"skills": Skills("macro_q")}, ["skills=macro_q"]),
    "learned model": ({}, {"model": "learned"}, ["model=learned"]),
    "the goal moves": ({}, {"change": "goal"}, ["change=goal"]),
    "doors change, learned": ({}, {"change": "doors", "model": "learned"}, ["change=doors", "model=learned"]),
    **{
        name: ({}, {"agent": name}, [f"agent={name}"]) for name in ("dyna_q", "prioritized_sweeping", "r_max")
    },
    "GraphWave's scale by score": (
        {},
        {"method": partial(discovery.graphwave, wavelet=Wavelet("by_score"))},
        ["method=graphwave", "wavelet.scale=by_score"],
    ),
}
SMALL = domains.four_rooms, 40, ["domain=four_rooms"]
LARGE = partial(domains.rooms, 14, 14), 1, ["domain=rooms", "domain.rows=14", "domain.columns=14"]


def _seconds(work) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def measure(quick: bool = False) -> Iterator[tuple[str, str, str]]:
    for name, (of_domain, of_run, arguments) in FEATURES.items():
        keywords, measured = {"method": "louvain"} | of_run, []
        run(domains.four_rooms(**of_domain), trials=1, **keywords)  # Loads the kernels.
        for make, trials, own in [SMALL] if quick else [SMALL, LARGE]:
            in_python = _seconds(partial(run, make(**of_domain), trials=trials, **keywords))
            method = [] if "method" in of_run else ["method=louvain"]
            command = [*TRAIN, *own, *method, *arguments, f"trials={trials}"]
            with TemporaryDirectory() as folder:
                by_command = _seconds(
                    partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
                )
            measured.append(f"{in_python:.2f} s in Python, {by_command:.1f} s by command")
        yield (
            f"{name}: 40 trials on Four Rooms" + "; one on 10,000 states" * (not quick),
            "; ".join(measured),
            "",
        )
