"""Opening an MLflow store: a local one that survives kills and moves, or a server."""

import glob
import logging
import os
import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlparse
lazy from urllib.request import url2pathname

lazy from filelock import FileLock
lazy from mlflow import MlflowClient, MlflowException
lazy from mlflow.entities import Experiment, ViewType

from skillexp.errors import InputError
from skillexp.tracking.format import FORMAT
from skillexp.tracking.moved import follow_move
from skillexp.tracking.view import VIEW_TAGS

EXPERIMENT = "skillexp"
SQLITE = "sqlite:///"
REQUESTS = 8  # made to a server at once
ROOM = 2**20  # bytes that a local store must have free; a usual run takes a tenth of that

# MLflow reads these on import. By default it retries a dead server for minutes.
ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
}


class Place(NamedTuple):
    """Where runs are stored."""

    uri: str | None  # None stands for MLFLOW_TRACKING_URI, or else ./mlflow.db
    experiment: str

    @property
    def public(self) -> list[str]:
        """The store and the experiment, without credentials."""
        return [without_credentials(store_uri(self.uri)), self.experiment]


def client_class() -> type[MlflowClient]:
    """Import MLflow, which takes a second, with its telemetry off."""
    os.environ.update(ENVIRONMENT | os.environ)
    logging.getLogger("urllib3").setLevel(logging.ERROR)
    return MlflowClient


def store_uri(uri: str | None) -> str:
    return uri or os.environ.get("MLFLOW_TRACKING_URI") or SQLITE + "mlflow.db"


def database_path(uri: str | None) -> Path | None:
    """The file of a local store, or None for any other store."""
    uri = store_uri(uri)
    if not uri.startswith(SQLITE):
        return None
    return Path(unquote(uri.removeprefix(SQLITE).partition("?")[0])).expanduser().resolve()


def sqlite_uri(path: Path) -> str:
    return SQLITE + quote(path.as_posix(), safe="/:")


def local_folder(location: str) -> Path | None:
    """The folder that a location of artifacts names, or None if a server holds them."""
    if os.path.isabs(location):  # as in MLflow's own Default experiment
        return Path(location)
    return Path(url2pathname(urlparse(location).path)) if location.startswith("file:") else None


def without_credentials(text: str) -> str:
    """Text in which no URI has a user, a password or a query."""
    return re.sub(r"://\S*@", "://", re.sub(r"(://\S*?)\?\w+=\S*", r"\1", text))


def describe(error: BaseException) -> str:
    """The first line of an error's root cause, safe to print and to store."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return without_credentials(str(error).strip().partition("\n")[0] or type(error).__name__)[:300]


def open_store(uri: str | None, *, create: bool) -> MlflowClient:
    """A client for a store that answers. None stands for MLFLOW_TRACKING_URI, or else ./mlflow.db."""
    uri = store_uri(uri)
    shown = without_credentials(uri)
    path = database_path(uri)
    if path is None and (uri.startswith("file:") or ("://" not in uri and uri != "databricks")):
        raise InputError(
            f"tracking.uri must be like sqlite:///runs/mlflow.db or http://host:5000, not {shown}."
        )
    missing = path is not None and not _is_made(path)
    if missing and not create:
        raise InputError(f"There are no runs: {path} does not exist. Train first, or set tracking.uri.")
    try:
        if path is not None:
            if missing:
                _create(path)
            _check_is_mlflows(path)
            uri = sqlite_uri(path)
        client = client_class()(uri)
        if path is None:
            client.search_experiments(max_results=1)
        else:
            for experiment in _experiments(client):
                _mend(path, experiment)
    except Exception as error:  # MLflow passes on those of requests, SQLAlchemy and the file system.
        if path is not None:
            raise InputError(
                f"Cannot open the store {path}: {describe(error)}\nPut that right, or set tracking.uri."
            ) from error
        raise InputError(
            f"Cannot reach the MLflow server {shown}: {describe(error)}\n"
            "Start it, or correct tracking.uri or MLFLOW_TRACKING_URI."
        ) from error
    return client


def _is_made(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _create(path: Path) -> None:
    """Make the tables in another file, then rename it: MLflow never opens a half-made store again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock := Path(f"{path}.lock")):
        if not _is_made(path):
            for leftover in path.parent.glob(f"{glob.escape(path.name)}.new*"):
                leftover.unlink()
            # MLflow keeps one store object for each URI, so each attempt needs a new name.
            draft = Path(f"{path}.new{os.urandom(4).hex()}")
            client_class()(sqlite_uri(draft)).search_experiments(max_results=1)
            draft.replace(path)
    lock.unlink(missing_ok=True)  # Safe, since whoever takes it from now on finds the store made.


def _check_is_mlflows(path: Path) -> None:
    """MLflow would add its tables to any database."""
    with closing(sqlite3.connect(path, timeout=60)) as database:
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'experiments'").fetchone():
            raise InputError("it is not an MLflow database.")


def _mend(database: Path | None, experiment: Experiment) -> None:
    if database and (folder := local_folder(experiment.artifact_location or "")):
        follow_move(database, experiment, folder)


def _experiments(client: MlflowClient) -> Iterator[Experiment]:
    yield from (page := client.search_experiments(ViewType.ALL))
    while page.token:
        yield from (page := client.search_experiments(ViewType.ALL, page_token=page.token))


def our_experiments(client: MlflowClient) -> list[Experiment]:
    return client.search_experiments(filter_string="tags.`skillexp.format` != ''")


def open_experiment(client: MlflowClient, name: str) -> str:
    """The id of the experiment with this name, which is made if need be."""
    tags = {
        "skillexp.format": str(FORMAT),
        "mlflow.experimentKind": "custom_model_development",
        **VIEW_TAGS,
    }
    if (experiment := client.get_experiment_by_name(name)) is None:
        location = None
        if path := database_path(client.tracking_uri):
            folder = path.parent / "mlruns" / re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:60]
            folder.mkdir(parents=True, exist_ok=True)
            location = folder.as_uri()
        try:
            return client.create_experiment(name, location, tags)
        except MlflowException:  # Another command may have made it just now.
            if (experiment := client.get_experiment_by_name(name)) is None:
                raise
    if experiment.lifecycle_stage != "active":
        raise InputError(
            f"The experiment {name} was deleted in MLflow. Set another tracking.experiment, or bring it back "
            f"with: mlflow experiments restore --experiment-id {experiment.experiment_id}"
        )
    for key in tags.keys() - experiment.tags.keys():
        client.set_experiment_tag(experiment.experiment_id, key, tags[key])
    if "skillexp.format" not in experiment.tags:  # such as Default, whose folder MLflow chose
        _mend(database_path(client.tracking_uri), client.get_experiment(experiment.experiment_id))
    return experiment.experiment_id


def check_writable(client: MlflowClient, experiment_id: str) -> None:
    """Raise unless a new run of this experiment could be stored with its files."""
    experiment = client.get_experiment(experiment_id)
    database, location = database_path(client.tracking_uri), experiment.artifact_location
    folder, served = local_folder(location), client.tracking_uri.startswith("http")
    if not served and location.startswith("mlflow-artifacts:"):
        raise InputError(
            f"The experiment {experiment.name} was made by an MLflow server, which must receive its files. "
            "Set tracking.uri to that server, or set another tracking.experiment."
        )
    if served and folder:
        raise InputError(
            f"The server does not take the files of the experiment {experiment.name}, which belong in "
            f"{folder}. Set another tracking.experiment, or start `mlflow server` in a folder of its own."
        )
    if database and not os.access(database, os.W_OK):
        raise InputError(f"Cannot write to {database}. Make it writable, or set tracking.uri.")
    for place in filter(None, [database and database.parent, folder]):
        try:
            place.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=place) as file:
                file.write(bytes(ROOM))
        except OSError as error:
            raise InputError(
                f"Cannot write in {place}: {error.strerror}. Put that right, or set tracking.uri."
            ) from error
