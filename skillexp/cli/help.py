"""The text of `--help`: conf/hydra/help/, filled in from the settings' classes and the options' files."""

import re
import shlex
import sys
import textwrap
from dataclasses import fields
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from skillexp.catalog import METHODS
from skillexp.cli.config import CONF, OPTION_GROUPS, composed
from skillexp.cli.job import as_typed
from skillexp.settings import OPTIONS


def print_help(name: str, folders: list[Path], *sections: Any, config: str = "") -> None:
    """Hydra's own `--help` would first spend a second on listing every config group.

    `config` is the primary configuration, if that does not have the command's name.
    """
    resolvers = {
        "program": program,
        "options_help": _options,
        "settings_help": lambda: "\n".join(_settings(*sections)),
    }
    for key, resolver in resolvers.items():
        OmegaConf.register_resolver(key, resolver, replace=True)  # type: ignore[arg-type]
    with composed(config or name, folders, [f"hydra/help={name}"]) as whole:
        print(whole.hydra.help.template)


def program(name: str, folder: str = "") -> str:
    """How this user calls a command such as `train`: as a script in `folder`, or installed."""
    script = Path(folder, f"{name}.py")
    return f"python {shlex.quote(str(script))}" if sys.argv[0].endswith(".py") else f"skillexp-{name}"


def _line(head: str, text: str) -> str:
    line = textwrap.fill(text, 110, initial_indent=f"  {head:<33} ", subsequent_indent=" " * 36)
    return line or f"  {head}"


def _settings(*kinds: Any, indent: str = "") -> list[str]:
    lines = []
    for prefix, item in [(kind.prefix, item) for kind in kinds if kind for item in fields(kind)]:
        words, key = item.metadata["rule"].words, (prefix + item.name).replace("skills.name", "skills")
        choices = f" ({words.removeprefix('one of ')})" if words.startswith("one of ") else ""
        lines.append(_line(f"{indent}{key}={as_typed(item.default)}", item.metadata["help"] + choices))
    return lines


def _options(_root_: Any) -> str:
    """An option's file begins with a comment on it, and a comment on an argument follows that."""
    runtime, lines = _root_.hydra.runtime, []
    folders = [Path(source.path) for source in runtime.config_sources if source.schema == "file"]
    for group in (*OPTION_GROUPS, "experiment"):
        lines += ["", f"{group}={as_typed(runtime.choices.get(group))}, or one of these:"]
        for name, kind in OPTIONS.get(group, {}).items():
            lines += [_line(name, str(kind.__doc__).partition("\n")[0]), *_settings(kind, indent="  ")]
        for file in (file for folder in folders for file in sorted(folder.glob(f"{group}/*.yaml"))):
            text = file.read_text(encoding="utf-8-sig", errors="replace")
            lines.append(_line(file.stem, "".join(re.findall(r"^# (?!@package)(.*)", text, re.M)[:1])))
            if file.parent == CONF / "method":
                lines += _settings(METHODS[file.stem].settings, indent="  ")
            elif group != "experiment":
                found = re.findall(r"^(?!defaults:)([a-z]\w*): ([^$\n]+?)(?: +# (.*))?$", text, re.M)
                lines += [_line(f"  {group}.{key}={value}", about) for key, value, about in found]
    return "\n".join(lines[1:])
