"""format_1/ is a store as the first release wrote it, in a folder that is gone. Never write it anew."""

import csv
import shutil
from pathlib import Path

import pytest

from tests.cli.helpers import analyze, artifact, client_of, runs_of, statuses, train


def test_a_store_of_format_1_is_analysed_and_extended():
    shutil.copytree(Path(__file__).with_name("format_1"), ".", dirs_exist_ok=True)
    analyze()
    client = client_of()
    old = runs_of(client)
    with open("reports/summary.csv", encoding="utf-8-sig") as file:
        regrets = {row["method"]: float(row["regret"]) for row in csv.DictReader(file)}
    logged = {run.data.params["method"]: run.data.metrics["regret"] for run in old}
    assert regrets == pytest.approx(logged, rel=1e-4)
    assert set(regrets) == {"louvain", "primitive"}

    train("--config-dir", str(artifact(client, old[0], "config.yaml").parent), "-cn", "config", "force=true")
    assert statuses() == ["FINISHED"] * 3
    new = runs_of(client)[-1]
    assert new.data.params.items() >= old[0].data.params.items()
    assert new.data.metrics.keys() >= {key for key in old[0].data.metrics if not key.startswith("graph/")}
    assert artifact(client, new, "curves.npz").is_relative_to(Path.cwd())
