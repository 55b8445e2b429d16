"""What the training command prints at its end, all of which the stores have confirmed."""

import re
import shlex
import sys
from collections import Counter
from pathlib import Path

from skillexp.tracking.recorder import Ending
from skillexp.tracking.store import EXPERIMENT, Place, database_path, without_credentials

MOST_ROWS = 24
COLUMNS = ("mean_return", "final_return", "optimal_return", "regret")


def program(name: str, folder: str = "") -> str:
    """How this user calls the command `train` or `analyze`: as a script in `folder`, or installed."""
    script = Path(folder, f"{name}.py")
    return f"python {shlex.quote(str(script))}" if sys.argv[0].endswith(".py") else f"skillexp-{name}"


def command_text(name: str, arguments: list[str]) -> str:
    """The command as it is stored: no credentials, and no variables that a launcher was told to set."""
    secret = r"(?is)^(\+*hydra\.[^=]*=)(?=.*(?:password|token|secret)).*|(hydra\.job\.env_set[^=]*=).*"
    safe = [re.sub(secret, r"\1\2***", without_credentials(argument)) for argument in arguments]
    return f"{program(name)} {shlex.join(safe)}".strip()


def print_summary(endings: list[Ending], place: Place) -> None:
    done = [ending for ending in endings if ending.status in ("finished", "skipped")]
    counts, (uri, experiment) = Counter(ending.status for ending in endings), place.public
    if done:
        width = max(len(ending.name) for ending in done[:MOST_ROWS])
        print("run".ljust(width), *COLUMNS, sep="  ")
        for name, status, metrics in done[:MOST_ROWS]:
            cells = [(f"{metrics[key]:.3f}" if key in metrics else "").rjust(len(key)) for key in COLUMNS]
            print(name.ljust(width), *cells, *["(finished before)"] * (status == "skipped"), sep="  ")
        print(f"… and {len(done) - MOST_ROWS:,} more\n" if len(done) > MOST_ROWS else "")
    tally = ", ".join(f"{counts[status]} {status}" for status in ("finished", "skipped", "failed"))
    print(f"{tally}, in {database_path(place.uri) or uri}.")
    if counts["skipped"]:
        print("Add force=true to run again what was skipped.")
    for name, _, metrics in [ending for ending in done if ending.metrics.get("unconverged_skills")][
        :MOST_ROWS
    ]:
        count = metrics["unconverged_skills"]
        print(f"Warning: {count:,.0f} skills did not converge in {name}. Raise skills.budget.")
    if done:
        keys = [f"tracking.uri={uri}"] if place.uri else []
        if experiment != EXPERIMENT:
            keys.append(
                f"tracking.experiment={experiment if experiment.isidentifier() else repr(experiment)}"
            )
        analyze = program("analyze", str(Path(sys.argv[0]).parent))
        in_clone = Path("Makefile").exists() and Path("train.py").exists()
        viewer = f"skillexp-ui {shlex.quote(uri)}" if place.uri else "make ui" if in_clone else "skillexp-ui"
        print(f"Figures and tables: {analyze} {shlex.join(keys)}".strip())
        print(f"The runs in a browser: {uri if uri.startswith('http') else viewer}", flush=True)
