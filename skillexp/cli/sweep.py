"""A sweep: check every job, leave out duplicates and finished runs, and launch the rest in a good order."""

import io
import os
from collections import defaultdict
from contextlib import redirect_stderr
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

from hydra.core.plugins import Plugins
from hydra.types import HydraContext, TaskFunction

from skillexp.cli.command import Command, recorders
from skillexp.cli.grid import Grid
from skillexp.cli.heading import run_name
from skillexp.cli.job import room_for_methods
from skillexp.cli.launchers import launcher_kind, sharing
from skillexp.cli.plan import Plan, make_plan
from skillexp.cli.summary import first_of
from skillexp.errors import InputError
from skillexp.progress import with_progress
from skillexp.tracking.store import describe


def distinct_runs(grid: Grid, runs_here: bool) -> dict[Plan, list[str]]:
    """Each distinct run with its overrides, grouped by domain and then by skills, so caches hold little.

    Unless the jobs are to run on this machine, its memory says nothing of what their methods may take.
    """
    jobs, by_stages = list(grid.jobs()), defaultdict[str, Any](dict)
    on_domain = defaultdict(list)
    for overrides, job in jobs:
        on_domain[repr(job["domain"])].append((overrides, job))
    if not grid.asks_hydra:
        jobs = [pair for pairs in on_domain.values() for pair in pairs]
    for number, (overrides, job) in enumerate(with_progress("checking", jobs, "jobs")):
        sharers = [each for _, each in on_domain.pop(repr(job["domain"]), [])]
        with room_for_methods(sharers if runs_here else []):
            plan = make_plan(job)
        stages, run = ("", number) if grid.asks_hydra else (plan.stages, (plan.place, plan.identity))
        by_stages[stages].setdefault(run, (plan, overrides))
    return dict(pair for group in by_stages.values() for pair in group.values())


def sweep(context: HydraContext, task: TaskFunction, config: Any) -> None:
    command, hydra, grid = Command.instance(), config.hydra, Grid(context.config_loader, config)
    runs = distinct_runs(grid, launcher_kind(hydra.launcher) != "slurm")
    finished = command.finished(list(runs), hydra.launcher)
    if len(finished) == len(runs):
        return
    # A job that asks for its number must keep it. So all of those start, and the finished skip themselves.
    plans = [plan for plan in runs if grid.asks_hydra or plan not in finished]
    command.checked, command.total = not grid.asks_hydra, len(plans)
    # Composing a job again takes longer than a small run, and serves only Hydra's records of it.
    on_record = hydra.callbacks or hydra.sweep.dir != "." or grid.asks_hydra
    if launcher_kind(hydra.launcher) == "basic" and not on_record:
        context = replace(context, config_loader=grid)  # type: ignore[arg-type]
    launcher = Plugins.instance().instantiate_launcher(context, task, config)
    at_once, failed = hydra.sweeper.max_batch_size or sharing(hydra.launcher)[0], defaultdict(list)
    if logs := "submitit_folder" in hydra.launcher and os.path.abspath(hydra.sweep.dir):
        os.makedirs(logs, exist_ok=True)  # A cluster's nodes can see this folder.
    with TemporaryDirectory(prefix="skillexp-", dir=logs or None, ignore_cleanup_errors=True) as stages:
        command.stage_folder = stages
        for first in range(0, len(plans), at_once):
            batch = plans[first : first + at_once]
            try:
                results = launcher.launch([runs[plan] for plan in batch], first)
            except Exception as error:  # A job was killed or ran out of memory, or there is no cluster.
                where = f" The jobs' logs are in {logs}/.submitit/." if logs else ""
                cure = f"Repeat the command to run what is missing.{where}"
                raise InputError(f"The launcher failed: {describe(error)}\n{cure}") from error
            finally:
                if (
                    launcher_kind(hydra.launcher) == "joblib"
                ):  # When stopped, it kills its processes outright.
                    recorders().abandon_all(command.launch)
            for plan, result in zip(batch, results, strict=True):
                try:
                    with redirect_stderr(io.StringIO()):  # Hydra would print overrides, passwords too.
                        float(result.return_value)
                except Exception as error:
                    failed[str(error)].append(run_name(plan, command.differing))
    if failed:
        raise InputError("\n".join(f"{first_of(names)} failed. {error}" for error, names in failed.items()))
