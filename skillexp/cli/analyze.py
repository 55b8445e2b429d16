"""The command that analyses a store's runs."""

import re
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
from skillexp.errors import InputError
from skillexp.plots.sizes import WIDTH
from skillexp.rules import Rule, Section, one_of, setting
lazy from skillexp.analysis.report.writing import write_report
lazy from skillexp.analysis.runs.experiments import usual_experiment
lazy from skillexp.analysis.runs.labels import Labels
lazy from skillexp.tracking.read import read_runs

_COMMAND = command_text("analyze", sys.argv[1:])  # as it was typed, before it is rewritten for Hydra
_ANY_TEXT = Rule("some text", lambda v: isinstance(v, str))
_NAMES = Rule("a list such as [agent.n_step]", lambda v: isinstance(v, list) and all(map(TEXT.holds, v)))
_VARIANTS = Rule("a method, a variant, or a list of them", lambda v: TEXT.holds(v) or _NAMES.holds(v))
_ORDER = Rule("a list such as [louvain,graphwave]", _NAMES.holds)
# One item of a list or a mapping, in which quotes and brackets hide commas; and an item that is a pair.
_ITEM = r"""(?:(?<![^\s,:])(?:'[^']*'|"[^"]*")|\([^()]*\)|\[[^][]*\]|[^,])+"""
_PAIR = r"""('[^']*'|"[^"]*"|(?:\([^()]*\)|[^:])+?)\s*:(.*)"""


def _mapping(example: str) -> Rule:
    words = f"a mapping such as {example}"
    return Rule(
        words, lambda v: isinstance(v, dict) and all(isinstance(text, str) for text in (*v, *v.values()))
    )


@dataclass(frozen=True)
class Source(Tracking):
    experiment: str | None = setting(  # type: ignore[assignment]
        None, TEXT.or_none(), "the MLflow experiment (default: the only one, or skillexp)"
    )


@dataclass(frozen=True)
class FigureSize(Section):
    prefix = "figure."
    width: Any = setting("page", WIDTH, f"of figures and results.tex: {WIDTH.words}")


@dataclass(frozen=True)
class Analysis(Section):
    filter: str | None = setting(None, _ANY_TEXT.or_none(), "which runs, in MLflow's search syntax")
    baseline: Any = setting(None, _VARIANTS.or_none(), f"{_VARIANTS.words} (default: primitive or louvain)")
    best_of: tuple[str, ...] | None = setting(
        None,
        _NAMES.or_none(),
        "in ratios and best.yaml, the settings over which a method gets its best variant (default: all)",
    )
    score: str | None = setting(
        None,
        one_of("regret", "return", "success").or_none(),
        "what decides winners and best settings; by default regret, or return where no optimum is known",
    )
    names: Any = setting(
        None, _mapping("{louvain:Louvain}").or_none(), "what to call methods, domains and settings"
    )
    order: tuple[str, ...] | None = setting(None, _ORDER.or_none(), "the methods and domains that come first")
    colours: Any = setting(
        None, _mapping("{louvain:teal}").or_none(), "methods' colours, by name or as #rrggbb"
    )
    out: str = setting("reports", TEXT, "the folder to write into")


SECTIONS: dict[str, type[Section]] = {"tracking": Source, "figure": FigureSize}


def take_labels(arguments: list[str]) -> dict[str, Any]:
    """Remove `names`, `colours` and `order` from the arguments, and return their values.

    Hydra's grammar would refuse most names without quotes, and any key with `=` or an accent. A shell turns
    names={a:A,b:B} into names=a:A names=b:B, so each argument adds to the earlier ones.
    """

    def unquoted(text: str) -> str:
        return re.sub(r"""(?s)^(['"])(.*)\1$""", r"\2", text.strip())

    found: dict[str, Any] = {}
    for argument in list(arguments):
        if match := re.fullmatch(r"(?s)\+*(names|colours|order)(?:\.([^=]+))?=(?!null$)(.*)", argument):
            key, inner, text = match.groups()
            arguments.remove(argument)
            items = [
                item.strip()
                for item in re.findall(_ITEM, re.sub(r"(?s)^\{(.*)\}$|^\[(.*)\]$", r"\1\2", text))
            ]
            if key == "order":
                found[key] = [unquoted(item) for item in items if item]
                continue
            pairs = [
                re.fullmatch(_PAIR, item, re.S) for item in ([f"{inner}:{text}"] if inner else items) if item
            ]
            if not all(pairs):
                example = "{louvain:Louvain,auto:'Ours, tuned'}" if key == "names" else "{louvain:teal}"
                raise InputError(f'Cannot read {argument}. Write it like "{key}={example}".')
            found.setdefault(key, {}).update({unquoted(pair[1]): unquoted(pair[2]) for pair in pairs if pair})
    return found


def analyze(config: DictConfig, typed_labels: dict[str, Any]) -> None:
    values: Any = OmegaConf.to_container(config, resolve=True)
    for key, value in typed_labels.items():  # These add to those of a configuration file.
        values[key] = values[key] | value if isinstance(values[key], dict) and key != "order" else value
    tracking, figure = (make_section(kind, values.pop(name)) for name, kind in SECTIONS.items())
    analysis = make_section(Analysis, values)
    labels = Labels(analysis.names or {}, analysis.order or (), analysis.colours or {})
    experiment = tracking.experiment or usual_experiment(tracking.uri)
    runs, notes = read_runs(tracking.uri, experiment, analysis.filter)
    out = Path(analysis.out).expanduser()
    look: dict[str, Any] = {"labels": labels, "width": figure.width, "score": analysis.score}
    heading: dict[str, Any] = {"experiment": experiment, "command": _COMMAND, "notes": notes}
    _show(write_report(runs, out, analysis.baseline, analysis.best_of, **look, **heading), out)


def main() -> None:
    kinds: list[type[Section]] = [*SECTIONS.values(), Analysis]
    with short_errors([kind.prefix + name for kind in kinds for name in defaults_of(kind)]):
        register(Analysis, SECTIONS)
        typed_labels = take_labels(sys.argv)
        if {"-h", "--help"} & rewrite_command_line()[1].keys():
            return print_help("analyze", [], *kinds)

        @hydra.main(str(CONF), "analyze")
        def task(config: DictConfig) -> None:
            with short_errors():  # Bad input is no failed job.
                analyze(config, typed_labels)

        task()


def _show(report: Any, out: Path) -> None:
    table = report.summary
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    print(report.overview, end="\n\n")
    print_table(table.header, table.rows, len(table.names), " in summary.csv")
    print(*report.findings.winners, "", sep="\n")
    files = {
        "Figure": "learning_curves.png",
        "Table": "results.tex",
        "Best settings": "best.yaml",
        "Report": "report.html",
    }
    print(*(f"{kind}: {out / name}" for kind, name in files.items()), sep="\n")
    print(f"In all, {len(report.files)} files in {out}", *report.notes, sep="\nNote: ")
