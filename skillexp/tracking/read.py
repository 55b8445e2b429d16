"""Reading the finished runs of a store."""

import io
import zlib
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

import numpy as np
lazy from mlflow import MlflowClient, MlflowException
lazy from mlflow.entities import Run

from skillexp.errors import InputError
from skillexp.progress import progress_bar
from skillexp.tracking.finished import search
from skillexp.tracking.format import FORMAT, READABLE, defaults_of, variant_code_of
from skillexp.tracking.store import REQUESTS, describe, local_folder, open_store, without_credentials


@dataclass(frozen=True, eq=False)
class StoredRun:
    """A finished run, with its params and numbers as they were stored. Times are in ms since 1970."""

    id: str
    params: Mapping[str, str]
    metrics: Mapping[str, float]
    arrays: dict[str, np.ndarray] = field(repr=False)  # of curves.npz, by default without those of training
    code: str  # the hash of what computed it
    command: str
    ended: int
    artifact: Callable[[str], bytes | None] = field(repr=False)  # a file's bytes, if the run has it
    format: int = FORMAT
    domain_checksum: str = ""  # empty in format 1, as the next two are
    variant_code: Mapping[str, str] = field(default_factory=dict)  # by group, a hash of the user's own code
    defaults: Mapping[str, str] = field(default_factory=dict)  # of each param that has one
    requested: int = 0  # when a command last ran it, or skipped it as finished
    name: str = ""
    tags: Mapping[str, str] = field(default_factory=dict, repr=False)
    # All the files in a folder of the run, or with "" in the whole run, by their paths.
    files: Callable[[str], dict[str, bytes]] = field(default=lambda folder: {}, repr=False)

    @property
    def seed(self) -> int:
        return int(self.params["seed"])

    @property
    def trials(self) -> int:
        return len(self.arrays["eval_return"])


def read_runs(
    uri: str | None, experiment: str, condition: str | None, training: bool = False
) -> tuple[list[StoredRun], list[str]]:
    """The finished runs that meet `condition`, in MLflow's search syntax, and notes on any left out."""
    client = open_store(uri, create=False)
    found = _finished(client, experiment, condition)
    remote = local_folder(found[0].info.artifact_uri) is None
    runs, damaged = [], []
    pool = ThreadPoolExecutor(REQUESTS if remote else 1)
    try:
        with progress_bar("reading", len(found), "runs") as bar:
            for run, stored in zip(
                found, pool.map(partial(read_run, client, training=training), found), strict=True
            ):
                runs += [stored] if stored else []
                damaged += [] if stored else [run]
                bar.update()
    finally:
        pool.shutdown(cancel_futures=True)
    if not damaged:
        return runs, []
    note = (
        f"Left out {len(damaged):,} of the runs, such as {damaged[0].info.run_id}, whose curves.npz is "
        "missing or damaged. Copy mlruns/ along with mlflow.db, or repeat the command that trained them."
    )
    if not runs:
        raise InputError(note)
    return runs, [note]


def _finished(client: MlflowClient, name: str, condition: str | None) -> list[Run]:
    experiment = client.get_experiment_by_name(name)
    if experiment is None or experiment.lifecycle_stage != "active":
        names = [other.name for other in client.search_experiments() if "skillexp.format" in other.tags]
        cure = f"Set tracking.experiment to one of: {', '.join(names[:10])}." if names else "Train first."
        raise InputError(f"There are no runs: the store has no experiment {name}. {cure}")
    try:
        # A run that starts meanwhile moves the others down, so one may come on two pages.
        runs = {run.info.run_id: run for run in search(client, experiment.experiment_id, condition or "")}
    except MlflowException as error:
        if not condition or error.error_code != "INVALID_PARAMETER_VALUE":
            raise InputError(f"Cannot search the store: {describe(error)}") from error
        raise InputError(
            f"MLflow cannot read filter={condition}: {error.message[:300]}\n"
            "Write it like: \"filter=params.method = 'louvain' and metrics.regret < 0.5\""
        ) from None
    ours = [r for r in runs.values() if r.info.status == "FINISHED" and "skillexp.format" in r.data.tags]
    if newer := {run.data.tags["skillexp.format"] for run in ours}.difference(READABLE):
        raise InputError(
            f"Some runs have storage format {max(newer)}, and this skillexp reads formats up to {FORMAT}. "
            f"Upgrade skillexp, or leave them out with \"filter=tags.skillexp.format != '{max(newer)}'\"."
        )
    if not ours and condition:
        raise InputError(f"No finished run in the experiment {name} matches filter={condition}. Widen it.")
    if not ours:
        raise InputError(f"There are no finished runs in the experiment {name}. Train first.")
    return ours


def read_run(client: MlflowClient, run: Run, training: bool = False) -> StoredRun | None:
    """None if its curves are missing or damaged. With `training`, it has the curves of training too."""
    artifact, tags = partial(_artifact, client, run), run.data.tags
    try:
        with np.load(io.BytesIO(artifact("curves.npz") or b"")) as file:
            arrays = {key: file[key] for key in file if training or not key.startswith("train_")}
    except InputError:
        raise
    except EOFError, ValueError, BadZipFile, zlib.error:
        return None
    ended, format = run.info.end_time or run.info.start_time, int(tags["skillexp.format"])
    return StoredRun(
        run.info.run_id,
        run.data.params,
        run.data.metrics,
        arrays,
        code=tags.get("skillexp.code", ""),
        command=without_credentials(tags.get("skillexp.command", "")),
        ended=ended,
        artifact=artifact,
        format=format,
        domain_checksum=tags.get("skillexp.domain", ""),
        variant_code=variant_code_of(tags),
        defaults=defaults_of(run.data.params, tags) if format > 1 else {},
        requested=int(tags.get("skillexp.requested", ended)),
        name=run.info.run_name,
        tags=tags,
        files=partial(_files, client, run),
    )


def _artifact(client: MlflowClient, run: Run, name: str) -> bytes | None:
    return _files(client, run, name).get(name)


def _files(client: MlflowClient, run: Run, name: str) -> dict[str, bytes]:
    """The run's file of this name, or those in its folder of this name."""
    try:
        # MLflow would look a local run up again, and copy the files.
        if folder := local_folder(run.info.artifact_uri):
            return _files_in(folder, name)
        if name and all(file.path != name for file in client.list_artifacts(run.info.run_id)):
            return {}
        with TemporaryDirectory() as download:
            client.download_artifacts(run.info.run_id, name, download)
            return _files_in(Path(download), name)
    except Exception as error:  # MLflow passes on those of requests and of each kind of storage.
        what = name or "the files"
        raise InputError(f"Cannot fetch {what} of run {run.info.run_id}: {describe(error)}") from error


def _files_in(folder: Path, name: str) -> dict[str, bytes]:
    paths = sorted((folder / name).rglob("*")) if (folder / name).is_dir() else [folder / name]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.is_file()}
