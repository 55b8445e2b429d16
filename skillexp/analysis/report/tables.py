"""The tables of an analysis as text, for the page and for LaTeX alike."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from skillexp.analysis.statistics.differences import ALL_DOMAINS

NOTHING = "–"


class Table(NamedTuple):
    name: str  # of the CSV file that has its numbers
    title: str
    caption: str
    names: dict[str, list[str]]  # columns of names, by heading
    numbers: dict[str, list[str]]

    @property
    def header(self) -> list[str]:
        return [*self.names, *self.numbers]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.names.values(), *self.numbers.values(), strict=True))


def text_tables(frames: Mapping[str, pd.DataFrame]) -> Iterator[Table]:
    """The tables that have rows."""
    comparisons = frames["comparisons"]
    for write, frame in [
        (_summary, frames["summary"]),
        (_comparisons, comparisons[comparisons["iqm"].isna()]),
        (_across_domains, comparisons[comparisons["iqm"].notna()]),
        (_ratios, frames["ratios"]),
        (_goal_clusters, frames["goal_clusters"]),
        (_correlations, frames["graph_correlations"]),
        (_prediction, frames["graph_prediction"]),
        (_levels, frames["levels"]),
    ]:
        if len(frame):
            yield write(frame)


def _fixed(values: pd.Series, digits: int | pd.Series = 0) -> list[str]:
    cells = zip(values, np.broadcast_to(digits, len(values)), strict=True)
    return [NOTHING if pd.isna(v) else f"{v:z,.{places}f}".replace("-", "−") for v, places in cells]


def _digits(frame: pd.DataFrame, *keys: str) -> pd.Series:
    """Enough for three figures of each problem's largest value, since domains' returns differ in scale."""
    largest = frame[list(keys)].abs().max(axis=1).groupby(frame["problem"]).transform("max")
    return np.clip(2 - np.floor(np.log10(largest.replace(0, 1))), 1, 8).astype(int)


def _with_error(frame: pd.DataFrame, name: str, digits: int | pd.Series) -> list[str]:
    value, error = (_fixed(frame[key], digits) for key in (name, f"{name}_se"))
    return [v if e == NOTHING else f"{v} ± {e}" for v, e in zip(value, error, strict=True)]


def with_interval(frame: pd.DataFrame, name: str, digits: int | pd.Series = 2) -> list[str]:
    columns = (_fixed(frame[name + suffix], digits) for suffix in ("", "_low", "_high"))
    return [v if low == NOTHING else f"{v} [{low}, {high}]" for v, low, high in zip(*columns, strict=True)]


def _p_values(values: pd.Series) -> list[str]:
    return ["< 0.001" if p < 0.001 else text for p, text in zip(values, _fixed(values, 3), strict=True)]


def _names(frame: pd.DataFrame, **headings: str) -> dict[str, list[str]]:
    columns = {"Domain": "problem", "Method": "variant"} | headings
    return {heading: frame[key].fillna(NOTHING).tolist() for heading, key in columns.items()}


def _summary(frame: pd.DataFrame) -> Table:
    digits = _digits(frame, "mean_return", "optimal_return")
    numbers = {
        "Trials": _fixed(frame["trials"]),
        "Mean return": _with_error(frame, "mean_return", digits),
        "Final return": _with_error(frame, "final_return", digits),
        "Regret": _with_error(frame, "regret", 3),
        "Steps to 90%": [text.replace("inf", "never") for text in _fixed(frame["steps_to_90"])],
        "Never": _fixed(frame["never_reached_90"]),
    }
    caption = (
        "Means over trials, ± one standard error. Regret runs from 0 (optimal from the start) to 1 (never "
        "learns). Steps to 90% of optimal is the median trial’s; Never counts the trials that did not get "
        "there."
    )
    if frame["skill_steps"].any():
        numbers["Skill steps"] = _fixed(frame["skill_steps"])
        caption += " Skill steps were spent on learning the skills, before training."
    else:
        caption += " No steps were spent on learning skills."
    if frame["unconverged_skills"].any():
        numbers["Unconverged skills"] = _fixed(frame["unconverged_skills"], 1)
    return Table("summary", "Summary", caption, _names(frame), numbers)


def _comparisons(frame: pd.DataFrame) -> Table:
    digits = _digits(frame, "difference", "difference_low", "difference_high").clip(upper=4)
    numbers = {
        "Return difference": with_interval(frame, "difference", digits),
        "Regret difference": with_interval(frame, "regret_difference", 3),
        "P(better)": _fixed(frame["probability_of_improvement"], 2),
        "p (Holm)": _p_values(frame["p_holm"]),
        "Paired": ["yes" if paired else "no" for paired in frame["paired"]],
    }
    caption = (
        "Method less baseline, with 95% bootstrap intervals. P(better) is the chance that a trial has less "
        "regret than the baseline’s. The p-values are of t-tests on regret, corrected over the whole table."
    )
    return Table("comparisons", "Against the baseline", caption, _names(frame, Baseline="baseline"), numbers)


def _across_domains(frame: pd.DataFrame) -> Table:
    names = {"Task": frame["task"].tolist(), "Method": frame["variant"].tolist()}
    numbers = {"Domains": _fixed(frame["domains"]), "Interquartile mean": with_interval(frame, "iqm", 3)}
    caption = (
        "The interquartile mean of 1 − regret over all trials, each domain weighing the same, with a 95% "
        "stratified bootstrap interval. Only rows that cover the same domains can be compared."
    )
    return Table("comparisons", "Interquartile means across domains", caption, names, numbers)


def _ratios(frame: pd.DataFrame) -> Table:
    overall = frame["problem"] == ALL_DOMAINS
    mean = "geometric mean of " + frame["domains"].astype(str)
    mean += " (task=" + frame["task"] + ")" if frame["task"].nunique() > 1 else ""
    frame = frame.assign(
        problem=frame["problem"].mask(overall, mean), variant=frame["best_variant"].fillna(frame["entrant"])
    )
    frame = pd.concat([frame[overall], frame[~overall]])
    numbers = {
        "Regret": _fixed(frame["regret"], 3),
        "Baseline’s": _fixed(frame["baseline_regret"], 3),
        "Ratio": with_interval(frame, "ratio"),
    }
    caption = (
        "Each method’s best variant on each domain against the best baseline, with 95% bootstrap intervals."
    )
    return Table("ratios", "Regret ratios", caption, _names(frame, Baseline="baseline"), numbers)


def _goal_clusters(frame: pd.DataFrame) -> Table:
    numbers = {
        "Small": _fixed(frame["small_up_to"]),
        "In small": with_interval(frame, "small_advantage"),
        "In large": with_interval(frame, "large_advantage"),
        "Gap": with_interval(frame, "gap"),
        "p (Holm)": _p_values(frame["p_holm"]),
        "Correlation": with_interval(frame, "size_correlation"),
    }
    caption = (
        "The baseline’s regret less the method’s on the same tasks, with 95% intervals, by the number of "
        "states in the goal’s finest cluster in the method’s hierarchy. A positive gap means that small "
        "clusters help."
    )
    caption += " Small is the largest size that counts as small. The correlation, with size, is Spearman’s."
    names = _names(frame, Baseline="baseline")
    return Table("goal_clusters", "Goals in small clusters", caption, names, numbers)


def _correlations(frame: pd.DataFrame) -> Table:
    numbers = {
        "Domains": _fixed(frame["domains"]),
        "Overall": with_interval(frame, "correlation"),
        "Within families": with_interval(frame, "within_families"),
    }
    caption = (
        "Spearman’s correlation with GraphWave’s regret less Louvain’s, with 95% bootstrap intervals. "
        "Where it is positive, larger values favour Louvain."
    )
    return Table(
        "graph_correlations", "Graph measures", caption, {"Measure": frame["measure"].tolist()}, numbers
    )


def _prediction(frame: pd.DataFrame) -> Table:
    numbers = {
        "Domains": _fixed(frame["domains"]),
        "GraphWave wins": _fixed(frame["graphwave_wins"], 2),
        "Fit is right": with_interval(frame, "fit_accuracy"),
        "Majority is right": with_interval(frame, "majority_accuracy"),
    }
    caption = (
        "The share of a family’s domains whose winner is named by a ridge regression on the other families’ "
        "graph measures, and by always guessing those families’ usual winner. Intervals are Wilson’s, at 95%."
    )
    names = {"Family left out": frame["family"].tolist()}
    return Table("graph_prediction", "Predicting the winner", caption, names, numbers)


def _levels(frame: pd.DataFrame) -> Table:
    digits = {"level": 0, "skills": 1, "duration": 1, "success": 2, "usage": 2}
    numbers = {key.capitalize(): _fixed(frame[key], places) for key, places in digits.items()}
    caption = (
        "Means over trials; level 0 is the actions. Duration is a skill’s expected steps, success its chance "
        "of ending at its target, and usage the level’s share of the agent’s own choices in training."
    )
    return Table("levels", "Skills at each level", caption, _names(frame), numbers)
