"""Finding the functions that a job names, and hashing the code and files that decide its result."""

import hashlib
import importlib.metadata
import inspect
import json
import platform
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from skillexp.cli.job import Part, is_built_in
from skillexp.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
NOT_COMPUTING = ("analysis", "cli", "conf", "plots", "tracking")
# A feature release of one of these may change a random stream or an algorithm.
COMPUTING_LIBRARIES = ("numpy", "scipy", "numba", "networkx", "python-louvain", "igraph")


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def make_importable(folders: Iterable[Path]) -> None:
    """Let `_target_` name a module in the current folder, or in or beside a folder of configurations."""
    places = [Path.cwd(), *(place for folder in folders for place in (folder, folder.parent))]
    sys.path += [str(place) for place in places if str(place) not in sys.path]


def locate(part: Part) -> Callable[..., Any]:
    try:
        module, _, name = part.target.rpartition(".")
        function = getattr(importlib.import_module(module or name), name)
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        raise InputError(
            f"Cannot load {part.target}, the _target_ of {part.group}={part.name}: {error}\n"
            "Its module must be installed, in the current folder, or in or beside --config-dir."
        ) from error
    if not callable(function):
        raise InputError(f"{part.target}, the _target_ of {part.group}={part.name}, is not a function.")
    return function


def input_digest(part: Part) -> str | None:
    """The SHA-256 of the file that `path` names, as it is now."""
    if (path := part.arguments.get("path")) is None:
        return None
    try:
        with Path(str(path)).expanduser().open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        if not is_built_in(part.target):  # It may be a folder, or a file yet to be written.
            return None
        raise InputError(f"Cannot read {part.group}.path={path}: {error.strerror}.") from error


def own_modules(part: Part) -> list[str]:
    """The user's modules that this part calls. A Gymnasium domain must have been built already."""
    if not is_built_in(part.target):
        return [getattr(locate(part), "__module__", part.target)]
    if not _is_gymnasium(part):
        return []
    import gymnasium

    module, _, name = part.arguments["id"].rpartition(":")
    # An id without a version stands for the latest.
    specs = [spec for spec in gymnasium.registry.values() if name in (spec.id, spec.name)]
    makers = [getattr(spec.entry_point, "__module__", str(spec.entry_point)) for spec in specs] or [name]
    return [
        maker.partition(":")[0] for maker in [module, *makers] if maker and not maker.startswith("gymnasium.")
    ]


def _is_gymnasium(part: Part) -> bool:
    return part.target == "skillexp.domains.gymnasium"


def code_digest(domain: Part, own: list[str]) -> str:
    libraries = COMPUTING_LIBRARIES + (("gymnasium",) if _is_gymnasium(domain) else ())
    releases = [_version(name).split(".")[:2] for name in libraries]
    return digest([_package_digest(), releases, [_module_digest(name) for name in own]])


def _source_digest(files: Iterable[Path]) -> str:
    """Line endings and the files' places do not count, so a copy on another machine is the same code."""
    return digest(
        sorted(hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest() for file in files)
    )


@cache
def _package_digest() -> str:
    files = PACKAGE.rglob("*.py")
    return _source_digest(file for file in files if file.relative_to(PACKAGE).parts[0] not in NOT_COMPUTING)


@cache
def _module_digest(name: str) -> str:
    """A hash of a module, and of those that it takes anything from, but for installed libraries."""
    files: set[Path] = set()
    pending = [sys.modules.get(name)]
    while pending:
        module = pending.pop()
        file = Path(getattr(module, "__file__", None) or "").resolve()
        library = any(file.is_relative_to(str(root)) for root in (PACKAGE, sys.prefix, sys.base_prefix))
        if module is None or file in files or not file.is_file() or (library and files):
            continue
        files.add(file)
        for value in vars(module).values():
            pending.append(value if isinstance(value, ModuleType) else inspect.getmodule(value))
    return _source_digest(files)


_version = cache(importlib.metadata.version)


def versions() -> str:
    names = ("skillexp", *COMPUTING_LIBRARIES, "mlflow", "hydra-core")
    return " ".join(
        [f"python=={platform.python_version()}", *(f"{name}=={_version(name)}" for name in names)]
    )
