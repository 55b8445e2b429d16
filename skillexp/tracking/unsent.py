"""Results that a store could not take, kept in the current folder until a later command sends them."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skillexp.tracking.record import Heading, Record

FOLDER = Path("unsent_runs")


class Unsent(NamedTuple):
    folder: Path
    destination: list[str]  # the store, without credentials, and the experiment
    run_id: str | None  # of the half-written run, if the store has one
    record: Record

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def keep(record: Record, destination: list[str], run_id: str | None) -> None:
    folder = FOLDER / os.urandom(8).hex()
    folder.mkdir(parents=True)
    for name, content in record.files.items():
        (folder / name).write_bytes(content)
    facts = {
        "destination": destination,
        "run_id": run_id,
        "record": vars(record) | {"files": list(record.files)},
    }
    (folder / "draft").write_text(json.dumps(facts), encoding="utf-8")
    (folder / "draft").replace(folder / "run.json")


def waiting() -> Iterator[Unsent]:
    for path in sorted(FOLDER.glob("*/run.json")):
        try:
            facts = json.loads(path.read_bytes())
            files = {name: path.with_name(name).read_bytes() for name in facts["record"]["files"]}
        except FileNotFoundError:  # Another command has just sent it.
            continue
        record = Record(**facts["record"] | {"heading": Heading(*facts["record"]["heading"]), "files": files})
        yield Unsent(path.parent, facts["destination"], facts["run_id"], record)
