"""report.html: one page that needs no other file, and no network."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from skillexp.analysis.report.cells import TEXT, TextTable
from skillexp.analysis.report.glossary import Glossary
from skillexp.analysis.report.interactive import plots
from skillexp.analysis.report.selection import take_in_turns
from skillexp.analysis.report.vega import library
from skillexp.analysis.runs.configurations import Configuration
from skillexp.analysis.runs.labels import brief
from skillexp.analysis.runs.settings import frozen, grouped, spell, varying
from skillexp.analysis.statistics.frames import Frames
from skillexp.tracking.read import StoredRun

MOST_HIERARCHIES = 24
# The settings that leave the first trial's hierarchy as it is.
_AFTER_DISCOVERY = ("skills", "agent", "task", "format", "training", "evaluation", "tuned")


def render_page(frames: Frames, **values: Any) -> str:
    """`values` are what else the template names: the heading, findings, notes, tables and pictures."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"data_uri": _data_uri, "commands": _commands, "plots": plots}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    configurations = frames.configurations
    in_order = sorted(configurations, key=lambda c: c.place)
    return environment.get_template("report.html.jinja").render(
        values,
        configurations=configurations,
        methods={c.family: (c.labels.rename(c.family), c.colour) for c in in_order},
        families={name: c.family for c in in_order for name in (frames.entrant[c.variant], c.variant)},
        glossary=Glossary({c.format for c in configurations}),
        hierarchies=_hierarchies(configurations),
        runs=_runs(configurations),
        vega=library(),
    )


def _data_uri(png: bytes) -> str:
    return "data:image/png;base64," + b64encode(png).decode()


def _commands(configurations: Iterable[Configuration]) -> list[str]:
    """The distinct commands that made these configurations' runs."""
    return list(dict.fromkeys(run.command for configuration in configurations for run in configuration.runs))


def _runs(configurations: Sequence[Configuration]) -> TextTable:
    everyone = [c.settings for c in configurations]
    values, varied = {key: value for own in everyone for key, value in own.items()}, varying(everyone)
    shared = " ".join(spell(key, values[key]) for key in sorted(values) if key not in varied)
    rows = [(c, run) for c in configurations for run in c.runs]
    names = {"Domain": [brief(c.problem) for c, _ in rows], "Method": [c.variant for c, _ in rows]}
    rest = {
        "Seed": [str(run.seed) for _, run in rows],
        "Trials": [str(run.trials) for _, run in rows],
        "Run": [run.id for _, run in rows],
        "Command": [run.command for _, run in rows],
    }
    caption = f"Settings with one value wherever they apply: {shared}"
    return TextTable(
        "runs", "Runs", caption, names, rest, dict.fromkeys(("Run", "Command"), [TEXT] * len(rows))
    )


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
