"""What the training command prints: its help, and the results of a sweep."""

import re
import shlex
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from skillexp.cli.compose import CONF
from skillexp.cli.execute import Outcome
from skillexp.cli.launch import CommandLine, Tracking, help_line
from skillexp.tracking.store import database_path, store_uri, without_credentials

MOST_ROWS = 24
COLUMNS = ("mean_return", "final_return", "optimal_return", "regret")

USAGE = """\
Discover skills, train agents with them, and log each run to MLflow.

  {train} domain=hanoi method=louvain agent.alpha=0.2
  {train} -m domain=hanoi,four_rooms method=graphwave,louvain
  {train} experiment=paper

Repeating a command skips the runs that are finished."""

FLAGS = {
    "-m, --multirun": "sweep over every combination of the values given as a,b,c or range(5)",
    "--config-dir FOLDER": "also read your own domain/, method/ and experiment/ files from there",
    "--config-name config": "with --config-dir, repeat the run whose config.yaml is in that folder",
    "--cfg job": "print the configuration and stop",
    "hydra/launcher=joblib": "run jobs in parallel processes; hydra/launcher=slurm for a cluster",
    "--hydra-help": "Hydra's other flags",
}


def program(name: str, folder: str = "") -> str:
    """How this user calls the command `train` or `analyze`: as a script in `folder`, or installed."""
    script = Path(folder, f"{name}.py")
    return f"python {shlex.quote(str(script))}" if sys.argv[0].endswith(".py") else f"skillexp-{name}"


def command_text(arguments: Sequence[str]) -> str:
    """The command as it is stored: no credentials, and no variables that a launcher was told to set."""
    secret = re.compile(
        r"^(\+*hydra\.[^=]*=)(?=.*(?:password|token|secret)).*|(hydra\.job\.env_set[^=]*=).*", re.I | re.S
    )
    safe = [secret.sub(r"\1\2***", without_credentials(argument)) for argument in arguments]
    return f"{program('train')} {shlex.join(safe)}".strip()


def help_text(line: CommandLine) -> str:
    parts = [USAGE.format(train=program("train"))]
    chosen = line.composer.compose([])["hydra"]["choices"]
    for group in ("domain", "method", "experiment"):
        lines = [f"{group}={chosen.get(group) or 'null'}, or one of these:"]
        for option in line.composer.options(group):
            files = [folder / group / f"{option}.yaml" for folder in (CONF, *line.folders)]
            lines += _option_help(group, option, next((file for file in files if file.exists()), None))
        parts.append("\n".join(lines))
    parts.append("Settings, with their defaults (training and evaluation: null is the domain's own):")
    parts[-1] += "\n" + line.settings_help().replace("skills.name=planned", "skills=planned     ")
    parts.append("\n".join(["Flags:", *(help_line(*item) for item in FLAGS.items())]))
    return "\n\n".join(parts)


def _option_help(group: str, option: str, file: Path | None) -> list[str]:
    """An option's file begins with a comment on it, and a comment on an argument follows that."""
    text = file.read_text(encoding="utf-8-sig", errors="replace") if file else ""
    about = re.search(r"^# (?!@package)(.*)", text, re.M)
    lines = [help_line(option, about[1] if about else "")]
    if group != "experiment":
        for key, value, comment in re.findall(r"^([a-z]\w*): ([^$\n]+?)(?: +# (.*))?$", text, re.M):
            lines.append(help_line(f"  {group}.{key}={value}", comment))
    return lines


def results_table(outcomes: Sequence[Outcome]) -> str:
    done = [outcome for outcome in outcomes if outcome.metrics]
    if not done:
        return ""
    shown = done[:MOST_ROWS]
    width = max(len(outcome.name) for outcome in shown)
    lines = ["  ".join(["run".ljust(width), *COLUMNS])]
    for outcome in shown:
        cells = [f"{outcome.metrics[column]:{len(column)}.3f}" for column in COLUMNS]
        note = ["(finished before)"] if outcome.status == "skipped" else []
        lines.append("  ".join([outcome.name.ljust(width), *cells, *note]))
    if len(done) > len(shown):
        lines.append(f"… and {len(done) - len(shown):,} more")
    return "\n".join(lines) + "\n\n"


def summary(outcomes: Sequence[Outcome], place: tuple[str | None, str]) -> str:
    counts = Counter(outcome.status for outcome in outcomes)
    uri, experiment = place
    where = database_path(uri) or without_credentials(store_uri(uri))
    lines = [
        f"{counts['finished']} finished, {counts['skipped']} skipped, {counts['failed']} failed, in {where}."
    ]
    if counts["skipped"]:
        lines.append("Add force=true to run again what was skipped.")
    unconverged = [outcome for outcome in outcomes if outcome.metrics.get("unconverged_skills")]
    for outcome in unconverged[:MOST_ROWS]:
        count = outcome.metrics["unconverged_skills"]
        lines.append(f"Warning: {count:,.0f} skills did not converge in {outcome.name}. Raise skills.budget.")
    if counts["finished"] or counts["skipped"]:
        keys = [f"tracking.uri={without_credentials(uri)}"] if uri else []
        if experiment != Tracking.experiment:
            keys.append(
                f"tracking.experiment={experiment if experiment.isidentifier() else repr(experiment)}"
            )
        analyze = program("analyze", str(Path(sys.argv[0]).parent))
        lines.append(f"Figures and tables: {analyze} {shlex.join(keys)}".strip())
        lines.append(f"The runs in a browser: {_viewer(uri)}")
    return results_table(outcomes) + "\n".join(lines)


def _viewer(uri: str | None) -> str:
    if store_uri(uri).startswith("http"):
        return without_credentials(store_uri(uri))
    if uri is None and Path("Makefile").exists() and Path("train.py").exists():
        return "make ui"
    return f"skillexp-ui {shlex.quote(without_credentials(uri)) if uri else ''}".strip()
