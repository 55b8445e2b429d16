"""What Hydra's joblib and submitit launchers need: a share of the cores, and the right answers to signals."""

import signal
from typing import Any

lazy from joblib import effective_n_jobs

from skillexp.cli.errors import stop_on_signals, terminate
from skillexp.errors import InputError
from skillexp.tracking.store import Place, database_path
lazy from skillexp.experiment.threads import usable_cores

GRACE = 10  # seconds after SIGTERM in which SLURM may still ask for a requeue; it kills after 30


class Requeued(SystemExit):
    """submitit has put the job back into the queue, and this process must end."""


def launcher_kind(launcher: Any) -> str:
    """basic, joblib, local or slurm, from `hydra.launcher`. submitit has the last two."""
    return launcher["_target_"].rpartition(".")[2].removesuffix("Launcher").lower()


def check_store(launcher: Any, place: Place) -> None:
    if launcher_kind(launcher) == "slurm" and database_path(place.uri):
        cure = "Start one with `mlflow server`, and set tracking.uri=http://HOST:PORT."
        raise InputError(f"SLURM jobs need an MLflow server: SQLite is not safe on a shared disk. {cure}")


def sharing(launcher: Any) -> tuple[int, int | None]:
    """How many jobs are handed over at a time, and the threads of each, so that no core has two."""
    at_once, threads = 1000, launcher.get("cpus_per_task")  # SLURM's default limit on an array
    if launcher_kind(launcher) == "joblib":
        return at_once, max(1, usable_cores() // effective_n_jobs(launcher.n_jobs))
    if launcher_kind(launcher) == "local":  # It starts every job that it is given.
        return max(1, usable_cores() // (threads or 1)), threads or 1
    return at_once, threads


def handle_signals(launcher: Any) -> None:
    """In a launcher's process. submitit ignores SIGTERM, since a preempted job gets it before SIGUSR2."""
    if "submitit_folder" not in launcher:
        return stop_on_signals()
    requeue: Any = signal.getsignal(signal.SIGUSR2)

    def on_warning(number: int, frame: object) -> None:
        signal.alarm(0)
        try:
            requeue(number, frame)
        except SystemExit as leaving:
            raise Requeued(leaving.code) from None
        except RuntimeError as error:
            raise InputError("It reached its time limit. Raise hydra.launcher.timeout_min.") from error

    signal.signal(signal.SIGUSR2, on_warning)
    signal.signal(signal.SIGALRM, terminate)
    signal.signal(signal.SIGTERM, lambda *_: signal.alarm(GRACE))
