"""The whole of analyze.py on 2,000 runs, beside 200."""

import csv
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from skillexp.tracking.format import run_tags
from skillexp.tracking.read import StoredRun, read_runs
from skillexp.tracking.record import Heading, Record, now
from skillexp.tracking.store import open_experiment, open_store, sqlite_uri
from skillexp.tracking.write import finish_run, start_run

ROOT = Path(__file__).parents[1]
SIZES = (200, 2000)
ALPHAS = 10


def measure() -> Iterator[tuple[str, str, str]]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        uri = sqlite_uri(folder / "mlflow.db")
        _command(
            "train.py", "-m", "domain=hanoi,four_rooms", "method=graphwave,louvain", uri=uri, folder=folder
        )
        originals, _ = read_runs(uri, "skillexp", None)
        seconds = []
        for start, size in zip((0, *SIZES), SIZES, strict=False):
            _store_copies(originals, range(start, size), uri)
            seconds.append(_command("analyze.py", "tracking.experiment=copies", uri=uri, folder=folder))
            with open(folder / "reports/summary.csv", encoding="utf-8") as file:
                found = len(list(csv.DictReader(file)))
            yield f"analyze.py on {size:,} runs", f"{seconds[-1]:.1f} s, found {found:,}", "finds all"
        yield (
            f"{SIZES[1]:,} runs beside {SIZES[0]:,}",
            f"{seconds[1] / seconds[0]:.1f}× the time",
            "at most 12×",
        )


def _command(script: str, *arguments: str, uri: str, folder: Path) -> float:
    began = time.perf_counter()
    command = [sys.executable, str(ROOT / script), *arguments, f"tracking.uri='{uri}'"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began


def _store_copies(originals: list[StoredRun], indices: range, uri: str) -> None:
    """Copies of real runs, relabelled as a grid of agent settings: no two pool, which is the costly case."""
    client = open_store(uri, create=False)
    experiment = open_experiment(client, "copies")
    for index in indices:
        point, run = index // len(originals), originals[index % len(originals)]
        grid = {"agent.alpha": (point % ALPHAS + 1) / ALPHAS, "agent.epsilon": point // ALPHAS / 100}
        params = dict(run.params) | {key: str(value) for key, value in grid.items()}
        tags = run_tags({"command": run.command}, {}, params, run.defaults)
        heading = Heading(f"copy {index}", params, tags, now())
        files = {name: run.artifact(name) or b"" for name in ("curves.npz", "hierarchy.png")}
        finish_run(
            client, start_run(client, experiment, heading), Record(heading, dict(run.metrics), {}, files)
        )
