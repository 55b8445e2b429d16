"""Who is best on each problem, and who cannot be told from the best."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from skillexp.analysis.runs.configurations import Configuration, align, by_problem, name_columns
from skillexp.analysis.statistics import estimates
from skillexp.scores import standard_error

SCORES = (
    "regret",
    "return",
    "success",
)  # A problem is ranked by the first that it has, unless one is chosen.


class Standing(NamedTuple):
    """One configuration among those of its problem."""

    configuration: Configuration
    score: str
    mean: float
    error: float
    best: bool  # Several are, if their means are equal.
    p_value: float  # of the t-test against the best; NaN if there is none

    @property
    def tied(self) -> bool:
        """Whether it is behind the best, but not significantly."""
        return not self.best and self.p_value >= 2 * estimates.TAIL


def score_of(problem: Sequence[Configuration], wanted: str | None) -> str:
    return next(score for score in (wanted, *SCORES) if score and all(score in c.scores for c in problem))


def standings(problem: Sequence[Configuration], wanted: str | None = None) -> list[Standing]:
    """The configurations of one problem, from the best to the worst.

    The p-values are not corrected. To win, the best must pass every test, which more rivals only make harder.
    """
    score = score_of(problem, wanted)
    means = {c: float(c.scores[score].mean().round(12)) for c in problem}
    best, *others = ranked = sorted(problem, key=means.__getitem__, reverse=score != "regret")
    p_values = [np.nan, *(_p_value(c, best, score) for c in others)]
    return [
        Standing(c, score, means[c], float(standard_error(c.scores[score])), means[c] == means[best], p)
        for c, p in zip(ranked, p_values, strict=True)
    ]


def _p_value(one: Configuration, other: Configuration, score: str) -> float:
    (rows, other_rows), paired = align([one, other])
    x, y = one.scores[score][rows], other.scores[score][other_rows]
    return estimates.difference(x, y, paired, (-np.inf, np.inf)).p_value


def standings_table(problems: Sequence[Sequence[Standing]]) -> pd.DataFrame:
    return pd.DataFrame(
        name_columns(one.configuration)
        | {"score": one.score, "mean": one.mean, "mean_se": one.error}
        | {"best": one.best, "tied": one.tied, "p_value": one.p_value}
        for problem in problems
        for one in problem
    )


def all_standings(configurations: Sequence[Configuration], wanted: str | None) -> list[list[Standing]]:
    return [standings(problem, wanted) for problem in by_problem(configurations).values()]
