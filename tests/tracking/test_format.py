"""format_1/ and format_2/ are stores as their releases wrote them, in a folder that is gone."""

import csv
import shutil
from pathlib import Path

import pytest

from skillexp.tracking import unsent
from skillexp.tracking.read import read_runs
from skillexp.tracking.record import Heading, Record
from skillexp.tracking.recorder import Recorder
from skillexp.tracking.store import Place
from tests.cli.helpers import ROOT, analyze, artifact, client_of, runs_of, statuses, train


def copy_store(format):
    shutil.copytree(Path(__file__).with_name(f"format_{format}"), ".", dirs_exist_ok=True)


@pytest.mark.parametrize("format", [1, 2])
def test_a_stored_run_is_repeated_and_analysed_beside_the_new_one(format):
    copy_store(format)
    shutil.copy(ROOT / "examples/my_method.py", ".")
    client = client_of()
    old = runs_of(client)
    folder = artifact(client, old[-1], "config.yaml").parent
    train("--config-dir", str(folder), "-cn", "config", "agent.epsilon=0.2")
    assert statuses() == ["FINISHED"] * 3
    new = runs_of(client)[-1]
    assert new.data.params.items() >= (old[-1].data.params | {"agent.epsilon": "0.2"}).items()
    assert new.data.metrics.keys() >= {key for key in old[-1].data.metrics if not key.startswith("graph/")}
    assert artifact(client, new, "curves.npz").is_relative_to(Path.cwd())

    analyze()
    with open("reports/summary.csv", encoding="utf-8-sig") as file:
        regrets = sorted(float(row["regret"]) for row in csv.DictReader(file))
    assert regrets == pytest.approx(sorted(run.data.metrics["regret"] for run in [*old, new]), rel=1e-4)


def test_format_1_has_no_checksums_or_defaults():
    copy_store(1)
    runs, notes = read_runs(None, "skillexp", None)
    assert (len(runs), notes) == (2, [])
    for run in runs:
        assert (run.format, run.domain_checksum, run.variant_code, run.defaults) == (1, "", {}, {})
        assert run.requested == run.ended


def test_format_2_says_what_each_run_is():
    copy_store(2)
    runs = {run.params["method"]: run for run in read_runs(None, "skillexp", None)[0]}
    mine, built_in = runs["regions"], runs["primitive"]
    assert (mine.format, list(mine.variant_code), built_in.variant_code) == (2, ["method"], {})
    assert mine.domain_checksum == built_in.domain_checksum != ""
    wanted = {"method.size": "12", "domain.disks": "4", "trials": "40", "agent": "option_q"}
    assert mine.defaults.items() >= wanted.items()
    assert mine.arrays["eval_success"].shape == mine.arrays["eval_regret"].shape == (3, 5)


def test_a_result_that_format_1_left_unsent_keeps_its_format():
    copy_store(1)
    heading = Heading("old", {}, {"skillexp.identity": "a"}, 2**42)
    unsent.keep(Record(heading, {}, {}, {}), Place(None, "skillexp"), None)
    assert Recorder(None, "skillexp").send_waiting() == 0
    assert runs_of(client_of())[-1].data.tags["skillexp.format"] == "1"
