"""report.html: one page that needs no other file."""

from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from skillexp.analysis.runs.configurations import Configuration


def render_page(**values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"data_uri": _data_uri, "commands": _commands}
    return environment.get_template("report.html.jinja").render(values)


def _data_uri(png: bytes) -> str:
    return "data:image/png;base64," + b64encode(png).decode()


def _commands(configurations: Iterable[Configuration]) -> list[str]:
    """The distinct commands that made these configurations' runs."""
    return list(dict.fromkeys(run.command for configuration in configurations for run in configuration.runs))
