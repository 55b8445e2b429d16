"""The training command. Hydra calls `train` for each job; in a sweep, `SkillexpSweeper` chooses the jobs."""

import gc
import sys
from argparse import Namespace
from contextlib import nullcontext, suppress
from pathlib import Path

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import MissingMandatoryValue

from skillexp.cli.arguments import rewrite_command_line
from skillexp.cli.command import Command, recorders
from skillexp.cli.config import CONF, OPTION_GROUPS, SECTIONS, TopLevel, register
from skillexp.cli.errors import short_errors
from skillexp.cli.grid import Grid
from skillexp.cli.help import train_help
from skillexp.cli.job import KEYS, make_job
from skillexp.cli.launchers import handle_signals
from skillexp.cli.plan import make_plan
from skillexp.cli.summary import command_text, print_summary
from skillexp.errors import InputError


@hydra.main(str(CONF), "train", version_base="1.3")
def train(config: DictConfig) -> float:
    """Run one job, unless it is finished. Returns its regret, or −mean_return if no optimum is known."""
    command, own = Command.instance(), HydraConfig.get()
    if "sweep" in list(config) and own.runtime.choices["hydra/sweeper"] != "skillexp":
        raise InputError("This sweeper cannot read a preset's `sweep`. Use hydra.sweeper.params instead.")
    if not command.is_here():
        handle_signals(own.launcher)
        sys.path += [str(path) for path in command.import_paths if str(path) not in sys.path]
    with short_errors() if own.mode == RunMode.RUN else nullcontext():  # Bad input is no failed job.
        job = make_job(config, own.runtime.choices)
        recorders()
        if own.mode == RunMode.RUN:  # No sweeper has checked which keys the options have.
            list(Grid(GlobalHydra.instance().config_loader(), HydraConfig.instance().cfg).jobs())
        plan = make_plan(job)  # Its code and its files may have changed while it waited.
        metrics = None if command.checked else command.finished([plan], own.launcher).get(plan)
    metrics = metrics or command.run(plan, job["threads"])
    return metrics.get("regret", -metrics["mean_return"])


def main() -> None:
    # The libraries make a million objects that never die, and each collection would visit them all.
    gc.set_threshold(200_000, 20, 20)
    with short_errors([*OPTION_GROUPS, "experiment", *KEYS]):
        text, flags = command_text("train", sys.argv[1:]), rewrite_command_line()
        if flags.help:
            return print(train_help(flags.folder))
        register(TopLevel, dict.fromkeys(OPTION_GROUPS) | SECTIONS)
        command = Command(text, [Path.cwd(), *([flags.folder, flags.folder.parent] if flags.folder else [])])
        sys.path += map(str, command.import_paths)
        if flags.cfg:
            _check_shown(flags)
        try:
            train()
        finally:
            if recorders.cache_info().currsize:  # Some job got as far as needing a store.
                with recorders() as stores:
                    if isinstance(sys.exception(), Exception | None):  # It was neither stopped nor refused.
                        stores.conclude(command.launch, print_summary)
        gc.freeze()


def _check_shown(flags: Namespace) -> None:
    """`--cfg` calls no task function, so its job is checked here. A value may still be missing."""
    with hydra.initialize_config_dir(str(CONF), version_base="1.3"), suppress(MissingMandatoryValue):
        overrides = [f"hydra.searchpath={[str(flags.folder)] if flags.folder else []}", *flags.overrides]
        config = hydra.compose(flags.config_name or "train", overrides, return_hydra_config=True)
        for _, job in Grid(GlobalHydra.instance().config_loader(), config).jobs():
            make_plan(job)
