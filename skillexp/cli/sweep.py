"""A sweep: check every job, leave out duplicates and finished runs, and launch the rest in a good order."""

import io
import tempfile
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from skillexp.cli.command import Command, recorders, run_name
from skillexp.cli.grid import Grid
from skillexp.cli.launchers import launcher_kind, sharing
from skillexp.cli.plan import Plan, make_plan
from skillexp.errors import InputError
from skillexp.progress import progress_bar


def distinct_runs(grid: Grid) -> dict[Plan, list[str]]:
    """Each distinct run with its overrides, grouped by domain and then by skills, so caches hold little."""
    by_domain: dict[str, list[Any]] = {}
    for overrides, job in grid.jobs():
        recorders()
        by_domain.setdefault("" if grid.asks_hydra else repr(job["domain"]), []).append((overrides, job))
    jobs = [pair for group in by_domain.values() for pair in group]
    by_stages: dict[str, dict[object, Any]] = {}
    with progress_bar("checking", len(jobs), "jobs") as bar:
        for number, (overrides, job) in enumerate(jobs):
            plan = make_plan(job)
            stages, run = ("", number) if grid.asks_hydra else (plan.stages, (plan.place, plan.identity))
            by_stages.setdefault(stages, {}).setdefault(run, (plan, overrides))
            bar.update()
    return dict(pair for group in by_stages.values() for pair in group.values())


def sweep(grid: Grid, launcher: Any, hydra: Any) -> None:
    """`hydra` is Hydra's own configuration. Failed jobs are reported together, once all have ended."""
    command, runs = Command.instance(), distinct_runs(grid)
    finished = command.finished(list(runs), hydra.launcher)
    # A job that asks for its number must keep it. So all of those start, and the finished skip themselves.
    command.checked = not grid.asks_hydra or len(finished) == len(runs)
    plans = [plan for plan in runs if plan not in finished or not command.checked]
    command.total, at_once = len(plans), hydra.sweeper.max_batch_size or sharing(hydra.launcher)[0]
    logs = Path(hydra.sweep.dir).resolve() if plans and "submitit_folder" in hydra.launcher else None
    if logs:  # A cluster's nodes can see this folder.
        logs.mkdir(parents=True, exist_ok=True)
    failed: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory(prefix="skillexp-", dir=logs, ignore_cleanup_errors=True) as stages:
        command.stage_folder = Path(stages)
        for first in range(0, len(plans), at_once):
            batch = plans[first : first + at_once]
            results = _launch(launcher, [runs[plan] for plan in batch], first, hydra)
            for plan, result in zip(batch, results, strict=True):
                try:
                    with redirect_stderr(io.StringIO()):  # Hydra would print overrides, passwords too.
                        float(result.return_value)
                except Exception as error:
                    failed.setdefault(str(error), []).append(run_name(plan, command.naming_keys))
    if failed:
        more = {
            error: f" and {len(names) - 1} more" if len(names) > 1 else "" for error, names in failed.items()
        }
        raise InputError("\n".join(f"{failed[error][0]}{more[error]} failed. {error}" for error in failed))


def _launch(launcher: Any, jobs: list[list[str]], first: int, hydra: Any) -> Any:
    try:
        return launcher.launch(jobs, first)
    except BaseException as error:  # A job was cancelled or ran out of memory, or there is no cluster.
        if launcher_kind(hydra.launcher) == "joblib":  # It kills its processes outright.
            recorders().abandon_all(Command.instance().launch)
        if not isinstance(error, Exception):
            raise
        reason = str(error).strip().partition("\n")[0]
        logs = (
            f" The jobs' logs are in {hydra.sweep.dir}/.submitit/."
            if "submitit_folder" in hydra.launcher
            else ""
        )
        raise InputError(
            f"The launcher failed: {reason}\nRepeat the command to run what is missing.{logs}"
        ) from error
