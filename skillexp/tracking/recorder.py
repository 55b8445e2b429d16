"""Following runs from start to end in one experiment, without ever losing a computed result."""

import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from skillexp.errors import InputError
from skillexp.tracking import unsent
from skillexp.tracking.record import Heading, Record, painters, with_pictures
from skillexp.tracking.store import describe, open_experiment, open_store, store_uri, without_credentials
from skillexp.tracking.write import finish_run, finished_runs, search, start_run

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

PAUSE = 30  # seconds for which a store that failed is left alone, so that its timeouts do not stall a sweep


class Recorder:
    """`finished` raises if the store cannot be used. After that, a store that fails only brings a warning."""

    def __init__(self, uri: str | None, experiment: str) -> None:
        self._uri, self._experiment = uri, experiment
        self._destination = [without_credentials(store_uri(uri)), experiment]
        self._run: Run | None = None
        self._retry_at = 0.0

    @cached_property
    def _store(self) -> tuple["MlflowClient", str]:
        client = open_store(self._uri, create=True)
        return client, open_experiment(client, self._experiment)

    def finished(self, identities: Collection[str]) -> dict[str, dict[str, float]]:
        """The metrics of those of these runs that are finished, once waiting results have been sent."""
        try:
            client, experiment_id = self._store
            self.send_waiting(identities)
            runs = finished_runs(client, experiment_id, identities)
        except InputError:
            raise
        except Exception as error:  # such as a store that may be read, but not written
            raise InputError(f"Cannot use the store {self._destination[0]}: {describe(error)}") from error
        return {identity: run.data.metrics for identity, run in runs.items()}

    def send_waiting(self, identities: Collection[str] = ()) -> int:
        """Send the results meant for this store, or asked for by identity. Returns how many still wait."""
        self._retry_at, left = 0.0, 0
        for item in unsent.waiting():
            heading = item.record.heading
            if item.destination != self._destination and heading.tags["skillexp.identity"] not in identities:
                continue
            self._run = None
            if not self._send(item.record):
                left += 1
                continue
            item.remove()
            if item.run_id:
                with suppress(Exception):  # It may lie in another store.
                    self._store[0].delete_run(item.run_id)
        with suppress(OSError):
            unsent.FOLDER.rmdir()
        return left

    def start(self, heading: Heading) -> None:
        self._run = None
        if time.monotonic() >= self._retry_at:
            with self._tolerating():
                self._run = start_run(*self._store, heading)
        painters()  # This imports matplotlib while the run is computed.

    def finish(self, record: Record) -> None:
        record = with_pictures(record)
        if not self._send(record):
            unsent.keep(record, self._destination, self._run.info.run_id if self._run else None)
        self._run = None

    def abandon(self, status: str, reason: str) -> None:
        """End the current run, if there is one, as FAILED or KILLED."""
        run, self._run = self._run, None
        if run is not None:
            with self._tolerating():
                self._store[0].set_tag(run.info.run_id, "skillexp.error", without_credentials(reason)[:2000])
                self._store[0].set_terminated(run.info.run_id, status)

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
