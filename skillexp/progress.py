"""Progress bars for long stages."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Event, Thread

from tqdm import tqdm

TICK = 0.5  # seconds

_shown: dict[int, tqdm] = {}


@contextmanager
def progress_bar(stage: str, total: int | None = None, unit: str = "") -> Iterator[tqdm]:
    """A bar in a terminal or a notebook, which appears only once the stage has taken a second.

    Its clock runs on between updates. Without a `total`, it shows the time alone. A notebook can redraw only
    one line, so it gets no bars within a bar.
    """
    in_notebook, is_outermost = type(sys.stderr).__module__.startswith("ipykernel"), not _shown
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
        disable=not is_outermost if in_notebook else None,
    ) as bar:
        if bar.disable:
            yield bar
            return
        _shown[id(bar)], closed = bar, Event()
        try:
            if is_outermost:  # In some notebooks a thread writes to the cell that started it.
                Thread(target=_tick, args=(closed,), daemon=True).start()
            yield bar
        finally:
            closed.set()
            del _shown[id(bar)]


def with_progress[T](stage: str, items: Sequence[T], unit: str) -> Iterator[T]:
    """The items, while such a bar counts those that are done."""
    with progress_bar(stage, len(items), unit) as bar:
        for item in items:
            yield item
            bar.update()


def _tick(closed: Event) -> None:
    while not closed.wait(TICK):
        for bar in list(_shown.values()):
            with tqdm.get_lock():  # A bar that closes meanwhile waits, and then clears its line.
                bar.update(0)
