"""Whole commands, with their start-up and logging."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

from benchmarks.engine import simpleoptions_seconds

TRAIN = [sys.executable, str(Path(__file__).parents[1] / "train.py")]
DOMAINS, METHODS = ("hanoi", "four_rooms"), ("graphwave", "louvain")
MAIN_JOB = [*TRAIN, "-m", f"domain={','.join(DOMAINS)}", f"method={','.join(METHODS)}"]
SWEEP = ["-m", "seed=range(200)"]
EMPTY_JOB = "import hydra\nhydra.main()(lambda config: None)()\n"
REPEATS = 5


def _start(command: list[str], folder: str) -> subprocess.Popen:
    environment = {key: value for key, value in os.environ.items() if key != "MLFLOW_TRACKING_URI"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, cwd=folder, env=environment, **quiet)


def _seconds(command: list[str], folder: str, status: int = 0) -> float:
    began = perf_counter()
    if _start(command, folder).wait() != status:
        raise RuntimeError(f"{' '.join(command)} did not end with status {status}")
    return perf_counter() - began


def _megabytes(command: list[str], folder: str) -> float:
    """The peak resident sizes of a command and its children, added up. Shared pages count twice."""
    process, peaks = _start(command, folder), {}
    while process.poll() is None:
        with suppress(OSError, IndexError):  # A process may end at any moment.
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            for pid in (process.pid, *children):
                peaks[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
        sleep(0.005)
    return sum(peaks.values()) * 1024 / 1e6


def _main_job(folder: str) -> Iterator[tuple[str, str, str]]:
    _seconds(MAIN_JOB, folder)
    ours = median(_seconds([*MAIN_JOB, f"seed={seed}"], folder) for seed in range(1, 1 + REPEATS))
    theirs = sum(simpleoptions_seconds(domain, method, 40) for domain, method in product(DOMAINS, METHODS))
    yield (
        "The main job's whole command",
        f"{ours:.2f} s; simpleoptions {theirs:.0f} s: {theirs / ours:.0f}×",
        "30×",
    )
    if sys.platform == "linux":
        yield (
            "Its memory, in all processes",
            f"{_megabytes([*MAIN_JOB, 'seed=99'], folder):.0f} MB",
            "under 600 MB",
        )


def _quick_answers(folder: str) -> Iterator[tuple[str, str, str]]:
    for what, argument, status in (("`--help`", "--help", 0), ("An error in the config", "agent.alpha=2", 1)):
        pairs = [
            (
                _seconds([*TRAIN, argument], folder, status),
                _seconds([sys.executable, "-c", "import hydra"], folder),
            )
            for _ in range(2 * REPEATS)
        ]
        ours, hydra = map(median, zip(*pairs, strict=True))
        yield what, f"{ours:.2f} s; importing Hydra {hydra:.2f} s: {ours / hydra:.1f}× its time", "at most 3×"


def _repeated_sweep(folder: str) -> Iterator[tuple[str, str, str]]:
    sweep = [*TRAIN, *SWEEP, "domain=hanoi", "trials=2"]
    first, again = _seconds(sweep, folder), _seconds(sweep, folder)
    Path(folder, "empty.py").write_text(EMPTY_JOB)
    hydra = _seconds([sys.executable, "empty.py", SWEEP[0], f"+{SWEEP[1]}"], folder)
    yield "A sweep of 200 small jobs", f"{first:.1f} s", ""
    measured = f"{again:.1f} s; 200 empty Hydra jobs {hydra:.1f} s: {again / hydra:.2f}× their time"
    yield "Repeating that sweep", measured, "little over 1×"


def measure() -> Iterator[tuple[str, str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        for part in (_main_job, _quick_answers, _repeated_sweep):
            yield from part(folder)
