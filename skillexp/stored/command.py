"""The command that replays one trial of a stored run, and draws it."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hydra
from omegaconf import DictConfig, OmegaConf

from skillexp.cli.arguments import rewrite_command_line
from skillexp.cli.config import CONF, TEXT, Tracking, defaults_of, register
from skillexp.cli.errors import short_errors
from skillexp.cli.help import print_help
from skillexp.cli.job import make_section
from skillexp.errors import InputError
from skillexp.rules import FLAG, Rule, Section, setting
lazy from skillexp.experiment.replayed import Replay
lazy from skillexp.stored.files import write_replay
lazy from skillexp.stored.load import StoredResult
lazy from skillexp.stored.replay import replay_of
lazy from skillexp.tracking.finding import find_run

_TRIAL = Rule("a number or a word", lambda value: isinstance(value, int | str))


@dataclass(frozen=True)
class Request(Section):
    run: str | None = setting(None, TEXT.or_none(), "the run's id, the start of that, or its name")
    trial: Any = setting(0, _TRIAL, "best, median, worst, or its number from 0")
    stored_code: bool = setting(False, FLAG, "run the source that the run kept, and whatever else it names")
    out: str = setting("replays", TEXT, "each replay gets a folder in this one")


@dataclass(frozen=True)
class Store(Tracking):
    experiment: str | None = setting(
        None, TEXT.or_none(), "where to look for a name or part of an id (default: all)"
    )  # type: ignore[assignment]


@hydra.main(str(CONF), "analyze")
def replay(config: DictConfig) -> None:
    with short_errors():  # Bad input is no failed job.
        values: Any = OmegaConf.to_container(config, resolve=True)
        store, request = make_section(Store, values.pop("tracking")), make_section(Request, values)
        stored = StoredResult(find_run(store.uri, request.run, store.experiment))
        try:
            (out := Path(request.out).expanduser()).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make out={request.out}: {error.strerror}. Set another.") from error
        _report(replay_of(stored, request.trial, request.stored_code, {}), out)


def main() -> None:
    with short_errors(["tracking.uri", "tracking.experiment", *defaults_of(Request)]):
        register(Request, {"tracking": Store})
        if {"-h", "--help"} & rewrite_command_line()[1].keys():
            return print_help("replay", [], Request, Store, config="analyze")
        replay()


def _report(replayed: Replay, out: Path) -> None:
    folder, own, stored = write_replay(replayed, out), replayed.progress.own, replayed.progress.stored
    verdict = "It is the original: the same code and input gave the same curves."
    others = sorted(path.name for path in folder.iterdir() if path.name != "trial.png")
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    print(f"{replayed.title}\nIts mean return is {own.mean():.3f}; the run's is {stored.mean():.3f}.")
    print(verdict if replayed.original else f"Warning: {replayed.warning}")
    print(f"Figure: {folder / 'trial.png'}\nBeside it: {', '.join(others)}")
