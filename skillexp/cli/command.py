"""One training command: choosing the runs that are still to do, and computing and recording each."""

import sys
import traceback
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from hydra.core.hydra_config import HydraConfig
from hydra.core.singleton import Singleton
lazy import numpy as np

from skillexp.cli.heading import differing_keys, make_heading
from skillexp.cli.launchers import Requeued, check_store, sharing
from skillexp.cli.plan import Plan, config_file, own_code, run_arguments
from skillexp.cli.stages import StageCache
from skillexp.cli.targets import built_domain, input_digest
from skillexp.errors import InputError
from skillexp.progress import progress_bar
from skillexp.tracking.background import BackgroundRecorders, Recorders
from skillexp.tracking.record import Heading, Record, make_record
from skillexp.tracking.recorder import Recorder
lazy from skillexp.compiled import uniform
lazy from skillexp.experiment.run import run


@dataclass
class Command(metaclass=Singleton):
    """What the jobs of one command have in common. Hydra's launchers copy singletons to their processes."""

    text: str
    import_paths: list[Path]  # where a `_target_` may lie; the first is the folder of the command
    launch: str  # the tag of its runs
    requested: int  # when it began
    checked: bool = False  # whether every job that starts is known to be unfinished
    total: int = 0  # of the jobs that start, where that is known
    swept: list[str] = field(default_factory=list)  # the keys that were typed with several values
    differing: set[str] = field(default_factory=set)  # the params that vary among its runs
    shared_stages: set[str] = field(default_factory=set)  # the keys that more than one run has
    stage_folder: str = ""
    is_here: ClassVar[bool] = False  # whether this is the command's own process, and not a launcher's

    def finished(self, plans: list[Plan], launcher: Any) -> dict[Plan, dict[str, float]]:
        """The metrics of the plans to skip. This opens every store, so a useless one is found in time."""
        answers, unforced = {}, [plan for plan in plans if not plan.job["force"]]
        for place in dict.fromkeys(plan.place for plan in plans):
            check_store(launcher, place)
            asked = {plan.identity for plan in unforced if plan.place == place}
            answers[place] = recorders().call(place, Recorder.finished, asked, self.requested)
        _load_engine()
        with progress_bar("opening the store"):
            stored = {place: answer.result() for place, answer in answers.items()}
        found = {plan: stored[plan.place].get(plan.identity) for plan in unforced}
        uses = Counter(plan.stages for plan in plans if not found.get(plan))
        self.shared_stages = {key for key in uses if uses[key] > 1}
        self.differing = differing_keys(plans)
        return {plan: metrics for plan, metrics in found.items() if metrics}

    def run(self, plan: Plan) -> dict[str, float]:
        """Compute and record one run, and return its metrics. A run that fails raises an `InputError`."""
        hydra, tell = HydraConfig.get(), partial(recorders().call, plan.place)
        facts = {"command": self.text, "launch": self.launch, "requested": str(self.requested)}
        facts["preset"] = hydra.runtime.choices.get("experiment@_global_") or ""
        # Another sweeper shows one job at a time, but its search space says what differs among them.
        searched = [key.lstrip("+") for key in hydra.sweeper.get("params") or ()]
        heading = make_heading(plan, {*self.differing, *self.swept, *searched}, facts)
        progress = f"[{hydra.job.num + 1}/{self.total}] " if self.total > 1 else None
        try:
            tell(Recorder.start, heading)
            record = self._compute(plan, heading, plan.job["threads"] or sharing(hydra.launcher)[1])
        except (KeyboardInterrupt, Requeued) as stop:
            tell(Recorder.abandon, "KILLED", "It was stopped or requeued.")
            if isinstance(stop, KeyboardInterrupt) and "submitit_folder" in hydra.launcher:
                raise InputError("Its job was cancelled.") from None  # submitit waits for an answer.
            raise
        except (Exception, SystemExit) as error:
            reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            if not isinstance(error, InputError):
                traceback.print_exc()
            tell(Recorder.abandon, "FAILED", reason)
            raise InputError(reason) from error
        recorders().store(plan.place, record, progress)
        return record.metrics

    def _compute(self, plan: Plan, heading: Heading, threads: int | None) -> Record:
        config, is_shared = plan.config, self.stage_folder and plan.stages in self.shared_stages
        domain, seconds = built_domain(config["domain"])
        cache = StageCache(Path(self.stage_folder), plan.stages) if is_shared else None
        result = run(**run_arguments(config, {"domain": domain}), threads=threads, cache=cache)
        for option in (config["domain"], config["method"], config["agent"], config.get("abstraction", {})):
            if "_sha256_" in option and option["_sha256_"] != input_digest(option):
                raise InputError(f"{option['path']} changed during the run. Repeat the command.")
        code = own_code(config) if plan.job["keep_source"] else {}
        with progress_bar("storing"):
            record = make_record(heading, result, config_file(plan), code, plan.job["keep_megabytes"])
        record.metrics["seconds/domain"] = seconds
        return record


@cache
def recorders() -> Any:
    """This process's way to the stores. The first call starts to load MLflow, so make it early."""
    command = Command.instance()
    return (BackgroundRecorders if command.is_here else Recorders)(command.import_paths[0])


@cache
def _load_engine() -> None:
    """Done while MLflow loads. The first call of any kernel loads half of numba."""
    import_module("skillexp.experiment.run")
    uniform(np.zeros(1, np.uint64))
    if hasattr(uniform, "stats") and uniform.stats.cache_misses:
        print("Compiling the engine. Later commands start much sooner.", file=sys.stderr)
