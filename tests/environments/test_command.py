"""Environments through the commands, with a user's own abstraction."""

import csv
import shutil

from tests.cli.helpers import ROOT, analyze, artifact, client_of, plans_of, runs_of, train, write

BROKEN = """
import gymnasium as gym
from gymnasium.envs.classic_control import MountainCarEnv

class Broken(MountainCarEnv):
    def step(self, action):
        raise OSError("the motor is gone")

gym.register("Broken-v0", Broken)
"""


def test_an_environment_that_raises_fails_its_own_run_alone(tmp_path, empty_store):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    write("broken.py", BROKEN)
    sweep = "-m", "domain=gymnasium", "domain.id=broken:Broken-v0,MountainCar-v0", "abstraction=rolling"
    done = train("--config-dir", "conf", *sweep, "method=louvain", "trials=2", "training.epochs=3", status=1)
    assert "1 finished, 0 skipped, 1 failed" in done.stdout and "Warning" not in done.stderr
    assert "mean_success" in done.stdout and "regret" not in done.stdout
    failed, finished = runs_of(client := client_of())
    assert "the motor is gone" in failed.data.tags["skillexp.error"]
    expected = {"abstraction": "rolling", "abstraction.hold": "16", "model": "learned", "skills": "routes"}
    assert (
        expected.items() <= finished.data.params.items() and "skillexp.code.abstraction" in finished.data.tags
    )
    assert "mean_success" in finished.data.metrics and "regret" not in finished.data.metrics
    assert finished.data.metrics["states_seen"] <= 18 and artifact(client, finished, "growth.png").exists()
    analyze()
    with open("reports/summary.csv") as file:
        assert [(row["variant"], row["regret"]) for row in csv.DictReader(file)] == [("louvain", "")]


def test_a_run_names_what_it_uses_and_nothing_else():
    table, pinball = plans_of("domain=four_rooms,pinball", "abstraction.bins=5", "method=louvain")
    assert not any(key.startswith("abstraction") for key in table.params) and table.params["model"] == "known"
    unusual = {
        key: value for key, value in pinball.params.items() if value != pinball.defaults.get(key, value)
    }
    assert unusual == {"abstraction.bins": "[5,5,5,5]"} and pinball.params["abstraction"] == "cells"
    (spelled_out,) = plans_of(
        "domain=pinball", "abstraction=cells", "abstraction.bins=5", "method=louvain", "model=learned"
    )
    assert spelled_out.identity == pinball.identity
    (rewarded,) = plans_of("domain=pinball", "method=eigenoptions")
    assert rewarded.params["skills"] == rewarded.defaults["skills"] == "planned"
    (sarsa,) = plans_of("domain=pinball", "agent=sarsa_lambda", "method=louvain,auto", "abstraction.hold=2,3")
    assert sarsa.params["method"] == "primitive" and "abstraction" not in sarsa.params
