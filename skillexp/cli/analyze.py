"""The command that analyses a store's runs."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import hydra
from omegaconf import DictConfig, OmegaConf

from skillexp.cli.arguments import rewrite_command_line
from skillexp.cli.config import CONF, TEXT, Tracking, defaults_of, register
from skillexp.cli.errors import short_errors
from skillexp.cli.help import settings_help
from skillexp.cli.job import make_section
from skillexp.cli.summary import command_text
from skillexp.settings import Rule, Section, setting

if TYPE_CHECKING:
    from skillexp.analysis.report.writing import Report

ABOUT = """Turn the finished runs into learning curves, tables, summary.tex and report.html.

Examples:
  python analyze.py
  python analyze.py baseline=louvain out=reports/rooms "filter=params.domain LIKE '%rooms'"
  python analyze.py "baseline=louvain agent.n_step=true"
  python analyze.py "baseline=[graphwave,louvain]" "best_of=[agent.n_step]"

Settings, with their defaults:"""
_COMMAND = command_text("analyze", sys.argv[1:])  # as it was typed, before it is rewritten for Hydra
MOST_ROWS = 30  # of the summary, in a terminal


def _names(value: object) -> bool:
    return isinstance(value, list | tuple) and all(map(TEXT.holds, value))


@dataclass(frozen=True)
class Analysis(Section):
    filter: str | None = setting(
        None,
        Rule("some text", lambda v: isinstance(v, str)).or_none(),
        "which runs, in MLflow's search syntax",
    )
    baseline: str | tuple[str, ...] | None = setting(
        None,
        Rule("a method, a variant, or a list of them", lambda v: TEXT.holds(v) or _names(v)).or_none(),
        "a method, a variant, or a list of them (default: primitive or louvain, if they were run)",
    )
    best_of: tuple[str, ...] | None = setting(
        None,
        Rule("a list of settings, such as [agent.n_step]", _names).or_none(),
        "in ratios, the settings over which a method gets its best variant (default: all)",
    )
    out: str = setting("reports", TEXT, "the folder to write into")


@hydra.main(str(CONF), "analyze", version_base="1.3")
def analyze(config: DictConfig) -> None:
    with short_errors():  # Bad input is no failed job.
        values: Any = OmegaConf.to_container(config, resolve=True)
        tracking, analysis = make_section(Tracking, values.pop("tracking")), make_section(Analysis, values)
        from skillexp.tracking.read import read_runs

        runs, notes = read_runs(tracking.uri, tracking.experiment, analysis.filter)
        from skillexp.analysis.report.writing import write_report

        out, heading = (
            Path(analysis.out).expanduser(),
            {"experiment": tracking.experiment, "command": _COMMAND},
        )
        _show(write_report(runs, out, analysis.baseline, analysis.best_of, notes=notes, **heading), out)


def main() -> None:
    with short_errors(["tracking.uri", "tracking.experiment", *defaults_of(Analysis)]):
        if rewrite_command_line().help:
            return print(ABOUT, *settings_help(Tracking, Analysis), sep="\n")
        register(Analysis, {"tracking": Tracking})
        analyze()


def _show(report: "Report", out: Path) -> None:
    table = report.summary
    rows = [table.header, *table.rows[:MOST_ROWS]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    print(report.overview, end="\n\n")
    for row in rows:
        sides = "<" * len(table.names) + ">" * len(table.numbers)
        print(
            "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, sides, widths, strict=True))
        )
    if len(table.rows) > MOST_ROWS:
        print(f"and {len(table.rows) - MOST_ROWS:,} more in summary.csv")
    print(f"\nFigure: {out / 'learning_curves.png'}\nReport: {out / 'report.html'}")
    print(
        f"In all, {len(report.files)} files in {out}", *(f"Note: {note}" for note in report.notes), sep="\n"
    )
