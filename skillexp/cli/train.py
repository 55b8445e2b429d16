"""The training command. Hydra calls `train` for each job; in a sweep, `SkillexpSweeper` chooses the jobs."""

import atexit
import gc
import os
import sys
from contextlib import nullcontext, suppress
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import MissingMandatoryValue

from skillexp.cli.arguments import check_folder, parse, rewrite_command_line
from skillexp.cli.command import Command, recorders
from skillexp.cli.config import CONF, OPTION_GROUPS, SECTIONS, TopLevel, composed, is_sweep, register
from skillexp.cli.errors import short_errors
from skillexp.cli.grid import checked_job
from skillexp.cli.help import print_help
from skillexp.cli.job import KEYS, make_job, room_for_methods
from skillexp.cli.launchers import handle_signals
from skillexp.cli.plan import make_plan
from skillexp.cli.summary import command_text, print_summary
from skillexp.errors import InputError
from skillexp.tracking.record import now

PLACES = {"-cd", "--config-dir", "-cn", "--config-name"}  # the flags that leave it open whether to sweep


@hydra.main(str(CONF), "train")
def train(config: DictConfig) -> float:
    """Run one job, unless it is finished. Returns its regret, or −mean_return if no optimum is known."""
    command, own = Command.instance(), HydraConfig.get()
    if "sweep" in list(config) and own.runtime.choices["hydra/sweeper"] != "skillexp":
        raise InputError("This sweeper cannot read a preset's `sweep`. Use hydra.sweeper.params instead.")
    if not command.is_here:
        handle_signals(own.launcher)
        sys.path += [str(path) for path in command.import_paths if str(path) not in sys.path]
    with short_errors() if own.mode == RunMode.RUN else nullcontext():  # Bad input is no failed job.
        job = make_job(config, own.runtime.choices)
        recorders()
        if own.mode == RunMode.RUN:  # No sweeper has checked which keys the options have.
            checked_job(HydraConfig.instance().cfg)
        with room_for_methods([job]):
            plan = make_plan(job)  # Its code and its files may have changed while it waited.
        metrics = None if command.checked else command.finished([plan], own.launcher).get(plan)
    metrics = metrics or command.run(plan)
    return metrics.get("regret", -metrics["mean_return"])


def main() -> None:
    # The libraries make a million objects that never die, and each collection would visit them all.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)
    with short_errors([*OPTION_GROUPS, "experiment", *KEYS]):
        text, (overrides, flags) = command_text("train", sys.argv[1:]), rewrite_command_line()
        register(TopLevel, dict.fromkeys(OPTION_GROUPS) | SECTIONS)
        folders = [Path(flags[flag]).resolve() for flag in ("-cd", "--config-dir") if flag in flags]
        paths = [Path.cwd(), *folders, *(folder.parent for folder in folders)]
        command, Command.is_here = Command(text, paths, os.urandom(8).hex(), now()), True
        command.swept = [parse(text).key_or_group for text in overrides if parse(text).is_sweep_override()]
        sys.path += map(str, paths)
        for folder in folders:
            check_folder(folder, overrides)
        if {"-h", "--help"} & flags.keys():
            return print_help("train", folders, TopLevel, *SECTIONS.values())
        name = flags.get("-cn") or flags.get("--config-name", "train")
        if {"-c", "--cfg"} & flags.keys():  # It shows what would run, though a value may still be missing.
            with composed(name, folders, overrides) as config, suppress(MissingMandatoryValue):
                make_plan(checked_job(config))
        elif {"-m", "--multirun"} & flags.keys() or (
            flags.keys() <= PLACES and is_sweep(name, folders, overrides)
        ):
            sys.argv.append("--multirun")
            recorders()  # MLflow loads while Hydra composes.
        try:
            train()
        finally:
            if recorders.cache_info().currsize:  # Some job got as far as needing a store.
                with recorders() as stores:
                    if isinstance(sys.exception(), Exception | None):  # It was neither stopped nor refused.
                        stores.conclude(command.launch, print_summary)
