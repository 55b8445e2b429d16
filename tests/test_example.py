"""The worked example, in a user's own folder and through the real commands."""

import csv
import re
import shutil

from skillexp import domains, run
from skillexp.settings import Training
from tests.cli.helpers import ROOT, analyze, artifact, client_of, runs_of, train

GUIDE = (ROOT / "docs/extending.md").read_text()


def test_a_users_method_and_domain_sweep_log_and_plot(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    train("--config-dir", "conf", "-m", "domain=key_and_door", "method=regions,primitive", "trials=4")
    client = client_of()
    regions, primitive = runs_of(client)
    assert [job.info.status for job in (regions, primitive)] == ["FINISHED"] * 2
    assert {
        "method": "regions",
        "method.size": "12",
        "domain.size": "7",
    }.items() <= regions.data.params.items()
    assert regions.data.metrics["states"] == 2 * 7**2 - 1  # the key's cell always gives the key
    assert regions.data.metrics["level_1/skills"] > 0
    with artifact(client, regions, "hierarchy.csv").open() as file:
        assert len({row["level_1"] for row in csv.DictReader(file)}) == 97 // 12

    analyze()
    with open("reports/summary.csv") as file:
        assert {row["method"] for row in csv.DictReader(file)} == {"regions", "primitive"}


def test_the_code_in_the_guide_runs():
    names = {}
    for code in re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL):
        exec(code, names)
    assert names["results"]["regions"].eval_return.shape == (40, 100)
    for method, skills in [("cut_points", 3), ("spread_out", 4)]:
        result = run(domains.two_rooms(), names[method], trials=1, training=Training(1, 10))
        assert result.levels[1].skills == skills


def test_the_guide_shows_the_example_as_it_is():
    files = [*ROOT.glob("examples/*.py"), *ROOT.glob("examples/conf/*/*.yaml")]
    assert [file.name for file in files if file.read_text() not in GUIDE] == ["diverse_density.yaml"]


def test_a_users_agent_and_a_method_of_trajectories_sweep_log_and_plot(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    small = [
        "domain.rows=7",
        "domain.columns=7",
        "trials=2",
        "training.epochs=20",
        "model=learned",
        "change=goal",
    ]
    train(
        "--config-dir",
        "conf",
        "-m",
        "agent=expected_sarsa,option_q",
        "method=diverse_density,primitive",
        *small,
    )
    client = client_of()
    runs = {(run.data.params["agent"], run.data.params["method"]): run for run in runs_of(client)}
    assert runs["expected_sarsa", "primitive"].data.params["agent.gamma"] == "0.99"
    for (_, method), stored in runs.items():
        assert artifact(client, stored, "growth.png").exists()
        assert ("rebuilds" in stored.data.metrics) == (method != "primitive")
    analyze()
    with open("reports/summary.csv") as file:
        assert {(row["agent"], row["method"]) for row in csv.DictReader(file)} == set(runs)
