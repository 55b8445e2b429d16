"""How a command ends early: with a short error for bad input, or on a signal."""

import difflib
import os
import re
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import yaml
from hydra.errors import HydraException, MissingConfigException
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from skillexp.cli.config import defaults_of
from skillexp.errors import InputError
from skillexp.memory_limit import short_memory_error
from skillexp.settings import OPTIONS
from skillexp.tracking.store import without_credentials

_WANTS_TRACEBACK = os.environ.get("HYDRA_FULL_ERROR") == "1"


def unknown_setting(key: str, known: Iterable[str], where: str = "") -> InputError:
    group, _, name = key.partition(".")
    kinds = OPTIONS.get(group, {}).items()
    if having := [option for option, kind in kinds if name in defaults_of(kind)]:
        return InputError(f"{key} needs {group}={' or '.join(having)}. Set that, or leave it out.")
    close = difflib.get_close_matches(key, list(known), n=1, cutoff=0.8)
    cure = f"Did you mean {close[0]}?" if close else "See --help."
    return InputError(f"{key} is not a setting{where}. {cure}")


def terminate(number: int, frame: object) -> NoReturn:
    """Treat a signal like Ctrl-C."""
    raise KeyboardInterrupt(number)


def stop_on_signals() -> None:
    signal.signal(signal.SIGTERM, terminate)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Respect nohup.
        signal.signal(signal.SIGHUP, terminate)


@contextmanager
def short_errors(keys: Iterable[str] = ()) -> Iterator[None]:
    """Run a command. Bad input gives a message and status 1, with one of `keys` for a misspelled key."""
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then passes errors on, and prints nothing itself.
    os.environ["MPLBACKEND"] = "agg"  # A notebook passes on a backend that only it may have.
    stop_on_signals()
    try:
        with short_memory_error("Allow the process more."):
            yield
    except (InputError, HydraException, OmegaConfBaseException, yaml.YAMLError, OSError) as error:
        if _WANTS_TRACEBACK:
            raise
        sys.exit(f"Error: {without_credentials(_message(error, keys))}")
    except KeyboardInterrupt as stop:
        print("Stopped.", file=sys.stderr)
        sys.exit(128 + (stop.args[0] if stop.args else signal.SIGINT))


def _message(error: BaseException, keys: Iterable[str]) -> str:
    """Hydra's advice is replaced where it would lead nowhere, as adding + to an unknown key does."""
    if isinstance(error, MissingMandatoryValue):
        return f"{error.full_key} has no default. Add {error.full_key}=… to the command."
    if isinstance(error, MissingConfigException) and error.options:
        group, _, option = str(error.missing_cfg_file).rpartition("/")
        cure = "For an option of your own, give its folder with --config-dir."
        if group.startswith("hydra/") or option == "optuna":
            cure = "Hydra's plugins come with the extras skillexp[joblib], [slurm] and [optuna]."
        return f"{group} must be one of {', '.join(error.options)}, not {option!r}.\n{cure}"
    if unknown := re.match(r"Could not override '(?!hydra)(.*)'\.\nTo append to your config", str(error)):
        return str(unknown_setting(unknown[1], keys))
    return (str(error) or str(error.__cause__)).partition("Config search path:")[0].strip()
