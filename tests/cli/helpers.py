"""Running the commands as a user does, and looking into the stores that they leave."""

import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
import requests
from hydra.core.singleton import Singleton

from skillexp.cli import sweep, targets
from skillexp.cli.command import Command
from skillexp.cli.grid import Grid
from skillexp.cli.train import main
from skillexp.source import source_digest
from skillexp.tracking.store import local_folder, open_store, sqlite_uri

ROOT = Path(__file__).parents[2]
TRAIN = [sys.executable, str(ROOT / "train.py")]
SMALL = ["domain=hanoi", "domain.disks=3", "trials=2", "training.epochs=5"]


def command(arguments, *, status=0, **options):
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=400, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def train(*arguments, **options):
    return command([*TRAIN, *arguments], **options)


def analyze(*arguments, **options):
    return command([sys.executable, str(ROOT / "analyze.py"), *arguments], **options)


def client_of(folder="."):
    return open_store(sqlite_uri(Path(folder, "mlflow.db").resolve()), create=False)


def runs_of(client):
    """Every run in a store, the oldest first."""
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    return client.search_runs(experiments, order_by=["start_time"])


def artifact(client, run, name):
    folder = local_folder(run.info.artifact_uri)
    return folder / name if folder else Path(client.download_artifacts(run.info.run_id, name, "."))


def returns_of(client, run):
    return np.load(artifact(client, run, "curves.npz"))["eval_return"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)


def statuses(folder="."):
    """The status of every run so far, without opening the store as a command would."""
    path = Path(folder, "mlflow.db")
    if not path.exists():
        return []
    with closing(sqlite3.connect(path, timeout=60)) as database:
        return [status for (status,) in database.execute("SELECT status FROM runs ORDER BY start_time")]


def _sweeping(arguments, look):
    """What `look` makes of the grid that the command's sweeper is given. A refusal raises SystemExit."""
    seen, before = [], set(sys.modules)
    with (
        patch.object(sys, "argv", ["train.py", "-m", *arguments, "hydra/hydra_logging=none"]),
        patch.object(sys, "path", list(sys.path)),
        patch.dict(os.environ),
        patch.object(
            sweep, "sweep", lambda context, _, config: seen.append(look(Grid(context.config_loader, config)))
        ),
        patch("skillexp.cli.train.recorders", **{"cache_info.return_value.currsize": 0}),
        patch("skillexp.cli.train.gc"),
        patch("skillexp.cli.errors.stop_on_signals"),
    ):
        try:
            main()
        finally:  # Forget what a command would forget by ending.
            Singleton._instances.pop(Command, None)
            for cached in (targets.option_file, targets._inspect, targets.built_domain, source_digest):
                cached.cache_clear()
            for name in {"mine", "my_part"} - before:
                sys.modules.pop(name, None)
    return seen[0]


def jobs_of(*arguments):
    return _sweeping(arguments, lambda grid: [job for _, job in grid.jobs()])


def plans_of(*arguments):
    return _sweeping(arguments, lambda grid: list(sweep.distinct_runs(grid, runs_here=True)))


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


@contextmanager
def started(arguments, **options):
    """A process in a group of its own, all of which is killed afterwards."""
    process = subprocess.Popen(arguments, start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(arguments, **options):
    """The address of an MLflow server or UI, started by these arguments."""
    port = free_port()
    # The server contacts Docker if that is on PATH.
    settings = {"PATH": str(Path(sys.executable).parent), "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with started([*arguments, "--port", str(port)], env=os.environ | settings, **options) as process:

        def answers():
            assert process.poll() is None, "the server ended"
            with suppress(OSError):
                return requests.get(f"http://127.0.0.1:{port}/health", timeout=60).ok

        wait_until(answers)
        yield f"http://127.0.0.1:{port}"
