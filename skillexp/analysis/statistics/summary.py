"""Tables that describe each configuration on its own."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from skillexp.analysis.runs.configurations import Configuration
from skillexp.analysis.runs.names import varying
from skillexp.scores import standard_error

LEVEL_MEASURES = ("skills", "duration", "success", "usage")


def identity(configuration: Configuration) -> dict[str, Any]:
    """The columns that say which configuration a row is about."""
    c = configuration
    return {"domain": c.settings["domain"], "method": c.method, "problem": c.problem, "variant": c.variant}


def steps_to_90(configuration: Configuration) -> np.ndarray:
    """Each trial's training steps before an evaluation first reached 90% of optimal; infinite if none did.

    That is a tenth of |optimal| short of it, which also suits negative returns. If even the worst policy
    comes closer than |optimal|, it is a tenth of the way to the worst.
    """
    arrays = configuration.arrays
    optimal, worst = arrays["optimal_return"], arrays["worst_return"]
    enough = optimal - 0.1 * np.minimum(np.abs(optimal), optimal - worst) - 1e-9 * (optimal - worst)
    reached = arrays["eval_return"] >= enough[:, None]
    return np.where(reached.any(axis=1), arrays["steps"][reached.argmax(axis=1)], np.inf)


def summary_table(configurations: Sequence[Configuration]) -> pd.DataFrame:
    """A row for each configuration, with a column for each setting that varies."""
    keys = [key for key in varying([c.settings for c in configurations]) if key not in ("domain", "method")]
    names = pd.DataFrame(map(identity, configurations))
    settings = pd.DataFrame({key: _column([c.settings.get(key) for c in configurations]) for key in keys})
    scores = pd.DataFrame(map(_scores, configurations))
    return pd.concat([names[["domain", "method"]], settings, scores, names[["problem", "variant"]]], axis=1)


def _column(values: list[Any]) -> pd.Series:
    return pd.Series(values, dtype=object).convert_dtypes()


def _scores(configuration: Configuration) -> dict[str, float]:
    arrays, steps = configuration.arrays, steps_to_90(configuration)
    scores: dict[str, float] = {"trials": configuration.trials}
    for name, values in [
        ("mean_return", configuration.mean_return),
        ("final_return", arrays["eval_return"][:, -1]),
        ("regret", configuration.regret),
    ]:
        scores |= {name: values.mean(), f"{name}_se": float(standard_error(values))}
    return scores | {
        "optimal_return": arrays["optimal_return"].mean(),
        "steps_to_90": float(np.median(steps)),
        "never_reached_90": int(np.isinf(steps).sum()),
        "skill_steps": arrays["skill_steps"].mean(),
        "unconverged_skills": arrays["unconverged_skills"].mean(),
    }


def levels_table(configurations: Sequence[Configuration]) -> pd.DataFrame:
    """A row for each level of each configuration that has skills. Level 0 is the actions."""
    rows = []
    for c in configurations:
        levels = sorted(
            int(match[1]) for key in c.metrics if (match := re.fullmatch(r"level_(\d+)/skills", key))
        )
        for level in levels if any(levels) else []:
            measures = {name: c.metrics.get(f"level_{level}/{name}", np.nan) for name in LEVEL_MEASURES}
            rows.append(identity(c) | {"level": level} | measures)
    return pd.DataFrame(rows)


def runs_table(configurations: Sequence[Configuration]) -> pd.DataFrame:
    """A row for each run that counts."""
    return pd.DataFrame(
        identity(c)
        | {"seed": run.seed, "trials": run.trials, "run_id": run.id, "code": run.code, "command": run.command}
        for c in configurations
        for run in c.runs
    )
