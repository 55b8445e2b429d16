"""Following runs from start to end in one experiment, without ever losing a computed result."""

import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

lazy from mlflow import MlflowClient
lazy from mlflow.entities import Run

from skillexp.errors import InputError
from skillexp.tracking import unsent
from skillexp.tracking.finished import finished_runs, mark_requested, search
from skillexp.tracking.pictures import painters
from skillexp.tracking.record import Heading, Record, with_pictures
from skillexp.tracking.store import (
    Place,
    check_writable,
    describe,
    open_experiment,
    open_store,
    without_credentials,
)
from skillexp.tracking.write import finish_run, start_run

PAUSE = 30  # seconds for which a store that failed is left alone, so that its timeouts do not stall a sweep


class Ending(NamedTuple):
    """How a run ended for the command that asked for it."""

    name: str
    status: str  # skipped, or the run's own in small letters, such as finished
    metrics: dict[str, float]
    id: str
    experiment_id: str


class Recorder:
    """`finished` raises if the store cannot be used. After that, a store that fails only brings a warning."""

    def __init__(self, uri: str | None, experiment: str) -> None:
        self._place = Place(uri, experiment)
        self._run: Run | None = None
        self._retry_at = 0.0
        self._skipped: dict[str, Run] = {}  # by id

    @cached_property
    def _store(self) -> tuple[MlflowClient, str]:
        client = open_store(self._place.uri, create=True)
        return client, open_experiment(client, self._place.experiment)

    def finished(self, identities: Collection[str], requested: int = 0) -> dict[str, dict[str, float]]:
        """The metrics of those of these runs that are finished, once waiting results have been sent.

        `requested` is the time of the command that asks. Unless it can skip all that it asks for, the store
        must be able to take new runs. No identities at all stands for a command that skips nothing.
        """
        try:
            store = self._store
            self.send_waiting(identities)
            runs = finished_runs(*store, identities)
            if not runs or len(runs) < len(identities):
                check_writable(*store)
            mark_requested(*store, runs.values(), requested)
        except InputError:
            raise
        except Exception as error:  # such as a store that may be read, but not written
            raise InputError(f"Cannot use the store {self._place.public[0]}: {describe(error)}") from error
        self._skipped |= {run.info.run_id: run for run in sorted(runs.values(), key=_start)}
        return {identity: run.data.metrics for identity, run in runs.items()}

    def send_waiting(self, identities: Collection[str] = ()) -> int:
        """Send the results meant for this store, or asked for by identity. Returns how many still wait."""
        self._retry_at, left = 0.0, 0
        for item in unsent.waiting():
            heading = item.record.heading
            if item.destination != self._place.public and heading.tags["skillexp.identity"] not in identities:
                continue
            self._run = None
            if not self._send(item.record):
                left += 1
                continue
            item.remove()
            if item.run_id:
                with suppress(Exception):  # It may lie in another store.
                    self._store[0].delete_run(item.run_id)
        self._run = None
        with suppress(OSError):
            unsent.FOLDER.rmdir()
        return left

    def start(self, heading: Heading) -> None:
        self._run = None
        if time.monotonic() >= self._retry_at:
            with self._tolerating():
                self._run = start_run(*self._store, heading)
        with suppress(Exception):  # Drawing will report it.
            painters()

    def finish(self, record: Record) -> bool:
        """Whether the store took the result. If it did not, the result waits on disk."""
        record = with_pictures(record)
        if not (stored := self._send(record)):
            unsent.keep(record, self._place, self._run.info.run_id if self._run else None)
        self._run = None
        return stored

    def abandon(self, status: str, reason: str) -> None:
        """End the current run, if there is one, as FAILED or KILLED."""
        run, self._run = self._run, None
        if run is not None:
            with self._tolerating():
                self._store[0].set_tag(run.info.run_id, "skillexp.error", without_credentials(reason)[:2000])
                self._store[0].set_terminated(run.info.run_id, status)

    def endings(self, launch: str) -> list[Ending]:
        """The runs of one command as the store has them, and then those that it skipped."""
        made: dict[str, Run] = {}
        if time.monotonic() >= self._retry_at:
            with self._tolerating():
                made = {
                    run.info.run_id: run
                    for run in search(*self._store, f"tags.`skillexp.launch` = '{launch}'")
                }
        statuses = [(run, run.info.status.lower()) for run in sorted(made.values(), key=_start)]
        statuses += [(run, "skipped") for key, run in self._skipped.items() if key not in made]
        return [
            Ending(run.info.run_name, status, run.data.metrics, run.info.run_id, run.info.experiment_id)
            for run, status in statuses
        ]

    def abandon_all(self, launch: str) -> None:
        """Mark as KILLED the runs that the killed processes of one command left."""
        with self._tolerating():
            condition = f"status = 'RUNNING' and tags.`skillexp.launch` = '{launch}'"
            for run in list(search(*self._store, condition)):
                self._store[0].set_terminated(run.info.run_id, "KILLED")

    def _send(self, record: Record) -> bool:
        if time.monotonic() >= self._retry_at:
            with self._tolerating():
                self._run = self._run or start_run(*self._store, record.heading)
                finish_run(self._store[0], self._run, record)
                return True
        return False

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._retry_at = time.monotonic() + PAUSE
            print(
                f"Warning: the store failed ({describe(error)}). Results will wait in {unsent.FOLDER}/.",
                file=sys.stderr,
            )


def _start(run: Run) -> int:
    return run.info.start_time
