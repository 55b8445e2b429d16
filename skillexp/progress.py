"""Progress bars for long stages."""

from tqdm import tqdm


def progress_bar(stage: str, total: int | None, unit: str) -> tqdm:
    """A bar on a terminal's standard error that appears only once the stage has taken a second."""
    return tqdm(desc=stage, total=total, unit=f" {unit}", unit_scale=True, delay=1, leave=False, disable=None)
