"""A whole analysis: from a store's runs to a folder of tables and figures."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import matplotlib

from skillexp.analysis.report import figures, latex
from skillexp.analysis.report.ablation_figures import ablation_pictures
from skillexp.analysis.report.cells import TextTable
from skillexp.analysis.report.findings import Findings, findings
from skillexp.analysis.report.folder import replacing
from skillexp.analysis.report.interval_figures import iqm_pictures, ratio_pictures
from skillexp.analysis.report.page import render_page
from skillexp.analysis.report.preset import preset
from skillexp.analysis.report.results import print_layouts, results_table
from skillexp.analysis.report.selection import listed
from skillexp.analysis.report.tables import text_tables
from skillexp.analysis.runs.baselines import Baseline, find_baselines
from skillexp.analysis.runs.configurations import Configuration, by_problem
from skillexp.analysis.runs.labels import Labels
from skillexp.analysis.runs.pooling import pool_runs
from skillexp.analysis.statistics.frames import TABLES, Frames
from skillexp.csv_files import write_csv
from skillexp.plots.panels import Sheet
from skillexp.plots.sizes import TALLEST, inches_of
from skillexp.progress import progress_bar
from skillexp.tracking.read import StoredRun

DOTS_PER_INCH = 300


class Report(NamedTuple):
    """What the command prints once the files are written."""

    overview: str
    findings: Findings
    summary: TextTable
    notes: list[str]
    files: list[str]


def write_report(
    runs: Sequence[StoredRun],
    out: Path,
    baseline: str | Sequence[str] | None = None,
    best_of: Sequence[str] | None = None,
    *,
    experiment: str,
    command: str,
    notes: Sequence[str] = (),
    labels: Labels = Labels(),
    width: str | float = "page",
    score: str | None = None,
) -> Report:
    """Write every file of the analysis into `out`. The page names the `experiment` and the `command`.

    The other arguments are the settings of `analyze.py`.
    """
    configurations, unpooled = pool_runs(runs, labels)
    baselines = find_baselines(configurations, baseline)
    notes = [
        *notes,
        *unpooled,
        *_missing_baselines(configurations, baselines),
        *_only_returns(configurations),
    ]
    overview = _overview(configurations, baselines)
    frames = Frames(configurations, baselines, best_of, score)
    inches = inches_of(width)
    with replacing(out, notes) as draft:
        for name in TABLES:
            if len((frame := frames[name]).columns):
                rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
                write_csv(draft / f"{name}.csv", list(frame), rows)
        tables, pictures, found = list(text_tables(frames)), list(all_pictures(frames)), findings(frames)
        notes += _save(pictures, draft, Sheet(inches, TALLEST))
        heading = {"experiment": experiment, "command": command, "overview": overview, "notes": notes}
        texts = {
            "best.yaml": preset(frames.choices),
            "results.tex": latex.results_document(print_layouts(frames), inches),
            "summary.tex": latex.document(tables),
            "report.html": render_page(
                frames, findings=found, tables=[results_table(frames), *tables], pictures=pictures, **heading
            ),
        }
        for name, text in texts.items():
            (draft / name).write_text(text, "utf-8")
        files = sorted(path.name for path in draft.iterdir())
    return Report(overview, found, tables[0], notes, files)


def _overview(configurations: Sequence[Configuration], baselines: Sequence[Baseline]) -> str:
    runs, trials = sum(len(c.runs) for c in configurations), sum(c.trials for c in configurations)
    names = ", ".join(baseline.name for baseline in baselines)
    return f"Runs: {runs:,}. Configurations: {len(configurations):,}. Trials: {trials:,}. Baseline: {names}."


def _missing_baselines(
    configurations: Sequence[Configuration], baselines: Sequence[Baseline]
) -> Iterator[str]:
    problems = by_problem(configurations)
    for baseline in baselines:
        if missing := [name for name, problem in problems.items() if not baseline.among(problem)]:
            yield f"The baseline {baseline.name} was not run on {listed(missing)}."


def _only_returns(configurations: Sequence[Configuration]) -> Iterator[str]:
    if problems := list(by_problem([c for c in configurations if not c.suite])):
        yield (
            f"Neither an optimum nor success is known on {listed(problems)}. Methods are compared there by "
            "their returns, which enter no ratio and no mean across domains."
        )


def all_pictures(frames: Frames) -> Iterator[figures.Picture]:
    configurations, baselines = frames.configurations, frames.baselines
    yield figures.curves_picture(configurations)
    yield from figures.success_pictures(configurations)
    yield from figures.survival_pictures(configurations)
    yield from ablation_pictures(configurations)
    yield from figures.goal_pictures(configurations, baselines)
    yield from figures.graph_pictures(frames["graphs"], frames["graph_correlations"], configurations)
    yield from figures.score_pictures(frames["skill_scores"], configurations)
    yield from ratio_pictures(frames["ratios"], configurations, baselines)
    yield from iqm_pictures(frames["comparisons"], configurations)


def _save(pictures: Sequence[figures.Picture], folder: Path, sheet: Sheet) -> Iterator[str]:
    """Write each as PNG and PDF. One that is too tall goes on in NAME-2, NAME-3, …, and yields a note."""
    logging.getLogger("fontTools").setLevel(logging.WARNING)  # It would list every glyph that a PDF embeds.
    # Publishers refuse matplotlib's default Type 3 fonts, and cropping would change the width.
    with (
        matplotlib.rc_context({"pdf.fonttype": 42, "savefig.bbox": "standard"}),
        progress_bar("drawing", len(pictures), "figures") as bar,
    ):
        for picture in pictures:
            for number, figure in enumerate(sheets := picture.figures(sheet), 1):
                name = picture.name + f"-{number}" * (number > 1)
                figure.savefig(folder / f"{name}.png", dpi=DOTS_PER_INCH)
                figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
            bar.update()
            if len(sheets) > 1:
                yield f"{picture.name} is too tall for one page, and takes {len(sheets)}: the last is {name}."
