"""Tables that describe each configuration on its own."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from skillexp.analysis.runs.configurations import Configuration
from skillexp.analysis.runs.settings import varying
from skillexp.analysis.statistics.steps_to_90 import steps_to_90
from skillexp.scores import standard_error

SCORE_COLUMNS = [
    *("trials", "mean_return", "mean_return_se", "final_return", "final_return_se", "regret", "regret_se"),
    *("optimal_return", "steps_to_90", "never_reached_90", "skill_steps", "unconverged_skills"),
]


def name_columns(configuration: Configuration) -> dict[str, Any]:
    """The columns that say which configuration a row is about."""
    c = configuration
    return {"domain": c.settings["domain"], "method": c.method, "problem": c.problem, "variant": c.variant}


def summary_table(configurations: Sequence[Configuration]) -> pd.DataFrame:
    """A row for each configuration, with a column for each setting that varies."""
    keys = [key for key in varying([c.settings for c in configurations]) if key not in ("domain", "method")]
    names = pd.DataFrame(map(name_columns, configurations))
    settings = pd.DataFrame({key: _column([c.settings.get(key) for c in configurations]) for key in keys})
    scores = pd.DataFrame(map(_scores, configurations))
    scores = scores.reindex(columns=list(dict.fromkeys([*SCORE_COLUMNS, *scores])))
    if scores["never_reached_90"].hasnans:
        scores = scores.astype({"never_reached_90": "Int64"})
    return pd.concat([names[["domain", "method"]], settings, scores, names[["problem", "variant"]]], axis=1)


def _column(values: list[Any]) -> pd.Series:
    return pd.Series(values, dtype=object).convert_dtypes()


def _scores(c: Configuration) -> dict[str, float]:
    row: dict[str, float] = {"trials": c.trials}
    for name, values in [
        ("mean_return", c.scores["return"]),
        ("final_return", c.arrays["eval_return"][:, -1]),
        ("regret", c.scores.get("regret")),
        ("mean_success", c.scores.get("success")),
    ]:
        if values is not None:
            row |= {name: values.mean(), f"{name}_se": float(standard_error(values))}
    if (steps := steps_to_90(c)) is not None:
        row |= {"steps_to_90": float(np.median(steps)), "never_reached_90": int(np.isinf(steps).sum())}
    means = ("optimal_return", "skill_steps", "unconverged_skills")
    return row | {key: c.arrays[key].mean() for key in means if key in c.arrays}


def levels_table(configurations: Sequence[Configuration]) -> pd.DataFrame:
    """A row for each level of each configuration that has skills. Level 0 is the actions."""
    rows = []
    for c in configurations:
        matches = (re.fullmatch(r"level_(\d+)/skills", key) for run in c.runs for key in run.metrics)
        levels = sorted({int(match[1]) for match in matches if match})
        if any(levels):
            rows += [name_columns(c) | {"level": level} | _level(c, level) for level in levels]
    return pd.DataFrame(rows).astype({"trials_with_level": "Int64"} if rows else {})


def _level(c: Configuration, level: int) -> dict[str, float | None]:
    """Skills and usage as means over all trials; duration and success over those that have the level.

    Format 1 stored `skills` over the trials that have the level, and not how many those were.
    """
    prefix = f"level_{level}/"
    runs = [run for run in c.runs if prefix + "skills" in run.metrics]
    having = [run.trials * run.metrics.get(prefix + "trials", 1) for run in runs]

    def mean(name: str, over_all: bool) -> float:
        weights, total = ([run.trials for run in runs], c.trials) if over_all else (having, sum(having))
        return (
            sum(w * r.metrics.get(prefix + name, np.nan) for w, r in zip(weights, runs, strict=True)) / total
        )

    return {
        "skills": mean("skills", over_all=c.format > 1),
        "duration": mean("duration", over_all=False),
        "success": mean("success", over_all=False),
        "usage": mean("usage", over_all=True),
        "trials": c.trials,
        "trials_with_level": round(sum(having)) if c.format > 1 else None,
    }


def runs_table(configurations: Sequence[Configuration]) -> pd.DataFrame:
    """A row for each run that counts."""
    return pd.DataFrame(
        name_columns(c)
        | {"seed": run.seed, "trials": run.trials, "run_id": run.id, "code": run.code, "command": run.command}
        | {"format": run.format}
        for c in configurations
        for run in c.runs
    )
