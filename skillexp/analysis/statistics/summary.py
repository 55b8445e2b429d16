"""Tables that describe each configuration on its own."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from skillexp.analysis.runs.configurations import Configuration, name_columns
from skillexp.analysis.runs.settings import varying
from skillexp.analysis.statistics.adaptation import has_survival, recovery_columns
from skillexp.analysis.statistics.steps_to_90 import steps_to_90, steps_to_recover
from skillexp.scores import median_steps, standard_error

SCORE_COLUMNS = [
    *("trials", "mean_return", "mean_return_se", "final_return", "final_return_se", "regret", "regret_se"),
    *("optimal_return", "steps_to_90", "never_reached_90", "skill_steps", "unconverged_skills"),
]
# These follow, where any configuration has them.
LATER_COLUMNS = [
    *(
        "mean_success",
        "mean_success_se",
        "recovery_steps",
        "recovered",
        "never_recovered",
        "not_learned_before",
    ),
    *("states_seen", "rebuilds", "survival", "backups", "agent_seconds", "skill_seconds"),
]
COUNTS = ("never_reached_90", "recovered", "never_recovered", "not_learned_before")


def summary_table(configurations: Sequence[Configuration]) -> pd.DataFrame:
    """A row for each configuration, with a column for each setting that varies."""
    keys = [key for key in varying([c.settings for c in configurations]) if key not in ("domain", "method")]
    names = pd.DataFrame(map(name_columns, configurations))
    settings = pd.DataFrame({key: _column([c.settings.get(key) for c in configurations]) for key in keys})
    timed = any("backups" in c.arrays for c in configurations)  # Steps alone flatter an agent that plans.
    scores = pd.DataFrame(
        _scores(c) | _adaptation(c) | (_seconds(c) if timed else {}) for c in configurations
    )
    scores = scores.reindex(columns=SCORE_COLUMNS + [key for key in LATER_COLUMNS if key in scores])
    scores = scores.astype({key: "Int64" for key in COUNTS if key in scores and scores[key].hasnans})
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
        row |= {"steps_to_90": median_steps(steps), "never_reached_90": int(np.isinf(steps).sum())}
    means = ("optimal_return", "skill_steps", "unconverged_skills", "states_seen", "backups")
    return row | {key: c.arrays[key].mean() for key in means if key in c.arrays}


def _adaptation(c: Configuration) -> dict[str, float]:
    row = {} if (needed := steps_to_recover(c)) is None else recovery_columns(needed)
    if "rebuild_steps" in c.arrays:
        row["rebuilds"] = np.isfinite(c.arrays["rebuild_steps"]).sum() / c.trials
    if has_survival(c):
        row["survival"] = np.nanmean(c.arrays["rebuild_survival"])
    return row


def _seconds(c: Configuration) -> dict[str, float]:
    """Wall time for each trial."""
    agent, hierarchy, skills = (c.seconds.get(stage, np.nan) for stage in ("agent", "hierarchy", "skills"))
    return {"agent_seconds": agent / c.trials, "skill_seconds": (hierarchy + skills) / c.trials}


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
