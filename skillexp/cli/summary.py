"""What the training command prints at its end, all of which the stores have confirmed."""

import re
import shlex
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from skillexp.cli.help import program
from skillexp.tracking.recorder import Ending
from skillexp.tracking.store import EXPERIMENT, Place, database_path, without_credentials
from skillexp.tracking.view import runs_link

MOST_ROWS = 30
COLUMNS = ("mean_return", "final_return", "optimal_return", "regret")


def command_text(name: str, arguments: list[str]) -> str:
    """The command as it is stored: no credentials, and no variables that a launcher was told to set."""
    secret = r"(?is)^(\+*hydra\.[^=]*=)(?=.*(?:password|token|secret)).*|(hydra\.job\.env_set[^=]*=).*"
    safe = [re.sub(secret, r"\1\2***", without_credentials(argument)) for argument in arguments]
    return f"{program(name)} {shlex.join(safe)}".strip()


def first_of(names: list[str]) -> str:
    return names[0] + (f" and {len(names) - 1} more" if len(names) > 1 else "")


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], names: int, rest: str = "") -> None:
    """The first `names` columns are set to the left. `rest` says where the rows that do not fit are."""
    shown = [header, *rows[:MOST_ROWS]]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    for row in shown:
        cells = [(str.ljust if n < names else str.rjust)(cell, widths[n]) for n, cell in enumerate(row)]
        print("  ".join(cells).rstrip())
    print(f"and {len(rows) - MOST_ROWS:,} more{rest}\n" if len(rows) > MOST_ROWS else "")


def _is_approximate(ending: Ending) -> bool:
    return any(key.endswith("/exact") and share < 1 for key, share in ending.metrics.items())


def print_summary(endings: list[Ending], place: Place) -> None:
    done = [ending for ending in endings if ending.status in ("finished", "skipped")]
    counts, (uri, experiment) = Counter(ending.status for ending in endings), place.public
    rows, scored = [], ["regret" in ending.metrics for ending in done]
    # Without an optimum, success takes the place of regret.
    columns = [*COLUMNS[: 4 if any(scored) else 2], *([] if all(scored) else ["mean_success"])]
    for name, status, metrics, run_id, _ in done:
        scores = [f"{metrics[key]:.3f}" if key in metrics else "" for key in columns]
        rows.append([name, run_id[:8], *scores, "(finished before)" if status == "skipped" else ""])
    if rows:
        print_table(["run", "id", *columns, ""], rows, names=2)
    tally = ", ".join(f"{counts[status]} {status}" for status in ("finished", "skipped", "failed"))
    print(f"{tally}, in {database_path(place.uri) or uri}.")
    if counts["skipped"]:
        print("Add force=true to run again what was skipped.")
    if unconverged := [ending.name for ending in done if ending.metrics.get("unconverged_skills")]:
        print(f"Warning: some skills did not converge in {first_of(unconverged)}. Raise skills.budget.")
    if rough := [ending.name for ending in done if _is_approximate(ending)]:
        print(f"The skills of {first_of(rough)} were too large to plan exactly. skills.exact=true insists.")
    if done:
        keys = [f"tracking.uri={uri}"] if place.uri else []
        if experiment != EXPERIMENT:
            keys.append(
                f"tracking.experiment={experiment if experiment.isidentifier() else repr(experiment)}"
            )
        analyze, replay = (program(name, str(Path(sys.argv[0]).parent)) for name in ("analyze", "replay"))
        in_clone = Path("Makefile").exists() and Path("train.py").exists()
        viewer = f"skillexp-ui {shlex.quote(uri)}" if place.uri else "make ui" if in_clone else "skillexp-ui"
        print(f"Figures and tables: {analyze} {shlex.join(keys)}".strip())
        trial = [f"run={done[-1].id[:8]}", "trial=worst", *keys[: bool(place.uri)]]
        print(f"One trial in full: {replay} {shlex.join(trial)}")
        viewer = runs_link(uri, done[0].experiment_id) if uri.startswith("http") else viewer
        print(f"The runs in a browser: {viewer}", flush=True)
