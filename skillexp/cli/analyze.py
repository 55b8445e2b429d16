"""The command that analyses a store's runs."""

import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hydra.core.override_parser.types import Quote, QuotedString

from skillexp.cli import launch
from skillexp.settings import Rule, Section, setting
from skillexp.tracking.store import without_credentials

if TYPE_CHECKING:
    from skillexp.analysis.report.writing import Report

ABOUT = """Turn the finished runs into learning curves, tables, summary.tex and report.html.

Examples:
  python analyze.py
  python analyze.py baseline=louvain out=reports/rooms "filter=params.domain LIKE '%rooms'"
  python analyze.py "baseline=louvain agent.n_step=true"
  python analyze.py "baseline=[graphwave,louvain]" "best_of=[agent.n_step]\""""
MOST_ROWS = 30  # of the summary, in a terminal


def _names(value: object) -> bool:
    return isinstance(value, list | tuple) and all(map(launch.TEXT.holds, value))


@dataclass(frozen=True)
class Analysis(Section):
    filter: str | None = setting(
        None,
        Rule("some text", lambda v: isinstance(v, str)).or_none(),
        "which runs, in MLflow's search syntax",
    )
    baseline: str | tuple[str, ...] | None = setting(
        None,
        Rule("a method, a variant, or a list of them", lambda v: launch.TEXT.holds(v) or _names(v)).or_none(),
        "a method, a variant, or a list of them (default: primitive or louvain, if they were run)",
    )
    best_of: tuple[str, ...] | None = setting(
        None,
        Rule("a list of settings, such as [agent.n_step]", _names).or_none(),
        "in ratios, the settings over which a method gets its best variant (default: all)",
    )
    out: str = setting("reports", launch.TEXT, "the folder to write into")


def quoted(argument: str) -> str:
    """Spare users a second layer of quotes round the values that Hydra's grammar has no room for."""
    match = re.fullmatch(r"""(filter|baseline|out)=(?!null$)([^'"\[].*)""", argument, re.DOTALL)
    return f"{match[1]}={QuotedString(match[2], Quote.double).with_quotes()}" if match else argument


def main() -> None:
    program = Path(sys.argv[0]).name
    words = [*(["python"] if program.endswith(".py") else []), program, *sys.argv[1:]]
    sys.argv[1:] = map(quoted, sys.argv[1:])
    with launch.short_errors():
        tracking, analysis = launch.read_settings("analyze", ABOUT, [launch.Tracking, Analysis])
        launch.stop_on_signals()
        from skillexp.tracking.read import read_runs

        runs, notes = read_runs(tracking.uri, tracking.experiment, analysis.filter)
        from skillexp.analysis.report.writing import write_report

        out = Path(analysis.out).expanduser()
        heading = {"experiment": tracking.experiment, "command": shlex.join(map(without_credentials, words))}
        _show(write_report(runs, out, analysis.baseline, analysis.best_of, notes=notes, **heading), out)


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
