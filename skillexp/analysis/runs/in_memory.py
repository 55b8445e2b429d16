"""From results in memory to configurations."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from typing import Any

from skillexp.analysis.runs.configurations import Configuration
from skillexp.analysis.runs.labels import Labels
from skillexp.analysis.runs.names import problem_names
from skillexp.analysis.runs.settings import grouped, parse, problem_part
from skillexp.analysis.runs.versions import version_labels
from skillexp.errors import InputError
from skillexp.mdp.domain import Domain
from skillexp.settings import OPTIONS, option_name
lazy from skillexp.experiment.result import Result

Results = Mapping[Any, "Result"]  # by label, or by (domain's name, label)


def from_results(results: Results, labels: Labels = Labels()) -> list[Configuration]:
    """A configuration for each result, in the given order. Its label names its method and its variant."""
    if not isinstance(results, Mapping) or not results:
        raise InputError(
            "Give a mapping from labels to results, such as {'louvain': run(domain, 'louvain')}."
        )
    described = [(_settings(key, result), result) for key, result in results.items()]
    for same_name in grouped(described, lambda pair: pair[0]["domain"]).values():
        versions = version_labels([result.domain.checksum for _, result in same_name])
        for (settings, _), label in zip(same_name, versions, strict=True):
            settings |= {"domain.version": label} if label else {}
    problems = problem_names([problem_part(settings) for settings, _ in described])
    made_by = {settings["method"]: _built_in_method(result) for settings, result in described}
    alone = {label: name for label, name in made_by.items() if list(made_by.values()).count(name) == 1}
    return labels.apply(
        [
            Configuration(
                problem,
                settings["method"],
                settings,
                {"method": settings["method"]},
                [(result.seed, trial) for trial in range(len(result.eval_return))],
                result.arrays(),
                seconds=result.seconds,
                family=alone.get(settings["method"], ""),
            )
            for problem, (settings, result) in zip(problems, described, strict=True)
        ]
    )


def _built_in_method(result: Result) -> str:
    """Its name, by which it keeps its colour under any label; empty for a user's own."""
    recipe = result.recipes.get("method")
    return recipe.name if recipe and recipe.code is None else ""


def _settings(key: Any, result: Result) -> dict[str, Any]:
    if not hasattr(result, "eval_return"):
        raise InputError(f"The value of {key!r} must be a Result from `run`, not {type(result).__name__}.")
    usual = f"{result.domain.states:,} states" if isinstance(result.domain, Domain) else result.domain.name
    name, label = key if isinstance(key, tuple) and len(key) == 2 else (usual, key)
    settings = {"domain": str(name), "method": str(label), "task": result.task}
    for group in (*OPTIONS, "training", "evaluation"):
        if (given := getattr(result, group)) is None:
            continue
        if group in OPTIONS:
            maker = getattr(given, "function", given)  # of an abstraction
            maker = maker.func if isinstance(maker, partial) else maker
            settings[group] = option_name(group, given) or getattr(maker, "__name__", type(maker).__name__)
        for item, value in _arguments(given).items():
            text = str([_brief(part) for part in value] if isinstance(value, list | tuple) else value)
            settings[f"{group}.{item}"] = parse(f"{group}.{item}", text)
    return settings


def _brief(value: Any) -> Any:
    """A phase that was given as a Domain is named by its size. `change.checksum` tells such phases apart."""
    return f"{value.states} states" if isinstance(value, Domain) else value


def _arguments(given: Any) -> Mapping[str, Any]:
    """The fields of a section of settings, or the keywords that a `partial` gives a user's agent."""
    if is_dataclass(given) and not isinstance(given, type):
        return {item.name: getattr(given, item.name) for item in fields(given)}
    return given.keywords if isinstance(given, partial) else {}
