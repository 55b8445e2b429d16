"""Finding the runs that a store holds already."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from zipfile import is_zipfile

lazy from mlflow import MlflowClient
lazy from mlflow.entities import Run

from skillexp.tracking.store import REQUESTS, local_folder


def search(client: MlflowClient, experiment_id: str, condition: str) -> Iterator[Run]:
    """Every matching run, the latest first. MLflow gives them a page at a time."""
    page = client.search_runs([experiment_id], condition)
    yield from page
    while page.token:
        page = client.search_runs([experiment_id], condition, page_token=page.token)
        yield from page


def finished_runs(client: MlflowClient, experiment_id: str, identities: Collection[str]) -> dict[str, Run]:
    """For each of these identities that has one, the latest run that is finished and still has its curves."""
    # MLflow cannot search for a set of tags, and one search costs as much as reading ten runs.
    tests = [f"= '{identity}'" for identity in identities] if len(identities) <= 30 else ["!= ''"]
    runs = [
        run
        for test in tests
        for run in search(client, experiment_id, f"status = 'FINISHED' and tags.`skillexp.identity` {test}")
        if run.data.tags["skillexp.identity"] in identities
    ]
    with ThreadPoolExecutor(REQUESTS) as pool:
        whole = [
            run for run, has in zip(runs, pool.map(partial(_has_curves, client), runs), strict=True) if has
        ]
    return {run.data.tags["skillexp.identity"]: run for run in reversed(whole)}


def _has_curves(client: MlflowClient, run: Run) -> bool:
    if folder := local_folder(run.info.artifact_uri):
        return is_zipfile(folder / "curves.npz")
    return any(
        file.path == "curves.npz" and file.file_size for file in client.list_artifacts(run.info.run_id)
    )


def mark_requested(client: MlflowClient, experiment_id: str, runs: Collection[Run], time: int) -> None:
    """Note that a command asked for these finished runs, so that the analysis takes their code as current.

    Only a run that other code has followed needs the note, so repeating a sweep writes nothing.
    """
    for code in {run.data.tags.get("skillexp.code", "") for run in runs}:
        others = f"status = 'FINISHED' and tags.`skillexp.code` != '{code}'"
        order = ["tags.`skillexp.requested` DESC"]
        last = client.search_runs([experiment_id], others, max_results=1, order_by=order)
        latest = max(map(_requested, last), default=0)
        for run in runs:
            if run.data.tags.get("skillexp.code") == code and _requested(run) < latest:
                client.set_tag(run.info.run_id, "skillexp.requested", time)


def _requested(run: Run) -> int:
    return int(run.data.tags.get("skillexp.requested", 0))
