"""Progress bars for long stages."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress_bar(stage: str, total: int | None, unit: str = "") -> tqdm:
    """A bar on a terminal's standard error that appears only once the stage has taken a second.

    Without a `total`, it shows the time alone.
    """
    form = "{desc}: {elapsed}" if total is None else None
    scaled = (total or 0) >= 1000
    return tqdm(
        desc=stage,
        total=total,
        unit=f" {unit}",
        unit_scale=scaled,
        bar_format=form,
        delay=1,
        leave=False,
        disable=None,
    )


def with_progress(stage: str, items: Sequence[T], unit: str) -> Iterator[T]:
    """The items, while such a bar counts those that are done."""
    with progress_bar(stage, len(items), unit) as bar:
        for item in items:
            yield item
            bar.update()
