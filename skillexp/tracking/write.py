"""Writing runs to a store, and finding those that are there already."""

import os
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlparse
from urllib.request import url2pathname

from skillexp.tracking.format import FORMAT
from skillexp.tracking.record import Heading, Record

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run


def start_run(client: "MlflowClient", experiment_id: str, heading: Heading) -> "Run":
    from mlflow.entities import Param

    tags = {"skillexp.format": str(FORMAT)} | heading.tags
    run = client.create_run(experiment_id, heading.start_time, tags, heading.name[:250])
    client.log_batch(
        run.info.run_id, params=[Param(*item) for item in heading.params.items()], synchronous=True
    )
    return run


def finish_run(client: "MlflowClient", run: "Run", record: Record) -> None:
    """Store the results. FINISHED comes last, so a run that has it is whole."""
    from mlflow.entities import Metric

    run_id, time = run.info.run_id, record.end_time
    metrics = [Metric(key, value, time, 0) for key, value in record.metrics.items()]
    metrics += [
        Metric(key, value, time, step) for key, curve in record.curves.items() for step, value in curve
    ]
    client.log_batch(run_id, metrics, synchronous=True)
    with tempfile.TemporaryDirectory() as folder:
        for name, content in record.files.items():
            Path(folder, name).write_bytes(content)
        client.log_artifacts(run_id, folder)
    if artifacts := local_artifacts(run):
        for name in record.files:  # Or a power cut could keep the status and lose the files.
            with open(artifacts / name, "r+b") as file:
                os.fsync(file.fileno())
    client.set_terminated(run_id, "FINISHED", time)


def finished_runs(
    client: "MlflowClient", experiment_id: str, identities: Collection[str]
) -> dict[str, "Run"]:
    """The latest finished run of each of these identities that has one."""
    # MLflow cannot search for a set of tags, and one search costs as much as reading ten runs.
    tests = [f"= '{identity}'" for identity in identities] if len(identities) <= 30 else ["!= ''"]
    found: dict[str, Run] = {}
    for test in tests:
        for run in search(client, experiment_id, f"status = 'FINISHED' and tags.`skillexp.identity` {test}"):
            identity, artifacts = run.data.tags["skillexp.identity"], local_artifacts(run)
            if identity in identities and (artifacts is None or (artifacts / "curves.npz").exists()):
                found.setdefault(identity, run)
    return found


def search(client: "MlflowClient", experiment_id: str, condition: str) -> Iterator["Run"]:
    """Every matching run, the latest first. MLflow gives them a page at a time."""
    page = client.search_runs([experiment_id], condition)
    yield from page
    while page.token:
        page = client.search_runs([experiment_id], condition, page_token=page.token)
        yield from page


def local_artifacts(run: "Run") -> Path | None:
    uri = urlparse(run.info.artifact_uri)
    return Path(url2pathname(uri.path)) if uri.scheme == "file" else None
