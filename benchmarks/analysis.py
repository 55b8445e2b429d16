"""The whole of analyze.py on 2,000 runs, beside 200; and opening a large report in Chromium."""

import csv
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from skillexp.tracking.format import run_tags
from skillexp.tracking.read import StoredRun, read_runs
from skillexp.tracking.record import Heading, Record, now
from skillexp.tracking.store import open_experiment, open_store, sqlite_uri
from skillexp.tracking.write import finish_run, start_run

ROOT = Path(__file__).parents[1]
SIZES = (200, 2000)
ALPHAS = 10
METHODS, PROBLEMS = 16, 10
OPENINGS = 5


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
            _store_copies(_on_a_grid(originals, range(start, size)), uri, "copies")
            seconds.append(_command("analyze.py", "tracking.experiment=copies", uri=uri, folder=folder))
            with open(folder / "reports/summary.csv", encoding="utf-8") as file:
                found = len(list(csv.DictReader(file)))
            yield f"analyze.py on {size:,} runs", f"{seconds[-1]:.1f} s, found {found:,}", "finds all"
        yield (
            f"{SIZES[1]:,} runs beside {SIZES[0]:,}",
            f"{seconds[1] / seconds[0]:.1f}× the time",
            "at most 12×",
        )
        many = [
            (
                originals[(method + problem) % len(originals)],
                {"method": f"m{method}", "domain": f"d{problem}"},
            )
            for method in range(METHODS)
            for problem in range(PROBLEMS)
        ]
        _store_copies(many, uri, "many")
        _command("analyze.py", "tracking.experiment=many", uri=uri, folder=folder)
        yield from _opening(folder / "reports/report.html")


def _opening(report: Path) -> Iterator[tuple[str, str, str]]:
    """The median seconds until the page has loaded with its first chart, and until every chart is drawn."""
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-quic", "--no-proxy-server"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for width in 1400, 390:
            first, last = [], []
            for _ in range(OPENINGS):
                page = browser.new_page(viewport={"width": width, "height": 900})
                began = time.perf_counter()
                page.goto(report.as_uri())
                for seconds, test in (
                    (first, "document.querySelector('.plot svg')"),
                    (last, "!document.querySelector('[aria-busy]')"),
                ):
                    page.wait_for_function(test)
                    seconds.append(time.perf_counter() - began)
                page.close()
            yield (
                f"opening a report of {METHODS} methods on {PROBLEMS} problems, {width} pixels wide",
                f"{median(first):.1f} s; every chart after {median(last):.1f} s",
                "under 2 s",
            )


def _command(script: str, *arguments: str, uri: str, folder: Path) -> float:
    began = time.perf_counter()
    command = [sys.executable, str(ROOT / script), *arguments, f"tracking.uri='{uri}'"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began


def _on_a_grid(originals: list[StoredRun], indices: range) -> Iterator[tuple[StoredRun, dict[str, str]]]:
    """Runs, each with a point on a grid of agent settings: no two pool, which is the costly case."""
    for index in indices:
        point = index // len(originals)
        grid = {"agent.alpha": (point % ALPHAS + 1) / ALPHAS, "agent.epsilon": point // ALPHAS / 100}
        yield originals[index % len(originals)], {key: str(value) for key, value in grid.items()}


def _store_copies(copies: Iterable[tuple[StoredRun, dict[str, str]]], uri: str, name: str) -> None:
    """Store real runs again, each with some other params."""
    client = open_store(uri, create=False)
    experiment = open_experiment(client, name)
    for index, (run, changes) in enumerate(copies):
        params = dict(run.params) | changes
        tags = run_tags({"command": run.command}, {}, params, run.defaults)
        heading = Heading(f"copy {index}", params, tags, now())
        files = {name: run.artifact(name) or b"" for name in ("curves.npz", "hierarchy.png")}
        finish_run(
            client, start_run(client, experiment, heading), Record(heading, dict(run.metrics), {}, files)
        )
