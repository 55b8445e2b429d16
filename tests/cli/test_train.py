"""The training command, run as a user runs it."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import skillexp
from skillexp.tracking.read import read_runs
from tests.cli.helpers import (
    ROOT,
    SMALL,
    artifact,
    client_of,
    command,
    returns_of,
    runs_of,
    statuses,
    train,
    write,
)


def test_the_main_job_logs_four_whole_runs(main_job):
    client = client_of(main_job)
    runs = runs_of(client)
    names = [
        f"{domain} {method}" for domain in ("hanoi", "four_rooms") for method in ("graphwave", "louvain")
    ]
    assert [(run.info.run_name, run.info.status) for run in runs] == [(name, "FINISHED") for name in names]
    assert {path.name for path in main_job.iterdir()} == {"mlflow.db", "mlruns"}

    run = runs[1]
    params, metrics, tags = run.data.params, run.data.metrics, run.data.tags
    assert params.items() >= {"domain": "hanoi", "domain.disks": "4", "method": "louvain"}.items()
    assert params.items() >= {"skills": "planned", "task": "default", "training.epochs": "100"}.items()
    assert not [
        key for key in params if key.startswith(("wavelet", "clustering", "threads", "force", "tracking"))
    ]
    assert tags["skillexp.command"] == "python train.py -m domain=hanoi,four_rooms method=graphwave,louvain"
    assert (tags["skillexp.format"], tags["skillexp.domain"]) == ("2", skillexp.domains.hanoi().checksum)
    assert params.items() >= {"agent": "option_q", "agent.alpha": "0.4", "model": "known"}.items()
    assert f"numpy=={np.__version__}" in tags["skillexp.versions"]
    files = {file.path for file in client.list_artifacts(run.info.run_id)}
    pictures = {"curve.png", "hierarchy.png"}
    assert files == {"config.yaml", "curves.npz", "domain.npz", "trial.npz", "hierarchy.csv", *pictures}
    assert tags["mlflow.runColor"] == "#0072b2"
    assert artifact(client, run, "hierarchy.csv").read_text().startswith("state,level_1,level_2\n")

    expected = skillexp.run(skillexp.domains.hanoi(), "louvain")
    np.testing.assert_array_equal(returns_of(client, run), expected.eval_return)
    assert (metrics["states"], metrics["regret"]) == (81, expected.regret)
    assert metrics["optimal_return"] == pytest.approx(5.9)
    assert metrics["level_2/skills"] == 6
    assert all(metrics[f"seconds/{stage}"] > 0 for stage in ("domain", "hierarchy", "skills", "agent"))
    curve = sorted(
        (point.step, point.value) for point in client.get_metric_history(run.info.run_id, "eval/return")
    )
    assert curve == list(zip(range(100, 10_001, 100), expected.eval_return.mean(axis=0), strict=True))


def test_a_copied_folder_is_extended_and_its_runs_repeat_exactly(main_job):
    copy = shutil.copytree(main_job, Path("a copy, 100% é?").resolve())
    before = sorted(main_job.rglob("*"))
    done = train("-m", "domain=hanoi", "method=louvain,primitive", cwd=copy)
    assert "1 finished, 1 skipped, 0 failed" in done.stdout
    assert "analyze.py" in done.stdout

    client = client_of(copy)
    first = runs_of(client)[0]
    folder = artifact(client, first, "config.yaml").parent
    train("--config-dir", str(folder), "--config-name", "config", "force=true", "threads=1", cwd=copy)
    again = runs_of(client)[-1]
    assert statuses(copy) == ["FINISHED"] * 6
    assert again.data.tags["skillexp.identity"] == first.data.tags["skillexp.identity"]
    assert returns_of(client, again).tobytes() == returns_of(client, first).tobytes()
    assert len(list(copy.glob("mlruns/*/*/artifacts/curves.npz"))) == 6
    assert sorted(main_job.rglob("*")) == before


def test_a_users_code_is_followed_and_its_errors_fail_only_its_run(empty_store):
    write("my_part.py", "SIZE = 2\n")
    write(
        "mine.py",
        "import skillexp\n"
        "def find(graph, rng, fail):\n"
        "    from my_part import SIZE; open('calls', 'a').write('.')\n"
        "    return 1 / 0 if fail else skillexp.Subgoals(range(SIZE))\n",
    )
    write("conf/method/mine.yaml", "_target_: mine.find\nfail: false\n")
    arguments = ["--config-dir", "conf", *SMALL, "method=mine"]
    done = train("-m", *arguments, "method.fail=true,false", "agent.alpha=0.4,0.5", status=1)
    assert "and 1 more failed. ZeroDivisionError" in done.stderr
    assert 'mine.py", line 4' in done.stderr
    assert statuses() == ["FAILED", "FAILED", "FINISHED", "FINISHED"]
    assert Path("calls").read_text() == "." * (1 + 1 + 2 + 2)

    write("my_part.py", "SIZE = 2 + 1\n")
    assert "1 finished" in train(*arguments).stdout
    write("my_part.py", "SIZE = 2\n")
    assert "1 skipped" in train(*arguments).stdout
    present, edited, other = sorted(read_runs(None, "skillexp", None)[0], key=lambda run: -run.requested)
    assert present.ended < edited.ended
    assert present.variant_code == other.variant_code != edited.variant_code
    assert (other.params["agent.alpha"], other.defaults["agent.alpha"]) == ("0.5", "0.4")

    before = Path("mlflow.db").read_bytes()
    train(*arguments)
    assert Path("mlflow.db").read_bytes() == before


def test_an_edit_to_the_computing_code_changes_the_identity():
    shutil.copytree(ROOT / "skillexp", "skillexp", ignore=shutil.ignore_patterns("__pycache__"))

    def code_after_editing(file):
        with open(f"skillexp/{file}", "a") as source:
            source.write("\nEDITED = True\n")
        script = "from skillexp.cli import plan; print(plan.package_digest())"
        return command([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": "."}).stdout

    codes = list(map(code_after_editing, ["plots/maps.py", "cli/help.py", "mdp/task.py"]))
    assert codes[0] == codes[1] != codes[2]


def test_shared_stages_change_no_result_and_unconverged_skills_are_reported(empty_store):
    sweep = ["-m", *SMALL, "skills=macro_q", "skills.budget=1", "agent.alpha=0.2,0.4", "task=default,random"]
    assert "skills did not converge in agent.alpha=0.2 hanoi graphwave" in train(*sweep).stdout
    client = client_of()
    first, *_, last = runs_of(client)
    expected = skillexp.run(
        skillexp.domains.hanoi(3),
        "graphwave",
        skills=skillexp.Skills("macro_q", budget=1),
        training=skillexp.Training(epochs=5),
        task="random",
        trials=2,
    )
    np.testing.assert_array_equal(returns_of(client, last), expected.eval_return)
    assert last.data.metrics["seconds/skills"] == 0 < first.data.metrics["seconds/skills"]
    assert np.load(artifact(client, last, "curves.npz"))["positions"].shape == (27, 2)


def test_a_users_agent_sweeps_beside_the_built_in_one(empty_store):
    shutil.copytree(ROOT / "examples", ".", dirs_exist_ok=True)
    own = next(Path("conf/agent").glob("*.yaml")).stem
    train("-cd", "conf", "-m", *SMALL, f"agent=option_q,{own}", "agent.alpha=0.2", "agent.n_step=true")
    built_in, mine = sorted(read_runs(None, "skillexp", None)[0], key=lambda run: run.ended)
    assert (built_in.params["agent"], built_in.variant_code) == ("option_q", {})
    assert (mine.params["agent"], list(mine.variant_code)) == (own, ["agent"])
    assert (mine.params["agent.alpha"], mine.defaults["agent.gamma"]) == ("0.2", "0.99")
    assert "agent.n_step" not in mine.params
    assert mine.metrics["seconds/skills"] == 0 < built_in.metrics["seconds/skills"]


def test_a_notebooks_backend_loses_no_run(empty_store):
    notebook = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    done = train("-m", *SMALL, "method=primitive", "seed=range(10)", env=notebook)
    assert done.stderr.count(": finished") == 10
    assert statuses() == ["FINISHED"] * 10
    assert len(list(Path("mlruns").glob("*/*/artifacts/curve.png"))) == 10


def test_neither_a_side_metric_nor_the_end_of_the_recording_process_loses_a_run(empty_store):
    write(
        "mine.py",
        "import multiprocessing\nfrom skillexp.discovery.graph_tools import measures\n"
        "def find(graph, rng):\n"
        "    measures.graph_measures = None\n"
        "    for process in multiprocessing.active_children(): process.kill()\n",
    )
    write("conf/method/mine.yaml", "_target_: mine.find\n")
    done = train("-cd", "conf", "-m", *SMALL, "method=mine", "seed=0,1")
    assert "has no graph/* metrics" in done.stderr
    assert "2 finished" in done.stdout
    assert statuses().count("FINISHED") == 2


def test_a_logged_hierarchy_can_be_trained_on_again(empty_store):
    train(*SMALL, "method=louvain", "trials=1")
    client = client_of()
    logged = artifact(client, runs_of(client)[0], "hierarchy.csv")
    shutil.copy(logged, "mine.csv")
    train(*SMALL, "method=file", "method.path=mine.csv", "trials=1")
    again = runs_of(client)[1]
    assert (again.info.status, again.data.params["method"]) == ("FINISHED", "file")
    assert artifact(client, again, "hierarchy.csv").read_text() == logged.read_text()
