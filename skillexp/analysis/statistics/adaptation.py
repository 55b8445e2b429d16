"""How agents keep up with what they find: recovery from changes, and the survival of skills in rebuilds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from skillexp.analysis.runs.configurations import Configuration, by_problem, name_columns
from skillexp.analysis.statistics.steps_to_90 import steps_to_recover
from skillexp.scores import median_steps, standard_error

STRETCHES = 10  # into which training is divided, besides at its changes


def recovery_columns(needed: np.ndarray) -> dict[str, float]:
    """The median of some results of `steps_to_recover`, and how many of them ended in each way."""
    return {
        "recovery_steps": median_steps(needed),
        "recovered": int(np.isfinite(needed).sum()),
        "never_recovered": int(np.isinf(needed).sum()),
        "not_learned_before": int(np.isnan(needed).sum()),
    }


def recovery_table(configurations: Sequence[Configuration]) -> pd.DataFrame:
    """A row for each change of each configuration."""
    rows = []
    for c in configurations:
        if (needed := steps_to_recover(c)) is not None:
            for index, step in enumerate(c.change_steps):
                which = {"change_number": index + 1, "change_step": step}
                rows.append(name_columns(c) | which | recovery_columns(needed[:, index]))
    return pd.DataFrame(rows)


def has_survival(c: Configuration) -> bool:
    """Whether any rebuild had skills to keep or to lose."""
    return bool(np.isfinite(c.arrays.get("rebuild_survival", np.nan)).any())


def survival_table(configurations: Sequence[Configuration]) -> pd.DataFrame:
    """A row for each stretch of training in which a configuration rebuilt its skills.

    Each trial rebuilds at steps of its own, so rebuilds are gathered in stretches that a problem's variants
    share. They are equally long on a logarithmic scale, and are split at each change.
    """
    rows = []
    for problem in by_problem([c for c in configurations if has_survival(c)]).values():
        first = min(
            c.arrays["rebuild_steps"][np.isfinite(c.arrays["rebuild_survival"])].min() for c in problem
        )
        evenly = np.geomspace(max(first, 1), problem[0].arrays["steps"][-1], STRETCHES + 1)[1:-1]
        for c in problem:
            stretch = np.searchsorted(np.union1d(evenly, c.change_steps), c.arrays["rebuild_steps"], "right")
            stretch[np.isnan(c.arrays["rebuild_survival"])] = -1
            rows += [
                name_columns(c) | _stretch(c, stretch == own) for own in np.unique(stretch[stretch >= 0])
            ]
    return pd.DataFrame(rows)


def _stretch(c: Configuration, inside: np.ndarray) -> dict[str, Any]:
    """Means over the trials that have rebuilds `inside` [trials, rebuilds], each of which counts once."""
    having = inside.any(axis=1)
    steps, states, survival = (
        c.arrays[f"rebuild_{name}"][having].mean(axis=1, where=inside[having])
        for name in ("steps", "states", "survival")
    )
    return {
        "steps": steps.mean(),
        "states": states.mean(),
        "survival": survival.mean(),
        "survival_se": float(standard_error(survival)),
        "trials": len(steps),
        "rebuilds": np.count_nonzero(inside),
    }
