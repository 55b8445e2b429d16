"""Stored runs as `Result`s. Nothing from the store is imported, unpickled or run."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
import yaml

from skillexp.cli.config import Config
from skillexp.cli.job import make_section, section_class
from skillexp.cli.plan import RUN_KEYS
from skillexp.errors import InputError
from skillexp.experiment.result import LevelSummary, Result, Trial
from skillexp.rules import Section
from skillexp.skills.score import SkillScore
from skillexp.tracking.format import scored_arrays
from skillexp.tracking.kept_trial import DOMAIN_FILE, TRIAL_FILE, read_domain, read_trial
from skillexp.tracking.read import StoredRun, read_runs
from skillexp.tracking.store import EXPERIMENT


def load_runs(
    experiment: str = EXPERIMENT, *, uri: str | None = None, filter: str | None = None
) -> dict[str, StoredResult]:
    """An experiment's finished runs by id, the oldest first. `filter` is in MLflow's search syntax."""
    runs, notes = read_runs(uri, experiment, filter, training=True)
    if len({run.format for run in runs}) > 1:
        notes.append(
            "Runs of format 1 scored regret against the worst policy. Do not compare it with others'."
        )
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return {run.id: StoredResult(run) for run in sorted(runs, key=lambda run: run.ended)}


@dataclass(frozen=True)
class DomainSummary:
    """What is known of an environment, or of a domain that its run did not keep."""

    name: str
    states: int | None
    checksum: str


class StoredResult(Result):
    """A `Result` whose settings, `domain` and `first` are fetched when they are first used."""

    run: StoredRun
    name: str
    params: Mapping[str, str]

    def __init__(self, run: StoredRun) -> None:
        metrics, arrays = run.metrics, scored_arrays(run.arrays, run.format)
        lazy = ("domain", "first", *RUN_KEYS)
        values: Config = {
            item.name: arrays.get(item.name) for item in fields(Result) if item.name not in lazy
        }
        values |= {"task": run.params["task"], "seed": run.seed, "recipes": {}, "levels": _levels(metrics)}
        values["skill_score"] = _skill_score(metrics)
        stages = (key.removeprefix("seconds/") for key in metrics if key.startswith("seconds/"))
        values["seconds"] = {stage: metrics[f"seconds/{stage}"] for stage in stages}
        vars(self).update(values, run=run, name=run.name, params=run.params)

    def __repr__(self) -> str:
        return f"<Result of run {self.run.id[:8]}: {self.name}, mean_return={self.mean_return:.4g}>"

    def __getattr__(self, name: str) -> Any:
        if name not in RUN_KEYS:
            return super().__getattribute__(name)
        return _settings(name, self.config[name]) if name in self.config else None

    @cached_property
    def config(self) -> Config:
        return stored_config(self.run)

    @cached_property
    def domain(self) -> Any:  # type: ignore[override]
        if content := self.run.artifact(DOMAIN_FILE):
            return read_domain(content)
        name, states = self.params["domain"], self.run.metrics.get("states")
        # Format 1 has no checksum, so its domains are told apart by their settings.
        settings = " ".join(value for key, value in sorted(self.params.items()) if key.startswith("domain"))
        return DomainSummary(
            name, None if states is None else int(states), self.run.domain_checksum or settings
        )

    @cached_property
    def first(self) -> Trial:  # type: ignore[override]
        if not (content := self.run.artifact(TRIAL_FILE)):
            raise InputError(
                "This run did not keep its first trial: that was over keep_megabytes, or the run is older. "
                f"Compute it with replay({self.run.id!r})."
            )
        return read_trial(content, self.domain, None if isinstance(self.agent, Section) else self.agent)

    def arrays(self) -> dict[str, np.ndarray]:
        return scored_arrays(self.run.arrays, self.run.format)

    def metrics(self) -> dict[str, float]:
        curves = self.curves()  # MLflow gives the last point of each as a metric.
        return {name: value for name, value in self.run.metrics.items() if name not in curves}


def stored_config(run: StoredRun) -> Config:
    """The run's config.yaml, as a plan has it. It is read as plain YAML, so that no resolver is called."""
    try:
        text = (run.artifact("config.yaml") or b"").decode()
        config = _unescaped(yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
        config["method"] = {key: value for key, value in config["method"].items() if value != f"${{{key}}}"}
    except yaml.YAMLError, UnicodeError, TypeError, KeyError:
        raise InputError(
            f"The config.yaml of run {run.id} is missing or damaged. Copy mlruns/ along with mlflow.db."
        ) from None
    if run.format == 1:  # Whatever the domain, its step size never decayed and training had no time limit.
        config["agent"].setdefault("alpha_decay", 0.0)
        config["training"].setdefault("time_limit", 0)
        config = {"model": {"_option_": "known"}, "change": {}, "skills": {}} | config
        # Nor did any size make it approximate.
        for group, key, value in (
            ("skills", "exact", True),
            ("wavelet", "tolerance", 0),
            ("clustering", "tolerance", 0),
        ):
            config.get(group, {}).setdefault(key, value)
    return config


def _unescaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unescaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_unescaped, value))
    return value.replace(r"\${", "${") if isinstance(value, str) else value


def _settings(group: str, values: Config) -> Any:
    """A section of settings. For a user's own option it is an object with the option's name and arguments."""
    if kind := section_class(group, values):
        return make_section(kind, values)
    arguments = {key: value for key, value in values.items() if not key.startswith("_")}
    return type(values["_name_"], (SimpleNamespace,), {})(**arguments)


def _skill_score(metrics: Mapping[str, float]) -> SkillScore | None:
    parts = [f"skills/{part}" for part in SkillScore._fields]
    return SkillScore._make(metrics[part] for part in parts) if parts[0] in metrics else None


def _levels(metrics: Mapping[str, float]) -> list[LevelSummary]:
    numbers = {
        int(key.partition("/")[0].removeprefix("level_")) for key in metrics if key.startswith("level_")
    }
    return [
        LevelSummary(
            level, *(metrics.get(f"level_{level}/{name}", np.nan) for name in LevelSummary._fields[1:])
        )
        for level in sorted(numbers)
    ]
