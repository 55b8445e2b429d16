"""What Hydra's users expect of any Hydra program."""

from pathlib import Path

import pytest
from omegaconf import OmegaConf

from tests.cli.helpers import SMALL, client_of, runs_of, train, write

QUICK = [*SMALL, "method=primitive"]
MINE = """
from hydra.experimental.callback import Callback

class Diary(Callback):
    def on_run_start(self, config, **_):
        print("run", file=open("diary", "a"))

    def on_job_end(self, config, job_return, **_):
        print(job_return.return_value, file=open("diary", "a"))

def find(graph, rng, sizes):
    assert type(sizes) is range and len(sizes) == 3
"""


def test_callbacks_the_runs_folder_and_nested_targets_act(empty_store):
    write("mine.py", MINE)
    write("conf/method/mine.yaml", "_target_: mine.find\nsizes: {_target_: builtins.range, _args_: [3]}\n")
    train(
        "-cd",
        "conf",
        *SMALL,
        "method=mine",
        "hydra.run.dir=out",
        "+hydra.callbacks.diary._target_=mine.Diary",
    )
    (run,) = runs_of(client_of())
    assert Path("diary").read_text().split() == ["run", str(run.data.metrics["regret"])]
    assert OmegaConf.load("out/.hydra/config.yaml").domain.disks == 3


def test_a_job_keeps_its_number_when_a_sweep_is_extended(empty_store):
    train("-m", *QUICK, "seed=${hydra:job.num}", "agent.alpha=0.1,0.2")
    assert (
        "1 finished, 2 skipped"
        in train("-m", *QUICK, "seed=${hydra:job.num}", "agent.alpha=0.1,0.2,0.3").stdout
    )
    seeds = {run.data.params["agent.alpha"]: run.data.params["seed"] for run in runs_of(client_of())}
    assert seeds == {"0.1": "0", "0.2": "1", "0.3": "2"}


def test_several_values_need_multirun():
    assert "--multirun" in train("seed=1,2", status=1).stderr


def test_optuna_tunes_against_regret_and_reuses_runs(empty_store):
    assert "3 finished" in train("experiment=tune", *QUICK, "hydra.sweeper.n_trials=3").stdout
    assert "1 finished, 3 skipped" in train("experiment=tune", *QUICK, "hydra.sweeper.n_trials=4").stdout
    runs = runs_of(client_of())
    best = min(runs, key=lambda run: run.data.metrics["regret"])
    results = OmegaConf.load(max(Path("multirun").glob("*/*/optimization_results.yaml")))
    assert len({run.data.params["agent.alpha"] for run in runs}) == 4
    assert all(run.info.run_name.startswith("agent.") for run in runs)
    assert results.best_value == pytest.approx(best.data.metrics["regret"])
    assert str(results.best_params["agent.alpha"]) == best.data.params["agent.alpha"]


def test_optuna_takes_its_search_space_from_the_command_line(empty_store):
    tuning = ["hydra/sweeper=optuna", "hydra.sweeper.n_trials=2", "agent.alpha=interval(0.05,1)"]
    assert "2 finished" in train("-m", *QUICK, *tuning).stdout
    assert "cannot read a preset's `sweep`" in train("experiment=agent", *tuning, status=1).stderr
