import io
import resource
import shutil
from pathlib import Path

import numpy as np
import pytest

from skillexp.errors import InputError
from skillexp.tracking.record import Heading, Record, now
from skillexp.tracking.recorder import Recorder
from skillexp.tracking.store import open_experiment, open_store, sqlite_uri
from tests.cli.helpers import SMALL, client_of, runs_of, statuses, train


def record(identity, **fields):
    heading = Heading("a run", {"seed": "0"}, {"skillexp.identity": identity}, now())
    np.savez(curves := io.BytesIO(), steps=[1])
    return Record(heading, {"regret": 0.5}, {}, {"curves.npz": curves.getvalue()}, **fields)


@pytest.fixture
def store(main_job):
    """The default store, without the time that it takes to make one."""
    shutil.copytree(main_job, ".", dirs_exist_ok=True)
    return open_store(None, create=False)


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        (None, "There are no runs"),
        ("mlruns", "must be like sqlite"),
        ("sqlite:///notes.txt", "Cannot open the store .* not a database"),
    ],
)
def test_a_store_that_cannot_be_used(uri, message, tmp_path):
    Path("notes.txt").write_text("These are only notes. " * 100)
    with pytest.raises(InputError, match=message):
        open_store(uri, create=False)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_artifacts_lie_beside_the_database_and_move_with_it(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///old/mlflow.db")
    Recorder(None, "../<an experiment>").finish(record("a"))
    Path("old").rename("new")
    recorder = Recorder(sqlite_uri(tmp_path / "new/mlflow.db"), "../<an experiment>")
    recorder.finish(record("b"))
    assert recorder.finished(["a", "b", "c"]) == {"a": {"regret": 0.5}, "b": {"regret": 0.5}}
    assert len(list(Path("new/mlruns").glob("*/*/artifacts/curves.npz"))) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


def test_another_programs_artifacts_stay_where_they_are(store, tmp_path):
    (elsewhere := tmp_path / "project/mlruns/7").mkdir(parents=True)
    number = store.create_experiment("theirs", str(elsewhere))
    assert open_store(None, create=False).get_experiment(number).artifact_location == str(elsewhere)


@pytest.mark.parametrize("experiment, others", [("mine", 0), ("Default", 100)])
def test_only_whole_runs_count_as_finished(store, experiment, others):
    recorder = Recorder(None, experiment)
    for identity in ("whole", "deleted", "emptied", "cut"):
        recorder.finish(record(identity))
    recorder.start(record("failed").heading)
    recorder.abandon("FAILED", "It broke.")
    recorder.start(record("running").heading)
    runs = {run.data.tags["skillexp.identity"]: run.info.run_id for run in runs_of(client_of())}
    store.delete_run(runs["deleted"])
    shutil.rmtree(next(Path("mlruns").glob(f"*/{runs['emptied']}")))
    next(Path("mlruns").glob(f"*/{runs['cut']}/artifacts/curves.npz")).write_bytes(b"")
    asked = {"whole", "deleted", "emptied", "cut", "failed", "running", *map(str, range(others))}
    assert list(recorder.finished(asked)) == ["whole"]


def test_a_picture_that_fails_does_not_lose_the_run(store, capsys):
    recorder = Recorder(None, "mine")
    recorder.finish(record("a", drawings={"curve.png": ()}))
    assert list(recorder.finished(["a"])) == ["a"]
    assert "has no curve.png" in capsys.readouterr().err


def test_an_experiment_that_the_store_refuses_is_a_short_error(store):
    with pytest.raises(InputError, match="Cannot use the store"):
        Recorder(None, "x" * 1000).finished(["a"])


def test_a_deleted_experiment_is_named(store):
    store.delete_experiment(open_experiment(store, "gone"))
    with pytest.raises(InputError, match="gone was deleted"):
        open_experiment(store, "gone")


def test_a_store_without_room_is_refused_before_computing(store):
    def with_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20 - 1, 2**20 - 1))

    errors = train(*SMALL, "training.epoch_steps=1000000000000", preexec_fn=with_small_files, status=1).stderr
    assert errors.startswith("Error: Cannot write in ")
    assert statuses() == ["FINISHED"] * 4


def test_an_experiment_that_a_server_made_needs_that_server(store):
    store.create_experiment("served", "mlflow-artifacts:/7")
    with pytest.raises(InputError, match="made by an MLflow server"):
        Recorder(None, "served").finished(["a"])
