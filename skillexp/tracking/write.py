"""Writing runs to a store."""

import os
import tempfile
from pathlib import Path

lazy from mlflow import MlflowClient
lazy from mlflow.entities import Metric, Param, Run

from skillexp.tracking.format import FORMAT
from skillexp.tracking.record import Heading, Record, write_files
from skillexp.tracking.store import local_folder


def start_run(client: MlflowClient, experiment_id: str, heading: Heading) -> Run:
    tags = {"skillexp.format": str(FORMAT)} | heading.tags
    run = client.create_run(experiment_id, heading.start_time, tags, heading.name[:250])
    client.log_batch(
        run.info.run_id, params=[Param(*item) for item in heading.params.items()], synchronous=True
    )
    return run


def finish_run(client: MlflowClient, run: Run, record: Record) -> None:
    """Store the results. FINISHED comes last, so a run that has it is whole."""
    run_id, time = run.info.run_id, record.end_time
    metrics = [Metric(key, value, time, 0) for key, value in record.metrics.items()]
    metrics += [
        Metric(key, value, time, step) for key, curve in record.curves.items() for step, value in curve
    ]
    client.log_batch(run_id, metrics, synchronous=True)
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), record.files)
        client.log_artifacts(run_id, folder)
    if artifacts := local_folder(run.info.artifact_uri):
        for name in record.files:  # Or a power cut could keep the status and lose the files.
            with open(artifacts / name, "r+b") as file:
                os.fsync(file.fileno())
    client.set_terminated(run_id, "FINISHED", time)
