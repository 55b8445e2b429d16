"""The text of `--help`, made from the settings' classes and the comments in the options' files."""

import re
import textwrap
from dataclasses import fields
from pathlib import Path
from typing import Any

from skillexp.catalog import METHODS
from skillexp.cli.config import CONF, OPTION_GROUPS, SECTIONS, TopLevel, built_in_options
from skillexp.cli.job import as_typed
from skillexp.cli.summary import program
from skillexp.settings import OPTIONS

USAGE = """\
Discover skills, train agents with them, and log each run to MLflow.

  {train} domain=hanoi method=louvain agent.alpha=0.2
  {train} -m domain=hanoi,four_rooms method=graphwave,louvain
  {train} experiment=paper

Repeating a command skips the runs that are finished."""

FLAGS = {
    "-m, --multirun": "sweep over every combination of the values given as a,b,c or range(5)",
    "--config-dir FOLDER": "also read your own domain/, method/, agent/ and experiment/ files from there",
    "--config-name config": "with --config-dir, repeat the run whose config.yaml is in that folder",
    "--cfg job": "check and print the configuration, and stop",
    "hydra/launcher=joblib": "run jobs in parallel processes; hydra/launcher=slurm for a cluster",
    "hydra/sweeper=optuna": "tune settings given as 'agent.alpha=interval(0.05,1)' for the least regret",
    "--hydra-help": "Hydra's other flags",
}


def _line(head: str, text: str) -> str:
    return (
        textwrap.fill(text, 110, initial_indent=f"  {head:<33} ", subsequent_indent=" " * 36) or f"  {head}"
    )


def settings_help(*kinds: Any, indent: str = "") -> list[str]:
    lines = []
    for prefix, item in [(kind.prefix, item) for kind in kinds if kind for item in fields(kind)]:
        words, key = item.metadata["rule"].words, (prefix + item.name).replace("skills.name", "skills")
        choices = f" ({words.removeprefix('one of ')})" if words.startswith("one of ") else ""
        lines.append(_line(f"{indent}{key}={as_typed(item.default)}", item.metadata["help"] + choices))
    return lines


def train_help(folder: Path | None) -> str:
    parts = [[USAGE.format(train=program("train"))]]
    chosen = dict(re.findall(r"- (\w+)\S*: (\w+)", (CONF / "train.yaml").read_text()))
    for group in (*OPTION_GROUPS, "experiment"):
        files = {
            file.stem: file for place in (folder or CONF, CONF) for file in place.glob(f"{group}/*.yaml")
        }
        parts.append([f"{group}={chosen[group]}, or one of these:"])
        for option in dict.fromkeys([*built_in_options(group), *sorted(files)]):
            parts[-1] += _option_help(group, option, files.get(option))
        if group == "domain":
            parts[-1].append(_line("domain.start, domain.goal", "on any domain: a state's name, or a list"))
    heading = "Settings, with their defaults (training and evaluation: null is the domain's own):"
    parts.append([heading, *settings_help(TopLevel, *SECTIONS.values())])
    parts.append(["Flags:", *(_line(*item) for item in FLAGS.items())])
    return "\n\n".join(map("\n".join, parts))


def _option_help(group: str, option: str, file: Path | None) -> list[str]:
    """An option's file begins with a comment on it, and a comment on an argument follows that."""
    if file is None:
        kind = OPTIONS[group][option]
        return [_line(option, str(kind.__doc__).partition("\n")[0]), *settings_help(kind, indent="  ")]
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    about = re.search(r"^# (?!@package)(.*)", text, re.M)
    lines = [_line(option, about[1] if about else "")]
    if group == "method" and option in METHODS:
        return lines + settings_help(METHODS[option].settings, indent="  ")
    found = re.findall(r"^(?!defaults:)([a-z]\w*): ([^$\n]+?)(?: +# (.*))?$", text, re.M)
    return lines + [
        _line(f"  {group}.{key}={value}", about) for key, value, about in found if group != "experiment"
    ]
