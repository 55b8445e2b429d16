"""Hierarchies and skills, kept on disk for the jobs of one command that share them."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy from filelock import FileLock

MOST_BYTES = 2 * 2**30


class StageCache:
    """The `cache` of `run`, for the jobs with one key. Processes may share `folder`."""

    def __init__(self, folder: Path, key: str, most_bytes: int = MOST_BYTES) -> None:
        self._folder, self._key, self._room = folder, key, most_bytes
        # Jobs with one key come together, so the oldest files of other keys are done with.
        with suppress(FileNotFoundError):  # Another process is making room too.
            for file in sorted(folder.glob("*.pickle"), key=lambda file: -file.stat().st_mtime):
                if self._room - file.stat().st_size < most_bytes / 2 and not file.name.startswith(key):
                    file.unlink()
                else:
                    self._room -= file.stat().st_size

    def __call__(self, stage: str, trial: int, compute: Callable[[], Any]) -> Any:
        path = self._folder / f"{self._key}_{stage}_{trial}.pickle"
        with FileLock(path.with_suffix(".lock")):  # Whoever comes second waits for the first one's answer.
            with suppress(FileNotFoundError, EOFError, pickle.UnpicklingError), path.open("rb") as file:
                return pickle.load(file)
            value = compute()
            # Rewards may hold lambdas, and a disk may be full. Then each job computes its own.
            with suppress(pickle.PicklingError, AttributeError, TypeError, OSError):
                if self._room > 0:
                    with path.open("wb") as draft:
                        pickle.dump(value, draft, pickle.HIGHEST_PROTOCOL)
                        self._room -= draft.tell()
        return value
