"""Writes format_2/ anew: `python -m tests.tracking.make_format_2`. Once it is released, never do so again."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.cli.helpers import ROOT, train

STORE = Path(__file__).with_name("format_2")
SWEEP = "-m domain=hanoi domain.disks=3 method=primitive,regions task=random trials=3 training.epochs=5"


def main():
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)
        train("--config-dir", "conf", *SWEEP.split(), cwd=folder)
        shutil.rmtree(STORE, ignore_errors=True)
        shutil.copytree(Path(folder, "mlruns"), STORE / "mlruns")
        with closing(sqlite3.connect(Path(folder, "mlflow.db"), isolation_level=None)) as database:
            # The store then seems to come from a folder that is gone, and names none of this machine.
            for table, column in (("experiments", "artifact_location"), ("runs", "artifact_uri")):
                change = f"UPDATE {table} SET {column} = replace({column}, ?, '/gone')"
                database.execute(change, [str(Path(folder).resolve())])
            database.execute("PRAGMA page_size = 512")
            database.execute("VACUUM INTO ?", [str(STORE / "mlflow.db")])


if __name__ == "__main__":
    main()
