"""Running the commands as a user does, and looking into the stores that they leave."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from skillexp.tracking.store import open_store, sqlite_uri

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
    return Path(client.download_artifacts(run.info.run_id, name))


def returns_of(client, run):
    return np.load(artifact(client, run, "curves.npz"))["eval_return"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
