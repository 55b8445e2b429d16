"""The storage format: its number, and the tags that say what a run is."""

from collections.abc import Mapping
from typing import Any

FORMAT = 2  # of the runs that are written
READABLE = ("1", "2")

_NO_DEFAULT = "???"


def run_tags(
    facts: Mapping[str, str],
    own_code: Mapping[str, str],
    params: Mapping[str, str],
    defaults: Mapping[str, str],
) -> dict[str, str]:
    """A tag for each fact that is not empty, for the user's code by group, and for the params' defaults.

    Most params are at their defaults, so only the others get a tag.
    """
    tags = {"format": str(FORMAT)} | {key: value for key, value in facts.items() if value}
    tags |= {f"code.{group}": code for group, code in own_code.items() if group != "domain"}
    for key in (key for key in params if params[key] != defaults.get(key)):
        tags[f"default.{key}"] = defaults.get(key, _NO_DEFAULT)
    return {f"skillexp.{key}": value for key, value in tags.items()}


def variant_code_of(tags: Mapping[str, str]) -> dict[str, str]:
    return _under("skillexp.code.", tags)


def defaults_of(params: Mapping[str, str], tags: Mapping[str, str]) -> dict[str, str]:
    defaults = {**params, **_under("skillexp.default.", tags)}
    return {key: text for key, text in defaults.items() if text != _NO_DEFAULT}


def scored_arrays(arrays: dict[str, Any], format: int) -> dict[str, Any]:
    """A run's arrays, with those that format 1 did not store worked out as it scored them."""
    if format > 1:
        return arrays
    returns, optimal, worst = (arrays[key] for key in ("eval_return", "optimal_return", "worst_return"))
    return arrays | {
        "eval_optimal": optimal[:, None].repeat(returns.shape[1], axis=1),
        "eval_regret": (optimal[:, None] - returns) / (optimal - worst)[:, None],
    }


def _under(prefix: str, tags: Mapping[str, str]) -> dict[str, str]:
    return {key.removeprefix(prefix): value for key, value in tags.items() if key.startswith(prefix)}
