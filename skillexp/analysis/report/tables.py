"""The tables of an analysis as text, for the page and for LaTeX alike."""

from collections.abc import Callable, Iterator, Sequence, Set
from functools import partial

import pandas as pd

from skillexp.analysis.report.cells import NOTHING, TextTable, fixed, places_for, with_error, with_interval
from skillexp.analysis.report.glossary import regret_floor
from skillexp.analysis.runs.configurations import Configuration, Suite
from skillexp.analysis.runs.labels import brief
from skillexp.analysis.statistics.differences import ALL_DOMAINS
from skillexp.analysis.statistics.frames import Frames
from skillexp.analysis.statistics.skill_scores import PARTS

MOST_CHANGES = 4  # that get a column each
LEFT_OUT_OF_MEAN = (
    "A geometric mean leaves out domains where a side scores 0, or where the baseline is not the same."
)


def text_tables(frames: Frames) -> Iterator[TextTable]:
    """The tables that have rows."""
    comparisons, formats = frames["comparisons"], set(frames["runs"]["format"])
    writers: list[tuple[Callable[[pd.DataFrame], TextTable], pd.DataFrame]] = [
        (partial(_summary, formats=formats), frames["summary"]),
        (partial(_recovery, each=frames["recovery"]), _having(frames["summary"], "recovered")),
        (_models, _having(frames["summary"], "states_seen", "rebuilds", "agent_seconds")),
        (_comparisons, comparisons[comparisons["iqm"].isna()]),
        (
            partial(_across_domains, configurations=frames.configurations),
            comparisons[comparisons["iqm"].notna()],
        ),
        (partial(_ratios, configurations=frames.configurations), frames["ratios"]),
        (_goal_clusters, frames["goal_clusters"]),
        (_correlations, frames["graph_correlations"]),
        (_prediction, frames["graph_prediction"]),
        (_skill_scores, frames["skill_scores"]),
        (_levels, frames["levels"]),
    ]
    return (write(frame) for write, frame in writers if len(frame))


def _having(frame: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """The rows with a value in any of these columns, which the frame may lack."""
    return frame[frame.reindex(columns=keys).notna().any(axis=1)]


def _steps(values: pd.Series) -> list[str]:
    return [text.replace("∞", "never") for text in fixed(values)]


def _digits(frame: pd.DataFrame, *keys: str) -> pd.Series:
    """Decimal places for each row, by its problem's largest value."""
    largest = frame[list(keys)].abs().max(axis=1).groupby(frame["problem"]).transform("max")
    return largest.map(places_for)


def _p_values(values: pd.Series) -> list[str]:
    return ["< 0.001" if p < 0.001 else text for p, text in zip(values, fixed(values, 3), strict=True)]


def _names(frame: pd.DataFrame, **headings: str) -> dict[str, list[str]]:
    columns = {"Domain": "problem", "Method": "variant"} | headings
    frame = frame.assign(problem=frame["problem"].map(brief))
    return {heading: frame[key].fillna(NOTHING).tolist() for heading, key in columns.items()}


def suite_words(suite: Suite, configurations: Sequence[Configuration]) -> list[str]:
    """What sets a suite apart in this analysis, such as `task=random` and `change=goal`."""
    words = [f"task={suite.task}"]
    words += [f"change={suite.change}"] * (suite.change != "none")
    words += ["format=1"] * bool(suite.format == 1 and any(c.format > 1 for c in configurations))
    return words + ["no optimum"] * (suite.score != "regret")


def suite_names(frame: pd.DataFrame, configurations: Sequence[Configuration]) -> pd.Series:
    """Each row's suite, in the user's words unless those leave a word out."""
    rows = [Suite(*row) for row in frame[list(Suite._fields)].itertuples(index=False)]
    setting = configurations[0].labels.setting
    names = {
        suite: ", ".join(setting(word) or word for word in suite_words(suite, configurations))
        for suite in set(rows)
    }
    return pd.Series([names[suite] for suite in rows], frame.index)


def _filled(columns: dict[str, list[str]]) -> dict[str, list[str]]:
    """The columns that are not empty in every row."""
    return {heading: cells for heading, cells in columns.items() if set(cells) != {NOTHING}}


def _summary(frame: pd.DataFrame, formats: Set[int]) -> TextTable:
    digits = _digits(frame, "mean_return", "optimal_return")
    numbers = {
        "Trials": fixed(frame["trials"]),
        "Mean return": with_error(frame, "mean_return", digits),
        "Final return": with_error(frame, "final_return", digits),
        "Regret": with_error(frame, "regret", 3),
        "Success": with_error(frame, "mean_success", 2) if "mean_success" in frame else [NOTHING],
        "Steps to 90%": _steps(frame["steps_to_90"]),
        "Never": fixed(frame["never_reached_90"]),
    }
    numbers, caption = _filled(numbers), "Means over trials, ± one standard error."
    if "Regret" in numbers:
        caption += f" Regret runs from 0 (optimal from the start) to 1 ({regret_floor(formats)})."
    if "Success" in numbers:
        caption += " Success is the share of evaluations that reached the goal."
    if "Never" in numbers:
        caption += (
            " Steps to 90% is when the median trial’s policy came to hold 90% of the optimum"
            + ", or without one 90% success" * frame["regret"].hasnans
            + "; Never counts the trials that did not get there"
            + " (where the world changes, before its first change)" * ("recovered" in frame)
            + "."
        )
    if frame["skill_steps"].any():
        numbers["Skill steps"] = fixed(frame["skill_steps"])
        caption += " Skill steps were spent on learning the skills, before training."
    else:
        caption += " No steps were spent on learning skills."
    if frame["unconverged_skills"].any():
        numbers["Unconverged skills"] = fixed(frame["unconverged_skills"], 1)
    return TextTable("summary", "Summary", caption, _names(frame), numbers)


def _recovery(frame: pd.DataFrame, each: pd.DataFrame) -> TextTable:
    """`frame` has the summary's rows, and `each` a row for each change."""
    by_change = each.pivot(index=["problem", "variant"], columns="change_number", values="recovery_steps")
    by_change = by_change.reindex(pd.MultiIndex.from_frame(frame[["problem", "variant"]]))
    numbers = {
        "Steps to recover": _steps(frame["recovery_steps"]),
        "Recovered": fixed(frame["recovered"]),
        "Never": fixed(frame["never_recovered"]),
        "Not learned": fixed(frame["not_learned_before"]),
    }
    caption = (
        "The median steps from a change until the policy was good again, judged as for steps to 90%. The "
        "counts are over every change of every trial: Never, if the next change or the end came first; Not "
        "learned, if the trial had not yet been good, which leaves it out of the median."
    )
    if (changes := len(by_change.columns)) > 1:
        numbers |= {f"Change {n}": _steps(by_change[n]) for n in by_change.columns[:MOST_CHANGES]}
        caption += " The median of each change is in recovery.csv"
        caption += f"; the first {MOST_CHANGES} are shown." if changes > MOST_CHANGES else " too."
    return TextTable("summary", "Recovery from changes", caption, _names(frame), numbers)


def _models(frame: pd.DataFrame) -> TextTable:
    columns = [
        ("States seen", "states_seen", 0, ""),
        ("Rebuilds", "rebuilds", 1, ""),
        (
            "Survival",
            "survival",
            2,
            " Survival is the share of skills that outlast a rebuild, over all rebuilds.",
        ),
        ("Backups", "backups", 0, " Backups are the updates that an agent made by planning."),
        (
            "Agent’s seconds",
            "agent_seconds",
            3,
            " The agent’s seconds are the wall time of training and evaluating.",
        ),
        ("Skills’ seconds", "skill_seconds", 3, " The skills’ are that of finding and building them."),
    ]
    present = [column for column in columns if column[1] in frame]
    numbers = {heading: fixed(frame[key], digits) for heading, key, digits, _ in present}
    caption = "Means for one trial." + "".join(sentence for *_, sentence in present)
    return TextTable("summary", "Models, rebuilds and planning", caption, _names(frame), numbers)


def _comparisons(frame: pd.DataFrame) -> TextTable:
    digits = _digits(frame, "difference", "difference_low", "difference_high").clip(upper=4)
    numbers = {
        "Return difference": with_interval(frame, "difference", digits),
        "Success difference": with_interval(frame, "success_difference"),
        "Regret difference": with_interval(frame, "regret_difference", 3),
        "p": _p_values(frame["p_value"]),
        "p (Holm)": _p_values(frame["p_holm"]),
        "P(better)": fixed(frame["probability_of_improvement"], 2),
        "Paired": ["yes" if paired else "no" for paired in frame["paired"]],
    }
    scores = set(frame["score"])
    if scores == {"regret"}:  # The page has room for two differences; the CSV file has all three.
        del numbers["Success difference"]
    tested = "regret, or return where no optimum is known" if len(scores) > 1 else scores.pop()
    caption = (
        f"Method less baseline, with 95% t intervals. The p-value is of the t-test on {tested}; Holm’s is "
        "corrected over the whole table. P(better) is the chance that a trial beats one of the baseline’s."
    )
    names = _names(frame, Baseline="baseline")
    return TextTable("comparisons", "Against the baseline", caption, names, _filled(numbers))


def _across_domains(frame: pd.DataFrame, configurations: Sequence[Configuration]) -> TextTable:
    names = {
        "Task": suite_names(frame, configurations).str.removeprefix("task=").tolist(),
        "Method": frame["variant"].tolist(),
    }
    numbers = {"Domains": fixed(frame["domains"]), "Interquartile mean": with_interval(frame, "iqm", 3)}
    caption = (
        f"The interquartile mean of {iqm_score(frame)} over all trials, each domain weighing the same, "
        "with a 95% interval. Only rows that cover the same domains can be compared."
    )
    return TextTable("comparisons", "Interquartile means across domains", caption, names, numbers)


def iqm_score(frame: pd.DataFrame) -> str:
    """In words, what these rows' interquartile means are of."""
    words = {"regret": "1 − regret", "failure": "success (no optimum)"}
    return " or ".join(text for score, text in words.items() if (frame["score"] == score).any())


def _ratios(frame: pd.DataFrame, configurations: Sequence[Configuration]) -> TextTable:
    overall, suites = frame["problem"] == ALL_DOMAINS, suite_names(frame, configurations)
    left_out = frame["domains_left_out"].fillna(0)
    mean = "geometric mean of " + frame["domains"].astype(str)
    mean = mean.mask(left_out > 0, mean + " of " + (frame["domains"] + left_out).astype(str))
    mean += " (" + suites + ")" if suites.nunique() > 1 else ""
    frame = frame.assign(
        problem=frame["problem"].mask(overall, mean), variant=frame["best_variant"].fillna(frame["entrant"])
    )
    frame = pd.concat([frame[overall], frame[~overall]])
    numbers = {
        "Regret": fixed(frame["regret"], 3),
        "Failure": fixed(frame["failure"], 3),
        "Baseline’s": fixed(frame["baseline_regret"].fillna(frame["baseline_failure"]), 3),
        "Ratio": with_interval(frame, "ratio"),
        "p": _p_values(frame["p_value"]),
    }
    caption = "Each method’s best variant on each domain against the best baseline, with 95% intervals."
    if (frame["score"] == "failure").any():
        caption += " Where no optimum is known, the ratio is of the shares of evaluations that failed."
    if left_out.any():
        caption += f" {LEFT_OUT_OF_MEAN}"
    return TextTable("ratios", "Regret ratios", caption, _names(frame, Baseline="baseline"), _filled(numbers))


def _goal_clusters(frame: pd.DataFrame) -> TextTable:
    numbers = {
        "Small": fixed(frame["small_up_to"]),
        "In small": with_interval(frame, "small_advantage"),
        "In large": with_interval(frame, "large_advantage"),
        "Gap": with_interval(frame, "gap"),
        "p": _p_values(frame["p_value"]),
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
    return TextTable("goal_clusters", "Goals in small clusters", caption, names, numbers)


def _correlations(frame: pd.DataFrame) -> TextTable:
    numbers = {
        "Domains": fixed(frame["domains"]),
        "Overall": with_interval(frame, "correlation"),
        "Within families": with_interval(frame, "within_families"),
    }
    caption = (
        "Spearman’s correlation with GraphWave’s regret less Louvain’s, with 95% intervals. "
        "Where it is positive, larger values favour Louvain."
    )
    return TextTable(
        "graph_correlations", "Graph measures", caption, {"Measure": frame["measure"].tolist()}, numbers
    )


def _prediction(frame: pd.DataFrame) -> TextTable:
    numbers = {
        "Domains": fixed(frame["domains"]),
        "GraphWave wins": fixed(frame["graphwave_wins"], 2),
        "Fit is right": with_interval(frame, "fit_accuracy"),
        "Majority is right": with_interval(frame, "majority_accuracy"),
    }
    caption = (
        "The share of a family’s domains whose winner is named by a ridge regression on the other families’ "
        "graph measures, and by always guessing those families’ usual winner. Intervals are Wilson’s, at 95%."
    )
    names = {"Family left out": frame["family"].tolist()}
    return TextTable("graph_prediction", "Predicting the winner", caption, names, numbers)


def _skill_scores(frame: pd.DataFrame) -> TextTable:
    numbers = {"Skill sets": fixed(frame["skill_sets"])} | {
        part.title(): with_interval(frame, part) for part in PARTS
    }
    caption = (
        "Spearman’s correlation of regret with the skill score and its parts, with 95% intervals. "
        f"The score’s median is {frame['score'].median():.2f}."
    )
    return TextTable(
        "skill_score_correlations", "Skill score", caption, {"Problem": frame["problem"].tolist()}, numbers
    )


def _levels(frame: pd.DataFrame) -> TextTable:
    having, trials = fixed(frame["trials_with_level"]), fixed(frame["trials"])
    numbers = {
        "Level": fixed(frame["level"]),
        "Skills": fixed(frame["skills"], 1),
        "Usage": fixed(frame["usage"], 2),
        "In trials": [h if h == NOTHING else f"{h} of {t}" for h, t in zip(having, trials, strict=True)],
        "Duration": fixed(frame["duration"], 1),
        "Success": fixed(frame["success"], 2),
    }
    caption = (
        "Level 0 is the actions. Skills, and usage (the level’s share of the agent’s own choices in "
        "training), are means over all trials. A skill’s duration in steps, and its success in ending at its "
        "target, are means over the trials that have the level."
    )
    if frame["trials_with_level"].hasnans:
        caption += " Runs of format 1 stored skills as a mean over the latter, and not how many they were."
    return TextTable("levels", "Skills at each level", caption, _names(frame), _filled(numbers))
