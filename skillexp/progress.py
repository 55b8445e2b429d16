"""Progress bars for long stages."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from threading import Thread
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
TICK = 0.5  # seconds

_shown: dict[int, tqdm] = {}


@contextmanager
def progress_bar(stage: str, total: int | None = None, unit: str = "") -> Iterator[tqdm]:
    """A bar on a terminal's standard error that appears only once the stage has taken a second.

    Its clock runs on between updates. Without a `total`, it shows the time alone.
    """
    with tqdm(
        desc=stage,
        total=total,
        unit=f" {unit}",
        unit_scale=(total or 0) >= 1000,
        bar_format="{desc}: {elapsed}" if total is None else None,
        delay=1,
        miniters=0,
        smoothing=0,
        leave=False,
        disable=None,
    ) as bar:
        if not bar.disable:
            _shown[id(bar)] = bar
            _start_clock()
        try:
            yield bar
        finally:
            _shown.pop(id(bar), None)


def with_progress(stage: str, items: Sequence[T], unit: str) -> Iterator[T]:
    """The items, while such a bar counts those that are done."""
    with progress_bar(stage, len(items), unit) as bar:
        for item in items:
            yield item
            bar.update()


@cache
def _start_clock() -> None:
    def tick() -> None:
        while True:
            time.sleep(TICK)
            for bar in list(_shown.values()):
                with tqdm.get_lock():  # A bar that closes meanwhile waits, and then clears its line.
                    bar.update(0)

    Thread(target=tick, daemon=True).start()
