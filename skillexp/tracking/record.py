"""Storage format 1: what is kept of a run, as plain data that can go to another process or to disk."""

import io
import sys
import tempfile
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np

    from skillexp.experiment.result import Result

MOST_POINTS = 1000  # of a curve in MLflow, which logs ten points a millisecond; curves.npz has them all


def now() -> int:
    """MLflow's time: milliseconds since 1970."""
    return int(time.time() * 1000)


class Heading(NamedTuple):
    """What is known of a run before it is computed."""

    name: str
    params: dict[str, str]
    tags: dict[str, str]
    start_time: int


@dataclass
class Record:
    heading: Heading
    metrics: dict[str, float]
    curves: dict[str, list[tuple[int, float]]]  # (training steps, value)
    files: dict[str, bytes]
    drawings: dict[str, tuple[Any, ...]] = field(default_factory=dict)  # the arguments for each picture
    end_time: int = field(default_factory=now)


def make_record(heading: Heading, result: "Result", config: str, domain_seconds: float) -> Record:
    """The record of a result, whose pictures are yet to be drawn. `config` is the text of config.yaml."""
    from skillexp.discovery.hierarchy_file import write_hierarchy
    from skillexp.scores import standard_error

    domain = result.domain
    curves = {
        "eval/return": _points(result.steps, result.eval_return.mean(axis=0)),
        "train/return": _points(result.train_steps, result.train_return.mean(axis=0)),
    }
    if len(result.eval_return) > 1:
        curves["eval/return_se"] = _points(result.steps, standard_error(result.eval_return))
    files = {"config.yaml": config.encode(), "curves.npz": _arrays(result, heading.params["task"])}
    drawings: dict[str, tuple[Any, ...]] = {
        "curve.png": (result.steps, result.eval_return, result.optimal_return, heading.params["method"])
    }
    if (hierarchy := result.first.hierarchy) is not None:
        with tempfile.TemporaryDirectory() as folder:
            write_hierarchy(path := Path(folder, "hierarchy.csv"), hierarchy, domain.state_names)
            files[path.name] = path.read_bytes()
        if len(hierarchy.labels):
            drawings["hierarchy.png"] = (domain.graph.adjacency, domain.layout, hierarchy.labels)
    return Record(heading, _metrics(result) | {"seconds/domain": domain_seconds}, curves, files, drawings)


def _points(steps: "np.ndarray", values: "np.ndarray") -> list[tuple[int, float]]:
    stride = -(-len(steps) // MOST_POINTS)
    kept = slice((len(steps) - 1) % stride, None, stride)
    return list(zip(steps[kept].tolist(), values[kept].tolist(), strict=True))


def _metrics(result: "Result") -> dict[str, float]:
    from skillexp.discovery.graph_tools.measures import graph_measures

    metrics = {
        "mean_return": result.mean_return,
        "final_return": result.final_return,
        "optimal_return": result.optimal_return.mean(),
        "regret": result.regret,
        "states": result.domain.states,
        "skill_steps": result.skill_steps.mean(),
        "unconverged_skills": result.unconverged_skills.sum(),
    }
    metrics |= {f"seconds/{stage}": seconds for stage, seconds in result.seconds.items()}
    metrics |= {f"graph/{name}": value for name, value in graph_measures(result.domain.graph).items()}
    for level in result.levels:
        metrics |= {f"level_{level.level}/{name}": getattr(level, name) for name in level._fields[1:]}
    return {name: float(value) for name, value in metrics.items()}


def _arrays(result: "Result", task: str) -> bytes:
    import numpy as np

    arrays: dict[str, Any] = {
        key: value for key, value in vars(result).items() if isinstance(value, np.ndarray)
    }
    if result.domain.layout is not None and task != "default":
        arrays |= result.domain.layout._asdict()
    np.savez_compressed(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def with_pictures(record: Record) -> Record:
    """The record with its drawings turned into PNG files."""
    files = dict(record.files)
    for name, arguments in record.drawings.items():
        try:
            painters()[name](*arguments).savefig(buffer := io.BytesIO(), format="png", dpi=120)
            files[name] = buffer.getvalue()
        except Exception as error:  # The results matter more than their pictures.
            print(f"Warning: {record.heading.name} has no {name}: {error!r}", file=sys.stderr)
    return replace(record, files=files, drawings={})


def painters() -> dict[str, Any]:
    from skillexp.plots.curves import draw_curve
    from skillexp.plots.maps import draw_hierarchy

    return {"curve.png": draw_curve, "hierarchy.png": draw_hierarchy}
