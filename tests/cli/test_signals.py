"""Commands that are stopped, killed, or started together."""

import os
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.cli.helpers import SMALL, TRAIN, analyze, client_of, runs_of, started, statuses, train, wait_until

ENDLESS = [*SMALL, "method=primitive", "-m", "training.epoch_steps=100,1000000000000"]


@pytest.mark.parametrize(("number", "send"), [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)])
def test_a_signal_gives_killed(number, send, empty_store):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with started(
        [*TRAIN, *ENDLESS], stderr=subprocess.PIPE, text=True, preexec_fn=as_in_a_terminal
    ) as process:
        wait_until(lambda: statuses() == ["FINISHED", "RUNNING"])
        send(process.pid, number)
        errors = process.communicate(timeout=30)[1]
    assert process.returncode == 128 + number
    assert "Traceback" not in errors
    assert statuses() == ["FINISHED", "KILLED"]


def test_kills_leave_a_store_that_opens_and_nothing_for_the_analysis():
    with started([*TRAIN, *ENDLESS]):
        wait_until(lambda: list(Path().glob("mlflow.db.new*")))
    assert not Path("mlflow.db").exists()

    with started([*TRAIN, *ENDLESS], stdout=subprocess.PIPE) as process:
        wait_until(lambda: statuses() == ["FINISHED", "RUNNING"])
        process.kill()
        process.communicate(timeout=30)  # The pipe closes only once the second process has ended too.
    assert not list(Path().glob("mlflow.db.new*"))
    analyze()
    assert len(Path("reports/summary.csv").read_text().splitlines()) == 1 + 1
    assert "1 finished, 1 skipped" in train(*ENDLESS, "training.epoch_steps=100,200").stdout


def test_eight_commands_start_at_once_in_an_empty_folder():
    with ExitStack() as stack:
        commands = [[*TRAIN, *SMALL, "method=primitive", f"seed={seed}"] for seed in range(8)]
        processes = [stack.enter_context(started(command)) for command in commands]
        assert [process.wait(400) for process in processes] == [0] * 8
    assert statuses() == ["FINISHED"] * 8
    assert len({run.info.experiment_id for run in runs_of(client_of())}) == 1
