"""Estimates with their intervals, a row for each: ratios, and interquartile means across domains."""

import re
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from skillexp.analysis.report.figures import Picture, file_name
from skillexp.analysis.report.selection import MOST_PANELS, left_out, listed, take_in_turns
from skillexp.analysis.report.styles import line_styles, variant_styles
from skillexp.analysis.report.tables import LEFT_OUT_OF_MEAN, iqm_score, suite_names, suite_words
from skillexp.analysis.runs.baselines import Baseline
from skillexp.analysis.runs.configurations import Configuration, Suite, by_problem, suites
from skillexp.analysis.runs.labels import brief
from skillexp.analysis.statistics.differences import ALL_DOMAINS
from skillexp.plots import charts
from skillexp.plots.style import LineStyle

MOST_ROWS = 30


def iqm_pictures(comparisons: pd.DataFrame, configurations: Sequence[Configuration]) -> Iterator[Picture]:
    rows = comparisons.dropna(subset="iqm")
    if len(rows):
        rows = rows.assign(panel=suite_names(rows, configurations))
        partial = rows["domains"] < rows.groupby("panel")["domains"].transform("max")
        counted = rows["variant"] + ", on " + rows["domains"].astype(str) + " domains"
        rows = rows.assign(row=rows["variant"].mask(partial, counted))
        drawn = set(rows[[*Suite._fields, "variant"]].itertuples(index=False, name=None))
        counting = [c for problems in suites(configurations).values() for own in problems for c in own]
        covered = sum((*(c.suite or ()), c.variant) in drawn for c in counting)
        note = ""
        if covered < len(configurations):
            note = (
                f"The means cover {covered:,} of {len(configurations):,} configurations. A variant needs two "
                "domains with an optimum or success, and a domain counts with one schedule."
            )
        named = set(rows["variant"])
        styles = variant_styles([c for c in configurations if c.variant in named], configurations)
        label = f"Interquartile mean of {iqm_score(rows)}"
        drawing = _intervals(rows.assign(line=rows["variant"]), "iqm", styles, label, note)
        caption = "Every domain weighs the same, and higher is better. Bars are 95% intervals."
        yield Picture("across_domains", "Across domains", caption, *drawing, configurations)


def ratio_pictures(
    ratios: pd.DataFrame, configurations: Sequence[Configuration], baselines: Sequence[Baseline]
) -> Iterator[Picture]:
    """A figure for each suite, with a panel for each entrant or for each domain, whichever reads better."""
    if ratios.empty:
        return
    caption = (
        "Each side has its best variant on each domain, and lower is better. Bars are 95% intervals; "
        "one that ends in an arrowhead goes on beyond the axis."
    )
    for name, rows in ratios.groupby(suite_names(ratios, configurations)):
        suite = Suite(*rows[list(Suite._fields)].iloc[0])
        shown = [c for c in configurations if c.suite == suite]
        rows = rows.sort_values("problem", key=lambda names: names != ALL_DOMAINS, kind="stable")
        problems = rows["problem"].replace(ALL_DOMAINS, "geometric mean").map(brief)
        for word in map(re.escape, str(name).split(", ")):  # the title says these
            problems = problems.str.replace(rf" \({word}\)|, {word}|{word}, ", "", regex=True)
        entrants = rows["entrant"]
        if entrants.nunique() <= min(4, problems.nunique()) or problems.nunique() > MOST_PANELS:
            rows = rows.assign(row=problems, panel=entrants)
        else:
            rows = rows.assign(row=entrants, panel=problems)
        met = rows["baseline"].dropna().unique()
        against = met[0] if len(met) == 1 else "the best of " + ", ".join(one.name for one in baselines)
        title = f"{suite.score.capitalize()} relative to {against}, {name}"
        entrant = dict(zip(rows["best_variant"], entrants, strict=True))
        styles = line_styles((entrant[c.variant], c) for c in shown if c.variant in entrant)
        drawing = _intervals(
            rows.assign(line=entrants), "ratio", styles, title, " ".join(_ratio_notes(rows, shown))
        )
        words = ", ".join(suite_words(suite, configurations)).removeprefix("task=")
        yield Picture(file_name("ratios", words), title, caption, *drawing, shown)


def _ratio_notes(rows: pd.DataFrame, configurations: Sequence[Configuration]) -> Iterator[str]:
    drawn = set(rows["problem"])
    if missing := [problem for problem in by_problem(configurations) if problem not in drawn]:
        yield f"Not shown, for want of a baseline or a rival, or as a second schedule: {listed(missing)}."
    partial = rows[rows["domains_left_out"].fillna(0) > 0].itertuples()
    if counts := [f"{r.entrant} has {r.domains} of {r.domains + r.domains_left_out}" for r in partial]:
        yield f"{LEFT_OUT_OF_MEAN} So {listed(counts)} domains."


def _intervals(
    table: pd.DataFrame, value: str, styles: Mapping[str, LineStyle], label: str, note: str
) -> tuple[charts.Intervals, str]:
    """The table's `value` and its interval, placed by its columns `panel` and `row`; and the whole note.

    The column `line` has the key of each row's style.
    """
    names = table.drop_duplicates("row")[["row", "domain", "method"]].to_numpy().tolist()
    kept = [row for row, *_ in take_in_turns(names, lambda name: tuple(name[1:]), MOST_ROWS)]
    rows = table[table["row"].isin(kept) & table["panel"].isin(table["panel"].unique()[:MOST_PANELS])]
    columns = ["row", "line", value, f"{value}_low", f"{value}_high"]
    panels = {
        str(title): [charts.Interval(*row) for row in own[columns].itertuples(index=False)]
        for title, own in rows.groupby("panel", sort=False)
    }
    note = f"{left_out(len(rows), len(table), 'rows')} {note}".strip()
    return charts.Intervals(panels, styles, label, value == "ratio"), note
