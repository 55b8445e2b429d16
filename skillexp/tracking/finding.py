"""Finding one run by its id, the start of its id, or its name."""

import re

lazy from mlflow import MlflowClient
lazy from mlflow.entities import Run

from skillexp.errors import InputError
from skillexp.tracking.format import READABLE
from skillexp.tracking.read import StoredRun, read_run
from skillexp.tracking.store import describe, open_store, our_experiments

MOST_LISTED = 20


def find_run(uri: str | None, wanted: str | None, experiment: str | None = None) -> StoredRun:
    """Unless exactly one finished run fits, the error lists those to choose from."""
    client = open_store(uri, create=False)
    try:
        ids = [each.experiment_id for each in our_experiments(client) if experiment in (None, each.name)]
        if not ids:
            raise InputError(f"The store has no runs{f' in {experiment}' * bool(experiment)}. Train first.")
        run = _the_one(client, ids, wanted)
    except InputError:
        raise
    except Exception as error:  # MLflow passes on those of requests and of SQLAlchemy.
        raise InputError(f"Cannot search the store: {describe(error)}") from error
    if (format := run.data.tags["skillexp.format"]) not in READABLE:
        raise InputError(f"Run {run.info.run_id} has storage format {format}. Upgrade skillexp to read it.")
    if not (stored := read_run(client, run, training=True)):
        raise InputError(f"Run {run.info.run_id} has lost its curves.npz. Copy mlruns/ along with mlflow.db.")
    return stored


def _the_one(client: MlflowClient, experiment_ids: list[str], wanted: str | None) -> Run:
    def latest(*conditions: str) -> list[Run]:
        condition = " and ".join(["status = 'FINISHED'", "tags.`skillexp.format` != ''", *conditions])
        return client.search_runs(experiment_ids, condition, max_results=MOST_LISTED)

    found = []
    if isinstance(wanted, str) and re.fullmatch(r"[0-9a-f]{4,32}", wanted):
        found = latest(f"attributes.run_id LIKE '{wanted}%'")
    if isinstance(wanted, str) and not found and '"' not in wanted:
        found = latest(f'attributes.run_name = "{wanted}"')
    if len(found) == 1:
        return found[0]
    if found:
        problem = f"Several runs fit {wanted!r}. Give the id of one:"
    else:
        problem = (
            "Give run=ID." if wanted is None else f"No finished run has the id or the name {wanted!r:.80}."
        )
        problem += " The latest are:"
    lines = [f"  {run.info.run_id[:8]}  {run.info.run_name}" for run in found or latest()]
    raise InputError("\n".join([problem, *(lines or ["  none"])]))
