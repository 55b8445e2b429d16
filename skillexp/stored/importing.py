"""Finding the functions that a stored run's configuration names.

Whoever can write to a store can write any target into a config.yaml. So unless the user asks for the stored
code, only skillexp's own options and functions in the user's own files are called.
"""

import re
import runpy
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

from skillexp.cli.config import Config
from skillexp.cli.plan import environment_module, targets_in
from skillexp.cli.targets import bound
from skillexp.discovery.calling import function_of
from skillexp.errors import InputError
from skillexp.own_code import module_name
from skillexp.scripts import MAIN, NOT_KEPT
from skillexp.source import is_library, look_again, source_file
from skillexp.tracking.kept_source import FOLDER
from skillexp.tracking.read import StoredRun
from skillexp.tracking.record import write_files

_BUILT_IN = re.compile(r"skillexp\.(domains|discovery)\.\w+")


def refusal(group: str, option: Config, stored_code: bool) -> str | None:
    """Why the option cannot be loaded; None if each of its targets is found, and may be called."""
    label = f"The run's {group}, {option['_name_']},"
    if option["_target_"] is None:
        return f"{label} was made in Python, where no configuration can name it. {how_to_give(group)}"
    module = environment_module(option) if group == "domain" else ""
    if module and not stored_code and not (_is_own(module) or is_library(module)):
        return f"{label} would import {module} from the store. If you trust it, set stored_code=true."
    for target in targets_in(option):
        if not _is_callable(target, stored_code):
            lack = "is neither built in nor in your own files here. Replay in the folder where it ran"
            if target.startswith(f"{MAIN}."):
                lack = "a script or a notebook defined"
            cure = "" if stored_code else "If you trust the store, stored_code=true runs its code. "
            return f"{label} needs {target}, which {lack}. {cure}{how_to_give(group)}"
    return None


def how_to_give(group: str) -> str:
    return f"In Python you can pass it: replay(run_id, trial, {group}=…)."


def _is_callable(target: str, stored_code: bool) -> bool:
    """The name is checked before its module is imported, and then the home of what it leads to."""
    if not (stored_code or _BUILT_IN.fullmatch(target) or _is_own(target.partition(".")[0])):
        return False
    try:
        function = function_of(bound({"_target_": target, "_name_": target}))
    except InputError:
        return False
    home = str(getattr(function, "__module__", "builtins"))
    return stored_code or bool(_BUILT_IN.match(home)) or _is_own(home)


def _is_own(module: str) -> bool:
    """A local store's files are no more the user's own than a server's."""
    file = source_file(module)
    return module == MAIN or (not is_library(module) and "mlruns" not in (file.parts if file else [module]))


def from_stored_script(group: str, option: Config, source: Path) -> partial | None:
    """An option that a script or a notebook defined, from the definitions that the run kept; else None."""
    script = source / FOLDER / group / f"{MAIN}.py"
    if not (str(option["_target_"]).startswith(f"{MAIN}.") and script.exists()):
        return None
    if lacking := re.search(f"^{NOT_KEPT}(.*)", script.read_text("utf-8"), re.M):
        raise InputError(f"The run's {group} uses {lacking[1]}, which was not stored. {how_to_give(group)}")
    defined = SimpleNamespace(**runpy.run_path(str(script)))
    function = attrgetter(option["_target_"].removeprefix(f"{MAIN}."))(defined)
    return partial(function, **bound(option | {"_target_": "builtins.dict"}).keywords)


@contextmanager
def importable(run: StoredRun, stored_code: bool) -> Iterator[Path | None]:
    """Let modules be imported from where the run's command found them, or else from the run's own source.

    Yields the folder into which that source was written. Afterwards the user's modules are back in place.
    """
    with TemporaryDirectory(prefix="skillexp-") as name:
        files = run.files(FOLDER) if stored_code else {}
        write_files(folder := Path(name), files)
        tops = {module_name(path.split("/", 2)[2]).partition(".")[0] for path in files} - {MAIN}
        hidden, before = _taken_out(tops), list(sys.path)
        sys.path[:] = [*map(str, sorted(folder.glob(f"{FOLDER}/*"))), *before, *_folders_of(run.command)]
        look_again()
        try:
            yield folder if stored_code else None
        finally:
            _taken_out(tops)
            sys.modules.update(hidden)
            sys.path[:] = before


def _taken_out(packages: set[str]) -> dict[str, Any]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages}


def _folders_of(command: str) -> list[str]:
    """Where the training command looks for a user's modules: here, and in and beside its --config-dir."""
    words = []
    with suppress(ValueError):
        words = [part for word in shlex.split(command) for part in word.split("=", 1)]
    given = [Path(word).resolve() for flag, word in pairwise(words) if flag in ("-cd", "--config-dir")]
    return [str(path) for path in (Path.cwd(), *given, *(folder.parent for folder in given))]
