"""Results that a store could not take, kept in the current folder until a later command sends them."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skillexp.tracking.record import Heading, Record, write_files
from skillexp.tracking.store import Place

FOLDER = Path("unsent_runs")


class Unsent(NamedTuple):
    folder: Path
    destination: list[str]  # as `Place.public` gives it
    run_id: str | None  # of the half-written run, if the store has one
    record: Record

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def keep(record: Record, place: Place, run_id: str | None, parent: Path = Path()) -> None:
    """Save the record, without pictures that are yet to be drawn. run.json appears last, and whole."""
    folder = parent / FOLDER / os.urandom(8).hex()
    folder.mkdir(parents=True)
    write_files(folder, record.files)
    facts = {
        "destination": place.public,
        "run_id": run_id,
        "record": vars(record) | {"files": list(record.files), "drawings": {}},
    }
    (folder / "draft").write_text(json.dumps(facts), encoding="utf-8")
    (folder / "draft").replace(folder / "run.json")


def waiting() -> Iterator[Unsent]:
    for path in sorted(FOLDER.glob("*/run.json")):
        try:
            facts = json.loads(path.read_bytes())
            files = {name: (path.parent / name).read_bytes() for name in facts["record"]["files"]}
        except FileNotFoundError:  # Another command has just sent it.
            continue
        record = Record(**facts["record"] | {"heading": Heading(*facts["record"]["heading"]), "files": files})
        record.heading.tags.setdefault("skillexp.format", "1")  # Only later formats are named in a heading.
        yield Unsent(path.parent, facts["destination"], facts["run_id"], record)
