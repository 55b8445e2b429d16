"""From stored runs, or results in memory, to configurations."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any
from zlib import crc32

import numpy as np

from skillexp.analysis.runs.configurations import TRIAL_ARRAYS, Configuration, problem_part, variant_part
from skillexp.analysis.runs.names import (
    Settings,
    frozen,
    grouped,
    parse,
    problem_names,
    sort_key,
    variant_names,
    without,
)
from skillexp.errors import InputError
from skillexp.plots.style import LOOKS

if TYPE_CHECKING:
    from skillexp.experiment.result import Result
    from skillexp.tracking.read import StoredRun

Results = Mapping[Any, "Result"]  # by label, or by (domain's name, label)


def pool_runs(runs: Sequence["StoredRun"]) -> tuple[list[Configuration], list[str]]:
    """A configuration for each set of runs that differ only in `seed` and `trials`, and notes on the rest."""
    pools, outdated = [], 0
    for items, same in grouped(runs, lambda run: frozen(_settings(run))).items():
        code = max(same, key=lambda run: run.ended).code
        current = [run for run in same if run.code == code]
        outdated += len(same) - len(current)
        pools.append((dict(sorted(items)), _one_for_each_seed(current)))
    _part_changed_domains(pools)
    problems = problem_names([problem_part(settings) for settings, _ in pools])
    variants = variant_names([variant_part(settings) for settings, _ in pools])
    configurations = [_pooled(p, v, *pool) for p, v, pool in zip(problems, variants, pools, strict=True)]
    note = (
        f"Left out {outdated:,} of the runs, because other code has run their settings since. "
        "A filter on tags.skillexp.code brings them back."
    )
    return sorted(configurations, key=_order), [note] if outdated else []


def _settings(run: "StoredRun") -> Settings:
    unused = ["skills"] if run.params.get("skills") == "none" else []
    return {key: parse(key, text) for key, text in without(run.params, "seed", "trials", *unused).items()}


def _one_for_each_seed(runs: Sequence["StoredRun"]) -> list["StoredRun"]:
    by_seed = grouped(sorted(runs, key=lambda run: -run.ended), lambda run: run.seed)
    return [_longest(by_seed[seed]) for seed in sorted(by_seed)]


def _longest(latest_first: Sequence["StoredRun"]) -> "StoredRun":
    """Trial i of a seed is the same whatever `trials` is, so the longest run holds all the others.

    One that disagrees with the latest came from an edit that the code's hash does not cover.
    """
    latest = latest_first[0].arrays["eval_return"]
    agreeing = [
        run for run in latest_first if np.array_equal(run.arrays["eval_return"][: len(latest)], latest)
    ]
    return max(agreeing, key=lambda run: run.trials)


def _part_changed_domains(pools: Sequence[tuple[dict[str, Any], list["StoredRun"]]]) -> None:
    """An edit to a domain's code keeps its settings. Where its size or optimum shows one, add a setting."""

    def traits(pool: tuple[Settings, list["StoredRun"]]) -> tuple[float | None, str | None]:
        settings, (run, *_) = pool
        optimum = f"{run.arrays['optimal_return'][0]:.6g}" if settings["task"] == "default" else None
        return run.metrics.get("states"), optimum

    for alike in grouped(pools, lambda pool: frozen(problem_part(pool[0]))).values():
        versions = grouped(sorted(alike, key=lambda pool: pool[1][0].ended), traits)
        for version, same in enumerate(versions.values() if len(versions) > 1 else [], 1):
            for settings, _ in same:
                settings["domain.version"] = f"v{version}"


def _order(c: Configuration) -> tuple[Any, ...]:
    """By problem; then users' methods before the built-in ones; then a method's plain variant first."""
    place = list(LOOKS).index(c.method) if c.method in LOOKS else -1
    problem, variant = sort_key(problem_part(c.settings)), sort_key(variant_part(c.settings))
    return problem, place, c.method, c.variant != c.method, variant


def _pooled(problem: str, variant: str, settings: Settings, runs: list["StoredRun"]) -> Configuration:
    trial_ids = [(run.seed, trial) for run in runs for trial in range(run.trials)]
    arrays = runs[0].arrays | {key: np.concatenate([run.arrays[key] for run in runs]) for key in TRIAL_ARRAYS}
    metrics = {}
    for key in {key for run in runs for key in run.metrics}:
        having = [run for run in runs if key in run.metrics]
        metrics[key] = sum(run.metrics[key] * run.trials for run in having) / sum(r.trials for r in having)
    return Configuration(problem, variant, settings, trial_ids, arrays, metrics, runs)


def from_results(results: Results) -> list[Configuration]:
    """A configuration for each result, in the given order. Its label stands for its method."""
    if not isinstance(results, Mapping) or not results:
        raise InputError(
            "Give a mapping from labels to results, such as {'louvain': run(domain, 'louvain')}."
        )
    everyone = [_result_settings(key, result) for key, result in results.items()]
    for same_name in grouped(everyone, lambda settings: settings["domain"]).values():
        versions = list(grouped(same_name, lambda settings: settings.pop("checksum")).values())
        for version, same in enumerate(versions if len(versions) > 1 else [], 1):
            for settings in same:
                settings["domain.version"] = f"v{version}"
    problems = problem_names([problem_part(settings) for settings in everyone])
    return [
        Configuration(
            problem,
            settings["method"],
            settings,
            [(result.seed, trial) for trial in range(len(result.eval_return))],
            {key: getattr(result, key) for key in ("steps", *TRIAL_ARRAYS)},
        )
        for problem, settings, result in zip(problems, everyone, results.values(), strict=True)
    ]


def _result_settings(key: Any, result: "Result") -> dict[str, Any]:
    if not hasattr(result, "eval_return"):
        raise InputError(f"The value of {key!r} must be a Result from `run`, not {type(result).__name__}.")
    domain, task = result.domain, result.domain.task
    name, label = key if isinstance(key, tuple) and len(key) == 2 else (f"{domain.states:,} states", key)
    parts = (*domain.dynamics, task.starts, task.start_probability, task.goals, task.step_cost, task.reward)
    checksum = tuple(crc32(np.asarray(part).tobytes()) for part in parts if part is not None)
    settings = {"domain": str(name), "method": str(label), "task": result.task, "checksum": checksum}
    for section in (result.training, result.evaluation):
        settings |= {section.prefix + item: value for item, value in asdict(section).items()}
    return settings
