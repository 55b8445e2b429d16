"""Which pictures a run keeps, and the file of its hierarchy. All but the curve are of its first trial."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy from skillexp.discovery.hierarchy_file import write_hierarchy
lazy from skillexp.experiment.result import Result, Trial
lazy from skillexp.plots.curves import draw_curve
lazy from skillexp.plots.growth import draw_moments
lazy from skillexp.plots.maps import draw_hierarchy
lazy from skillexp.plots.moments import growth_of


def drawings(result: Result, method: str) -> dict[str, tuple[Any, ...]]:
    """The arguments for the painter of each picture, as plain data that can go to another process."""
    changes = [] if result.change_steps is None else result.change_steps.tolist()
    regret = None if result.task == "default" else result.eval_regret  # which normalises the curve
    curve = result.steps, result.eval_return, result.eval_optimal, method, changes, regret
    return {"curve.png": curve} | trial_drawings(result.first)


def trial_drawings(trial: Trial) -> dict[str, tuple[Any, ...]]:
    chosen: dict[str, tuple[Any, ...]] = {}
    if trial.hierarchy is not None and len(trial.hierarchy.labels):
        chosen["hierarchy.png"] = (trial.domain.graph.adjacency, trial.domain.layout, trial.hierarchy.labels)
    if trial.snapshots:
        chosen["growth.png"] = (growth_of(trial),)
    return chosen


def painters() -> dict[str, Any]:
    """The function that draws each picture. The first call imports matplotlib."""
    return {"curve.png": draw_curve, "hierarchy.png": draw_hierarchy, "growth.png": draw_moments}


def hierarchy_files(trial: Trial) -> dict[str, bytes]:
    """hierarchy.csv, by name, if the method makes a hierarchy: the last one, of the states that it covers."""
    if (hierarchy := trial.hierarchy) is None:
        return {}
    with TemporaryDirectory() as folder:
        write_hierarchy(path := Path(folder, "hierarchy.csv"), hierarchy, trial.domain.state_names)
        return {path.name: path.read_bytes()}
