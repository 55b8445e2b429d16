"""Jobs in other processes."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest

import skillexp
from skillexp.cli.compose import Composer
from skillexp.cli.launchers import Launcher
from tests.cli.helpers import (
    SMALL,
    TRAIN,
    client_of,
    jobs_of,
    returns_of,
    runs_of,
    started,
    statuses,
    train,
    wait_until,
    write,
)

JOBLIB = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]


def test_joblib_gives_the_same_results_and_shares_stages(tmp_path):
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


def test_stopping_joblib_gives_killed():
    with started([*TRAIN, *SMALL, "training.epoch_steps=1000000000000", *JOBLIB]) as process:
        wait_until(lambda: statuses() == ["RUNNING"])
        os.kill(process.pid, signal.SIGTERM)
        assert process.wait(60) == 143
    assert statuses() == ["KILLED"]


@pytest.mark.parametrize(
    ("overrides", "sharing"),
    [
        (["hydra/launcher=joblib", "hydra.launcher.n_jobs=4"], (100, 2)),
        (["hydra/launcher=joblib", "hydra.launcher.n_jobs=16"], (100, 1)),
        (["hydra/launcher=submitit_local"], (8, 1)),
        (["hydra/launcher=submitit_local", "hydra.launcher.cpus_per_task=4"], (2, 4)),
        (["hydra/launcher=slurm"], (100, 2)),
    ],
)
def test_jobs_share_the_cores(overrides, sharing):
    jobs_of()
    assert Launcher(Composer("train", [], overrides), overrides, []).sharing(jobs=100, cores=8) == sharing


def test_slurm_needs_a_server():
    assert "need an MLflow server" in train("hydra/launcher=slurm", status=1).stderr
    assert not Path("mlflow.db").exists()
