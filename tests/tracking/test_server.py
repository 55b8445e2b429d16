"""Against a real MLflow server that also serves the artifacts."""

import socket
import socketserver
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from select import select

import pytest

import skillexp as sx
from skillexp.errors import InputError
from skillexp.tracking.recorder import Recorder
from skillexp.tracking.store import open_store
from tests.analysis.helpers import open_report
from tests.cli.helpers import SMALL, analyze, free_port, returns_of, serving, train
from tests.random_domains import corridor
from tests.stored.helpers import QUICK, own_module


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--workers", "1"]
    with serving(command, cwd=tmp_path_factory.mktemp("server")) as address:
        yield address


@contextmanager
def line_to(server):
    """A relay to the server. While `breaks` is set, it goes dead at the first upload of an artifact."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                socket.create_connection(("127.0.0.1", int(server.rpartition(":")[2]))) as far,
                suppress(OSError),
            ):
                while True:
                    source = select([self.request, far], [], [])[0][0]
                    data = source.recv(65536)
                    relay.dead |= data.startswith(b"PUT ")
                    if not data or (relay.dead and relay.breaks):
                        return
                    (far if source is self.request else self.request).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads, relay.breaks, relay.dead = True, True, False
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield relay
        relay.shutdown()


def runs_in(client, experiment):
    return client.search_runs(
        [client.get_experiment_by_name(experiment).experiment_id], order_by=["start_time"]
    )


def test_an_unreachable_server_is_named_before_computing(tmp_path):
    port = free_port()
    errors = train(
        "force=true",
        "training.epoch_steps=1000000000000",
        f"tracking.uri=http://ada:hunter2@127.0.0.1:{port}",
        status=1,
    ).stderr
    assert errors.startswith(f"Error: Cannot reach the MLflow server http://127.0.0.1:{port}")
    assert "hunter2" not in errors
    assert not list(tmp_path.iterdir())


def test_a_server_that_fails_midway_loses_nothing(server):
    with line_to(server) as relay:
        uri = f"http://ada:hunter2@127.0.0.1:{relay.server_address[1]}"
        arguments = ["-m", *SMALL, "seed=0,1", f"tracking.uri={uri}", "tracking.experiment=midway"]
        failed = train(*arguments, status=1)
        assert "did not take 2 of the results" in failed.stderr
        kept = [file.read_bytes() for file in Path("unsent_runs").glob("*/*")]
        assert len(kept) == 2 * 8
        relay.breaks = False
        repeated = train(*arguments)
    assert "0 finished, 2 skipped" in repeated.stdout
    assert not Path("unsent_runs").exists()

    client = open_store(server, create=False)
    runs = runs_in(client, "midway")
    assert [run.info.status for run in runs] == ["FINISHED"] * 2
    assert [len(client.list_artifacts(run.info.run_id)) for run in runs] == [7, 7]
    assert "hunter2" not in str([runs, kept, failed.stdout, failed.stderr, repeated.stdout])


def test_submitit_jobs_log_to_the_server(server, tmp_path, page):
    place = [f"tracking.uri={server}", "tracking.experiment=submitit"]
    train("-m", *SMALL, "agent.alpha=0.2,0.4", "hydra/launcher=submitit_local", *place)
    assert [path.name for path in tmp_path.iterdir()] == ["multirun"]
    sizes = [file.stat().st_size for file in tmp_path.glob("multirun/*/*/.submitit/*/*_submitted.pkl")]
    assert len(sizes) == 2 and max(sizes) < 300_000
    client = open_store(server, create=False)
    runs = runs_in(client, "submitit")
    assert [returns_of(client, run).shape for run in runs] == [(2, 5)] * 2
    assert all(run.info.artifact_uri.startswith("mlflow-artifacts:") for run in runs)
    analyze(*place)
    assert len(Path("reports/summary.csv").read_text().splitlines()) == 1 + 2
    assert open_report(page, "reports/report.html") == ([], [page.url])
    assert (
        page.locator("#learning_curves .plot svg").count() == page.get_by_alt_text("hierarchy").count() == 1
    )


def test_results_are_logged_to_the_server_loaded_and_replayed(server):
    with own_module("mine", "def find(graph, rng):\n    return [[0, 0, 1, 1]]\n") as mine:
        result = sx.run(corridor(4), mine.find, **QUICK)
    (run_id,) = sx.log(result, "python", uri=server).values()
    assert sx.load_runs("python", uri=server)[run_id].first.policy == result.first.policy
    Path("mine.py").unlink()
    assert sx.replay(run_id, "worst", uri=server, stored_code=True).original


def test_an_experiment_whose_files_the_server_would_not_get_is_refused(server, tmp_path):
    open_store(server, create=False).create_experiment("local", (tmp_path / "mlruns/local").as_uri())
    with pytest.raises(InputError, match="server does not take the files"):
        Recorder(server, "local").finished(["a"])


def test_hydra_neither_prints_nor_saves_a_password(server):
    place = f"tracking.uri={server.replace('://', '://ada:hunter2@')}"
    errors = train(*SMALL, "task=random", "evaluation.steps=1", "hydra.run.dir=out", place, status=1).stderr
    saved = [file.read_text() for file in Path("out/.hydra").iterdir()]
    assert "Error executing job" in errors and len(saved) == 3
    assert "hunter2" not in str([errors, saved])
