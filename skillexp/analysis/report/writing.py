"""A whole analysis: from a store's runs to a folder of tables and figures."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import matplotlib

from skillexp.analysis.report import figures, latex
from skillexp.analysis.report.ablation_figures import ablation_pictures
from skillexp.analysis.report.folder import replacing
from skillexp.analysis.report.interval_figures import iqm_pictures, ratio_pictures
from skillexp.analysis.report.page import render_page
from skillexp.analysis.report.selection import listed, take_in_turns
from skillexp.analysis.report.tables import TextTable, text_tables
from skillexp.analysis.runs.baselines import Baseline, find_baselines
from skillexp.analysis.runs.configurations import Configuration, by_problem
from skillexp.analysis.runs.pooling import pool_runs
from skillexp.analysis.runs.settings import frozen, grouped, spell, varying
from skillexp.analysis.statistics.frames import TABLES, Frames
from skillexp.csv_files import write_csv
from skillexp.progress import progress_bar
from skillexp.tracking.read import StoredRun

DOTS_PER_INCH = 200
MOST_HIERARCHIES = 24
# The settings that leave the first trial's hierarchy as it is.
_AFTER_DISCOVERY = ("skills", "agent", "task", "format", "training", "evaluation")


class Report(NamedTuple):
    """What the command prints once the files are written."""

    overview: str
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
) -> Report:
    """Write every file of the analysis into `out`. The page names the `experiment` and the `command`."""
    configurations, unpooled = pool_runs(runs)
    baselines = find_baselines(configurations, baseline)
    notes = [
        *notes,
        *unpooled,
        *_missing_baselines(configurations, baselines),
        *_only_returns(configurations),
    ]
    overview = _overview(configurations, baselines)
    with replacing(out, notes) as draft:
        frames = Frames(configurations, baselines, best_of)
        for name in TABLES:
            if len((frame := frames[name]).columns):
                rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
                write_csv(draft / f"{name}.csv", list(frame), rows)
        tables = list(text_tables(frames))
        (draft / "summary.tex").write_text(latex.document(tables), "utf-8")
        page = render_page(
            experiment=experiment,
            command=command,
            overview=overview,
            notes=notes,
            configurations=configurations,
            shared=_shared_settings(configurations),
            tables=tables,
            pictures=_save(list(_pictures(frames)), draft),
            hierarchies=_hierarchies(configurations),
        )
        (draft / "report.html").write_text(page, "utf-8")
        files = sorted(path.name for path in draft.iterdir())
    return Report(overview, tables[0], notes, files)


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


def _shared_settings(configurations: Sequence[Configuration]) -> list[str]:
    everyone = [c.settings for c in configurations]
    values, varied = (
        {key: value for settings in everyone for key, value in settings.items()},
        varying(everyone),
    )
    return [spell(key, values[key]) for key in sorted(values) if key not in varied]


def _pictures(frames: Frames) -> Iterator[figures.Picture]:
    configurations, baselines = frames.configurations, frames.baselines
    yield figures.curves_picture(configurations)
    yield from figures.success_pictures(configurations)
    yield from figures.survival_pictures(configurations)
    yield from ablation_pictures(configurations)
    yield from figures.goal_pictures(configurations, baselines)
    yield from figures.graph_pictures(frames["graphs"], frames["graph_correlations"], configurations)
    yield from ratio_pictures(frames["ratios"], configurations, baselines)
    yield from iqm_pictures(frames["comparisons"], configurations)


def _save(pictures: Sequence[figures.Picture], folder: Path) -> list[tuple[figures.Picture, bytes]]:
    """Write each as PNG and PDF, and return it with its PNG."""
    logging.getLogger("fontTools").setLevel(logging.WARNING)  # It would list every glyph that a PDF embeds.
    # Publishers refuse matplotlib's default Type 3 fonts.
    with (
        matplotlib.rc_context({"pdf.fonttype": 42}),
        progress_bar("drawing", len(pictures), "figures") as bar,
    ):
        for picture in pictures:
            # Laid out once here; savefig would draw everything twice for each format.
            if engine := picture.figure.get_layout_engine():
                engine.execute(picture.figure)
            picture.figure.set_layout_engine(None)
            picture.figure.savefig(folder / f"{picture.name}.png", dpi=DOTS_PER_INCH)
            picture.figure.savefig(folder / f"{picture.name}.pdf", metadata={"CreationDate": None})
            bar.update()
    return [(picture, (folder / f"{picture.name}.png").read_bytes()) for picture in pictures]


def _hierarchies(configurations: Sequence[Configuration]) -> list[tuple[Configuration, bytes]]:
    """One picture for each distinct hierarchy; of many, some of every domain."""

    def discovery(c: Configuration) -> frozenset[tuple[str, object]]:
        ignored = () if "states_seen" in c.arrays else _AFTER_DISCOVERY  # All shape a learned graph.
        return frozen({key: value for key, value in c.settings.items() if not key.startswith(ignored)})

    def picture(run: StoredRun) -> bytes | None:
        return run.artifact("growth.png") or run.artifact("hierarchy.png")

    distinct = [same[0] for same in grouped(configurations, discovery).values()]
    some = take_in_turns(distinct, lambda c: (c.settings["domain"], c.method), 5 * MOST_HIERARCHIES)
    drawn = [(c, png) for c in some if (png := picture(c.runs[0]))]
    return take_in_turns(drawn, lambda pair: pair[0].settings["domain"], MOST_HIERARCHIES)
