"""What is kept of a run, as plain data that can go to another process or to disk."""

import io
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

lazy import numpy as np

from skillexp.own_code import OwnCode
from skillexp.tracking.kept_source import source_files
from skillexp.tracking.pictures import drawings, hierarchy_files, painters
lazy from skillexp.discovery.graph_tools.measures import graph_measures
lazy from skillexp.experiment.result import Result
lazy from skillexp.tracking.kept_trial import kept_files, npz_bytes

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


def make_record(
    heading: Heading, result: Result, config: str, code: Mapping[str, OwnCode], megabytes: float
) -> Record:
    """The record of a result, whose pictures are yet to be drawn. `config` is the text of config.yaml.

    It keeps the source of `code`, and the domain and the first trial as far as they fit in `megabytes`.
    """
    record = Record(
        heading,
        metrics=result.metrics(),
        curves=curve_points(result),
        files={"config.yaml": config.encode(), "curves.npz": npz_bytes(result.arrays())},
    )
    with _dispensable(heading, "first trial"):
        record.files |= kept_files(result, megabytes * 10**6)
    with _dispensable(heading, "source"):
        record.files |= source_files(code)
    with _dispensable(heading, "pictures"):
        record.drawings |= drawings(result, heading.params["method"])
    with _dispensable(heading, "hierarchy.csv"):
        record.files |= hierarchy_files(result.first)
    with _dispensable(heading, "graph/* metrics"):
        measures = graph_measures(result.domain.graph) if hasattr(result.domain, "graph") else {}
        record.metrics |= {f"graph/{name}": float(value) for name, value in measures.items()}
    return record


@contextmanager
def _dispensable(heading: Heading, what: str) -> Iterator[None]:
    """An error in a side metric or a picture brings a warning, and never costs the result."""
    try:
        yield
    except Exception as error:
        print(f"Warning: {heading.name} has no {what}: {error!r}", file=sys.stderr)


def curve_points(result: Result) -> dict[str, list[tuple[int, float]]]:
    return {key: _points(*curve) for key, curve in result.curves().items()}


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _points(steps: np.ndarray, values: np.ndarray) -> list[tuple[int, float]]:
    stride = -(-len(steps) // MOST_POINTS)
    kept = slice((len(steps) - 1) % stride, None, stride)
    return list(zip(steps[kept].tolist(), values[kept].tolist(), strict=True))


def with_pictures(record: Record) -> Record:
    """The record with its drawings turned into PNG files."""
    files = dict(record.files)
    for name, arguments in record.drawings.items():
        with _dispensable(record.heading, name):
            painters()[name](*arguments).savefig(buffer := io.BytesIO(), format="png", dpi=120)
            files[name] = buffer.getvalue()
    return replace(record, files=files, drawings={})
