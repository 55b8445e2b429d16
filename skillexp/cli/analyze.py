"""The command that analyses a store's runs."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hydra
from omegaconf import DictConfig, OmegaConf

from skillexp.cli.arguments import rewrite_command_line
from skillexp.cli.config import CONF, TEXT, Tracking, defaults_of, register
from skillexp.cli.errors import short_errors
from skillexp.cli.help import print_help
from skillexp.cli.job import make_section
from skillexp.cli.summary import command_text, print_table
from skillexp.settings import Rule, Section, setting

_COMMAND = command_text("analyze", sys.argv[1:])  # as it was typed, before it is rewritten for Hydra
_ANY_TEXT = Rule("some text", lambda v: isinstance(v, str))
_NAMES = Rule("a list such as [agent.n_step]", lambda v: isinstance(v, list) and all(map(TEXT.holds, v)))
_VARIANTS = Rule("a method, a variant, or a list of them", lambda v: TEXT.holds(v) or _NAMES.holds(v))


@dataclass(frozen=True)
class Analysis(Section):
    filter: str | None = setting(None, _ANY_TEXT.or_none(), "which runs, in MLflow's search syntax")
    baseline: Any = setting(None, _VARIANTS.or_none(), f"{_VARIANTS.words} (default: primitive or louvain)")
    best_of: tuple[str, ...] | None = setting(
        None,
        _NAMES.or_none(),
        "in ratios, the settings over which a method gets its best variant (default: all)",
    )
    out: str = setting("reports", TEXT, "the folder to write into")


@hydra.main(str(CONF), "analyze", version_base="1.3")
def analyze(config: DictConfig) -> None:
    with short_errors():  # Bad input is no failed job.
        values: Any = OmegaConf.to_container(config, resolve=True)
        tracking, analysis = make_section(Tracking, values.pop("tracking")), make_section(Analysis, values)
        from skillexp.analysis.report.writing import write_report
        from skillexp.tracking.read import read_runs

        runs, notes = read_runs(tracking.uri, tracking.experiment, analysis.filter)
        out = Path(analysis.out).expanduser()
        heading = {"experiment": tracking.experiment, "command": _COMMAND}
        _show(write_report(runs, out, analysis.baseline, analysis.best_of, notes=notes, **heading), out)


def main() -> None:
    with short_errors(["tracking.uri", "tracking.experiment", *defaults_of(Analysis)]):
        register(Analysis, {"tracking": Tracking})
        if {"-h", "--help"} & rewrite_command_line()[1].keys():
            return print_help("analyze", [], Tracking, Analysis)
        analyze()


def _show(report: Any, out: Path) -> None:
    table = report.summary
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    print(report.overview, end="\n\n")
    print_table(table.header, table.rows, len(table.names), " in summary.csv")
    print(f"Figure: {out / 'learning_curves.png'}\nReport: {out / 'report.html'}")
    print(f"In all, {len(report.files)} files in {out}", *report.notes, sep="\nNote: ")
