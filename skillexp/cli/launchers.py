"""Running jobs in other processes, through Hydra's joblib and submitit launchers."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from skillexp.cli.code import make_importable
from skillexp.cli.compose import Composer
from skillexp.cli.execute import Context, Outcome, execute
from skillexp.cli.job import Job
from skillexp.cli.launch import Terminated, stop_on_signals
from skillexp.cli.plan import Plan, make_plan
from skillexp.errors import InputError
from skillexp.tracking.recorder import Recorder
from skillexp.tracking.store import database_path


@dataclass(frozen=True)
class Worker:
    """Hydra's task function. It is pickled and called in the launcher's processes."""

    jobs: dict[int, tuple[Job, str]]  # by Hydra's job number, with the run's name
    context: Context
    folders: Sequence[Path]
    threads: int | None

    def __call__(self, config: DictConfig) -> Outcome:
        stop_on_signals()
        make_importable(self.folders)
        job, name = self.jobs[HydraConfig.get().job.num]
        # The code and the files may have changed while the job waited, so its identity is found here.
        plan = replace(make_plan(job), name=name)
        recorder = Recorder(*plan.place)
        threads = job.settings["threads"] or self.threads
        try:
            return execute(plan, threads, self.context, lambda place, method, *rest: method(recorder, *rest))
        except Terminated:  # Without an answer, submitit may wait for a cancelled job for ever.
            return Outcome(name, "failed", {}, "Its job was cancelled.")


class Launcher:
    def __init__(self, composer: Composer, overrides: list[str], folders: Sequence[Path]) -> None:
        self._composer, self._overrides, self._folders = composer, overrides, folders
        self._settings = composer.compose_in_full(overrides).hydra.launcher
        self.kind = self._settings._target_.rpartition(".")[2].removesuffix("Launcher").lower()

    def check(self, jobs: Sequence[Job]) -> None:
        if self.kind == "slurm" and any(database_path(job.place[0]) for job in jobs):
            raise InputError(
                "SLURM jobs need an MLflow server, since SQLite is not safe on a shared file system. "
                "Start one with `mlflow server`, and set tracking.uri=http://HOST:PORT."
            )

    def run(self, pairs: Sequence[tuple[Job, Plan]], context: Context, scratch: Path) -> Iterator[Outcome]:
        from skillexp.experiment.threads import usable_cores

        # Only submitit writes anything that is worth keeping: the jobs' logs.
        quiet = ["hydra.output_subdir=null", "hydra/job_logging=none", "hydra/hydra_logging=none"]
        if self.kind == "joblib":
            quiet.append(f"hydra.sweep.dir='{scratch.as_posix()}'")
        config = self._composer.compose_in_full(quiet + self._overrides)
        context = replace(context, cache=Path(config.hydra.sweep.dir).resolve() / f"stages_{os.getpid()}")
        at_once, threads = self.sharing(len(pairs), usable_cores())
        hydra = HydraContext(self._composer.loader, Callbacks(config))
        preset = list(config.hydra.overrides.task)
        try:
            for first in range(0, len(pairs), at_once):
                batch = pairs[first : first + at_once]
                jobs = {number: (job, plan.name) for number, (job, plan) in enumerate(batch, first)}
                worker = Worker(jobs, context, self._folders, threads)
                launcher = Plugins.instance().instantiate_launcher(hydra, worker, config)
                results = launcher.launch([preset] * len(batch), first)
                yield from map(_outcome, (plan for _, plan in batch), results)
        except Exception as error:  # A job was cancelled or ran out of memory, or there is no cluster.
            logs = (
                ""
                if self.kind == "joblib"
                else f" The jobs' logs are in {config.hydra.sweep.dir}/.submitit/."
            )
            reason = str(error).strip().partition("\n")[0]
            raise InputError(
                f"The launcher failed: {reason}\nRepeat the command to run what is missing.{logs}"
            ) from error
        finally:
            shutil.rmtree(context.cache, ignore_errors=True)

    def sharing(self, jobs: int, cores: int) -> tuple[int, int | None]:
        """How many jobs are handed over at a time, and the threads of each, so that no core has two."""
        if self.kind == "joblib":
            from joblib import effective_n_jobs

            return jobs, max(1, cores // effective_n_jobs(self._settings.n_jobs))
        threads = self._settings.get("cpus_per_task")
        if self.kind == "local":  # It starts every job at once.
            return max(1, cores // (threads or 1)), threads or 1
        return min(jobs, 1000), threads  # SLURM's default limit on an array


def _outcome(plan: Plan, result: Any) -> Outcome:
    try:
        return result.return_value
    except Exception as error:
        return Outcome(plan.name, "failed", {}, str(error))
