"""Mending a local store whose folder has moved. MLflow keeps absolute paths, and cannot change them."""

import sqlite3
from contextlib import closing
from pathlib import Path

lazy from mlflow.entities import Experiment


def follow_move(database: Path, experiment: Experiment, there: Path) -> None:
    """If the experiment's files, said to be `there`, moved with the database, point at them again."""
    here = database.parent / "mlruns" / there.name
    if there.parent.name != "mlruns" or here == there:
        return
    # Another program's experiment may keep its files elsewhere on purpose, so two signs of a move are needed.
    if ("skillexp.format" in experiment.tags) + here.is_dir() + (not there.is_dir()) < 2:
        return
    values = {"old": experiment.artifact_location, "new": here.as_uri(), "id": experiment.experiment_id}
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        connection.execute(
            "UPDATE experiments SET artifact_location = :new WHERE experiment_id = :id", values
        )
        connection.execute(
            "UPDATE runs SET artifact_uri = :new || substr(artifact_uri, length(:old) + 1)"
            " WHERE experiment_id = :id AND substr(artifact_uri, 1, length(:old)) = :old",
            values,
        )
