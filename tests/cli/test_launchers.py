"""Jobs in other processes."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from omegaconf import OmegaConf

import skillexp
from skillexp.cli.launchers import sharing
from tests.cli.helpers import (
    SMALL,
    TRAIN,
    client_of,
    returns_of,
    runs_of,
    started,
    statuses,
    train,
    wait_until,
    write,
)

JOBLIB = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]


def test_joblib_gives_the_same_results_and_shares_stages(tmp_path, empty_store):
    write("mine.py", "def find(graph, rng): pass\n")
    write("conf/method/mine.yaml", "_target_: mine.find\n")
    done = train(
        "-m", "-cd", "conf", *SMALL, "trials=1", "method=louvain,mine", "agent.alpha=0.2,0.4", *JOBLIB
    )
    assert "4 finished" in done.stdout
    assert not {"multirun", "outputs"} & {path.name for path in tmp_path.iterdir()}
    client = client_of()
    runs = {
        run.data.params["agent.alpha"]: run
        for run in runs_of(client)
        if run.data.params["method"] == "louvain"
    }
    expected = skillexp.run(skillexp.domains.hanoi(3), "louvain", training=skillexp.Training(5), trials=1)
    np.testing.assert_array_equal(returns_of(client, runs["0.4"]), expected.eval_return)
    assert sorted(run.data.metrics["seconds/skills"] > 0 for run in runs.values()) == [False, True]


def test_stopping_joblib_gives_killed(empty_store):
    with started([*TRAIN, *SMALL, "training.epoch_steps=1000000000000", *JOBLIB]) as process:
        wait_until(lambda: statuses() == ["RUNNING"])
        os.kill(process.pid, signal.SIGTERM)
        assert process.wait(60) == 143
    assert statuses() == ["KILLED"]


def test_jobs_in_folders_of_their_own_use_the_commands_store_and_files(empty_store):
    write("map.txt", "S..G\n")
    folders = ["hydra.job.chdir=true", "hydra.sweep.dir=jobs"]
    done = train(
        "-m", "domain=grid", "domain.path=map.txt", "method=primitive", "seed=0,1", *JOBLIB, *folders
    )
    assert "2 finished" in done.stdout
    assert statuses() == ["FINISHED"] * 2
    assert sorted(str(path) for path in Path("jobs").glob("*/*")) == ["jobs/0/.hydra", "jobs/1/.hydra"]


@pytest.mark.parametrize(
    ("launcher", "shares"),
    [
        ({"_target_": "a.JoblibLauncher", "n_jobs": 4}, (1000, 2)),
        ({"_target_": "a.JoblibLauncher", "n_jobs": 16}, (1000, 1)),
        ({"_target_": "a.LocalLauncher"}, (8, 1)),
        ({"_target_": "a.LocalLauncher", "cpus_per_task": 4}, (2, 4)),
        ({"_target_": "a.SlurmLauncher", "cpus_per_task": 2}, (1000, 2)),
    ],
)
def test_jobs_share_the_cores(launcher, shares, monkeypatch):
    monkeypatch.setattr("skillexp.cli.launchers.usable_cores", lambda: 8)
    assert sharing(OmegaConf.create(launcher)) == shares


# It sends its own process the signals that SLURM would, on its first call or on every one.
SIGNALLED = """
import os, signal, time
from skillexp.cli import launchers
def find(graph, rng, signals, always):
    if signals == ["SIGTERM"]:  # No warning will follow, so there is no need to wait long for one.
        launchers.GRACE = 1
    if always or not os.path.exists("signalled"):
        open("signalled", "w").close()
        for name in signals:
            os.kill(os.getpid(), getattr(signal, name))
            time.sleep(0.5)
        time.sleep(60)
"""


@pytest.mark.parametrize(
    ("signals", "minutes", "message", "ends"),
    [
        ("SIGTERM,SIGUSR2", 60, "1 finished", ["KILLED", "FINISHED"]),
        ("SIGUSR2", 5, "Raise hydra.launcher.timeout_min", ["KILLED"] * 3 + ["FAILED"]),
        ("SIGTERM", 60, "cancelled", ["KILLED"]),
    ],
    ids=["preempted", "out of time", "cancelled"],
)
def test_submitit_jobs_answer_signals(signals, minutes, message, ends, empty_store):
    write("mine.py", SIGNALLED)
    write("conf/method/mine.yaml", f"_target_: mine.find\nsignals: [{signals}]\nalways: {minutes == 5}\n")
    launcher = ["hydra/launcher=submitit_local", f"hydra.launcher.timeout_min={minutes}"]
    done = train("-cd", "conf", *SMALL, "method=mine", *launcher, status=int(ends[-1] != "FINISHED"))
    assert message in done.stdout + done.stderr
    assert statuses() == ends


def test_slurm_needs_a_server():
    assert "need an MLflow server" in train("hydra/launcher=slurm", status=1).stderr
    assert not Path("mlflow.db").exists()
