"""Hierarchies and skills, kept on disk for the jobs of one command that share them."""

import os
import pickle
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

MOST_BYTES = 2 * 2**30


class StageCache:
    """The `cache` of `run`, for the jobs with one key. Processes may share `root`."""

    def __init__(self, root: Path, key: str, most_bytes: int = MOST_BYTES) -> None:
        self._folder = root / key
        self._folder.mkdir(parents=True, exist_ok=True)
        os.utime(self._folder)
        self._room = most_bytes - _size(self._folder)
        # Jobs with one key come together, so the folders that were used longest ago are done with.
        spare = most_bytes // 2
        with suppress(FileNotFoundError):
            for folder in sorted(set(root.iterdir()) - {self._folder}, key=os.path.getmtime, reverse=True):
                if (size := _size(folder)) > min(spare, self._room):
                    shutil.rmtree(folder, ignore_errors=True)
                else:
                    spare, self._room = spare - size, self._room - size

    def __call__(self, stage: str, trial: int, compute: Callable[[], Any]) -> Any:
        from filelock import FileLock

        path = self._folder / f"{stage}_{trial}"
        with FileLock(
            path.with_suffix(".lock")
        ):  # Whoever comes second waits, and does not compute it again.
            with suppress(FileNotFoundError), path.open("rb") as file:
                return pickle.load(file)
            value = compute()
            self._keep(path, value)
        return value

    def _keep(self, path: Path, value: Any) -> None:
        draft = path.with_suffix(".draft")
        if self._room <= 0:
            return
        # Rewards may hold lambdas, and a disk may be full. Then each job computes its own.
        with suppress(pickle.PicklingError, AttributeError, TypeError, OSError):
            with draft.open("wb") as file:
                pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
                self._room -= file.tell()
            if self._room >= 0:
                draft.replace(path)
        draft.unlink(missing_ok=True)


def _size(folder: Path) -> int:
    total = 0
    for file in folder.glob("*"):
        with suppress(FileNotFoundError):
            total += file.stat().st_size
    return total
