"""Progress bars for long stages."""

from tqdm import tqdm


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
