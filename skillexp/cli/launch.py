"""What both commands share: the command line, checked settings, `--help`, and short errors.

Nothing here imports NumPy or MLflow, so that help and errors come at once.
"""

import json
import os
import signal
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NoReturn

import hydra
import yaml
from hydra._internal.utils import get_args_parser
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException

from skillexp.cli.compose import (
    CONF,
    Composer,
    Config,
    apply,
    assign,
    flatten,
    parse,
    resolved,
    unknown_setting,
)
from skillexp.errors import InputError
from skillexp.settings import Rule, Section, setting
from skillexp.tracking.store import EXPERIMENT, without_credentials

TEXT = Rule("some text", lambda value: isinstance(value, str) and value.strip() != "")
Sections = Sequence[type[Section]]


@dataclass(frozen=True)
class Tracking(Section):
    prefix = "tracking."
    uri: str | None = setting(
        None, TEXT.or_none(), "the store (default: MLFLOW_TRACKING_URI, or ./mlflow.db)"
    )
    experiment: str = setting(EXPERIMENT, TEXT, "the MLflow experiment")


def settings_of(sections: Sections) -> dict[str, Any]:
    """The dataclass field of each setting, by its dotted key."""
    return {section.prefix + item.name: item for section in sections for item in fields(section)}  # type: ignore[arg-type]


def typed(value: Any, default: Any, is_text: bool = False) -> Any:
    """The value in the type of its default, so that 1 and 1.0 are one setting and 2024 can be a name."""
    if isinstance(default, float) and isinstance(value, list):
        return [typed(item, default) for item in value]
    if isinstance(default, float) and type(value) is int:
        return float(value)
    return str(value) if is_text and type(value) in (int, float) else value


def checked_settings(config: Config, sections: Sections) -> Config:
    """Every setting by its dotted key. Raises for an unknown or missing key, or a wrong value."""
    known, given = settings_of(sections), dict(flatten(config))
    for key, value in given.items():
        if key not in known:
            raise unknown_setting(key, known)
        item = known[key]
        given[key] = typed(value, item.default, item.type in (str, str | None))
        item.metadata["rule"].check(key, given[key])
    for key in known.keys() - given.keys():
        raise InputError(f"{key} is missing. A setting can be changed, but not deleted.")
    return given


def make_section(section: type[Section], settings: Config) -> Any:
    """The section with those of its settings that are given, and its defaults for the rest."""
    given = settings_of([section]).items()
    return section(**{item.name: settings[key] for key, item in given if key in settings})


def as_typed(value: Any) -> str:
    """A value as it is written on the command line."""
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(as_typed, value)) + "]"
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)


class CommandLine:
    """The parsed command line of the command whose primary file is conf/NAME.yaml."""

    def __init__(self, name: str, sections: Sections) -> None:
        self.sections = sections
        defaults: Config = {}
        for key, item in settings_of(sections).items():
            assign(defaults, key, item.default)
        ConfigStore.instance().store(name="settings", node=defaults)
        self.flags = flags = get_args_parser().parse_intermixed_args()
        if not flags.help and (flags.cfg or flags.info or flags.hydra_help or flags.shell_completion):
            hydra.main(str(CONF), name, version_base="1.3")(lambda config: None)()
            sys.exit()
        if flags.experimental_rerun:
            raise InputError("To repeat a run, use --config-dir FOLDER --config-name config force=true.")
        self.overrides: list[str] = flags.overrides
        self.folders = [Path(folder).resolve() for folder in (flags.config_dir, flags.config_path) if folder]
        self.composer = Composer(flags.config_name or name, self.folders, self.overrides)

    def settings_help(self) -> str:
        lines = []
        for key, item in settings_of(self.sections).items():
            words = item.metadata["rule"].words
            choices = f" ({words.removeprefix('one of ')})" if words.startswith("one of ") else ""
            lines.append(help_line(f"{key}={as_typed(item.default)}", item.metadata["help"] + choices))
        return "\n".join(lines)


def help_line(head: str, text: str) -> str:
    return (
        textwrap.fill(text, 110, initial_indent=f"  {head:<33} ", subsequent_indent=" " * 36) or f"  {head}"
    )


def read_settings(name: str, about: str, sections: Sections) -> list[Any]:
    """Each section, filled from conf/NAME.yaml and the command line, for a command that does not sweep."""
    line = CommandLine(name, sections)
    if line.flags.help:
        print(f"{about}\n\nSettings, with their defaults:\n{line.settings_help()}")
        sys.exit()
    config = line.composer.compose([])
    del config["hydra"]
    for override in map(parse, line.overrides):
        if override.is_sweep_override():
            raise InputError(
                f"{override.key_or_group} takes one value. Quote one that has commas: \"key='a,b'\"."
            )
        apply(config, override)
    settings = checked_settings(resolved(config), sections)
    return [make_section(section, settings) for section in sections]


class Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP, which are treated like Ctrl-C."""


def _terminate(number: int, frame: object) -> NoReturn:
    raise Terminated(number)


def stop_on_signals() -> None:
    signal.signal(signal.SIGTERM, _terminate)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Respect nohup.
        signal.signal(signal.SIGHUP, _terminate)


@contextmanager
def short_errors() -> Iterator[None]:
    """Turn bad input into a message and exit status 1. HYDRA_FULL_ERROR=1 keeps the traceback."""
    try:
        yield
    except (InputError, HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        message = (str(error) or str(error.__cause__)).partition("Config search path:")[0].strip()
        sys.exit(f"Error: {without_credentials(message)}")
    except KeyboardInterrupt as stop:
        print("Stopped.", file=sys.stderr)
        sys.exit(128 + (stop.args[0] if isinstance(stop, Terminated) else signal.SIGINT))
