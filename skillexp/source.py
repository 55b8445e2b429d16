"""Hashing a module's source together with the modules that it imports.

Only the standard library is used, and no module is imported in order to be hashed.
"""

import hashlib
import json
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import all_suffixes
from importlib.util import find_spec
from pathlib import Path
from typing import Any

# Searching the text is ten times quicker than parsing it. A match in a comment or a string does no harm:
# at worst, one more file is hashed.
_IMPORT = re.compile(r"import(?:[ \t]*\(([^)]*)\)|[ \t]+([^\n;]+)|_module\(\s*['\"]([\w.]+))")
_FROM = re.compile(r"\bfrom[ \t]*(\.*)[ \t]*([\w.]*)[ \t]*$")


_contents: dict[Path, bytes] = {}
_read_as: dict[
    str, tuple[Any, Path]
] = {}  # each of the user's modules: its spec, which a reload renews, and its file


def digest(value: object) -> str:
    """A hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(file: Path) -> str:
    """A hash of a source file. Line endings do not count, so a copy on another system is the same code."""
    return hashlib.sha256(_content(file)).hexdigest()


@cache
def source_digest(module_name: str) -> str:
    """A hash of a module and of all that it imports, directly or not, at the top or inside a function.

    Modules of its own package count, and so do all others except skillexp and installed libraries.
    Each file is read once in a process, so the hash keeps describing the code that was loaded.
    """
    digests = sorted(f"{name} {file_digest(file)}" for name, file in _files(module_name).items())
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()[:32]


def own_files(module_names: Iterable[str]) -> dict[str, str]:
    """The text of the user's files that `source_digest` covers, by their paths from the import root."""
    texts = {}
    for name, file in (item for module in module_names for item in _files(module).items()):
        if file.suffix == ".py" and name != "__main__" and not is_library(name):
            path = name.replace(".", "/") + ("/__init__.py" if file.stem == "__init__" else ".py")
            texts[path] = _content(file).decode(errors="replace")
    return texts


def source_file(module_name: str) -> Path | None:
    """The file of a module, which is not imported for this."""
    return _locate(module_name)[0]


def look_again() -> None:
    """Forget what is known of the user's modules, but for the text of those that stay loaded.

    A notebook may reload a module after an edit, or move to another folder.
    """
    for name, (spec, file) in list(_read_as.items()):
        if _spec(name) is None or (spec and spec is not _spec(name)):
            del _read_as[name]
            _contents.pop(file, None)
    for cached in (source_digest, _files, _locate, is_library):
        cached.cache_clear()


def _spec(name: str) -> Any:
    return getattr(sys.modules.get(name), "__spec__", None)


@cache
def _files(module_name: str) -> dict[str, Path]:
    package = module_name.partition(".")[0]
    files: dict[str, Path | None] = {}
    pending = [module_name]
    while pending:
        name = pending.pop()
        top = name.partition(".")[0]
        if name in files or not top or (top != package and is_library(top)):
            continue
        file = files[name] = _locate(name)[0]
        if top != "skillexp":  # A parent package runs first. skillexp's only gather names.
            pending.append(name.rpartition(".")[0])
            if file and _read_as.get(name, [None])[0] is None:
                _read_as[name] = _spec(name), file
        if file:
            pending += _imports(name, file, _content(file))
    return {name: file for name, file in files.items() if file}


def own_source_digest(module_name: str) -> str:
    """`source_digest` of a user's module, and no text for one of an installed library."""
    return "" if is_library(module_name) else source_digest(module_name)


def _content(file: Path) -> bytes:
    if file not in _contents:
        _contents[file] = file.read_bytes().replace(b"\r\n", b"\n")
    return _contents[file]


@cache
def _imports(name: str, file: Path, content: bytes) -> list[str]:
    """Every name that the module may import. In `from a import b`, b may be a module, so both are given."""
    if file.suffix != ".py":
        return []
    package = name.split(".") if file.stem == "__init__" else name.split(".")[:-1]
    return list(_imported_names(content.decode(errors="replace").replace("\\\n", " "), package))


def _imported_names(source: str, package: list[str]) -> Iterator[str]:
    source = re.sub(r"#[^\n'\"]*$|^[ \t]*#.*|  #.*", "", source, flags=re.M)
    for match in _IMPORT.finditer(source):
        names = re.findall(r"(?:^|,)\s*([\w.]+)", match[1] or match[2] or match[3] or "")
        line = source[source.rfind("\n", 0, match.start()) + 1 : match.start()]
        if origin := _FROM.search(line):
            above = package[: len(package) + 1 - len(origin[1])] if origin[1] else []
            base = ".".join(filter(None, [*above, origin[2]]))
            names = [base, *(f"{base}.{name}" for name in names)]
        yield from names


@cache
def _locate(name: str) -> tuple[Path | None, list[Path]]:
    """A module's file, and the folders of its submodules. Either is empty if there is none."""
    parent, _, last = name.rpartition(".")
    if parent:
        folders = _locate(parent)[1]
        stems = [folder / stem for folder in folders for stem in (f"{last}/__init__", last)]
        files = (Path(f"{stem}{suffix}") for stem in stems for suffix in all_suffixes())
        inside = [folder / last for folder in folders if (folder / last).is_dir()]
        return next(filter(Path.is_file, files), None), inside
    if module := sys.modules.get(name):  # A script has no spec.
        origin, places = getattr(module, "__file__", None), getattr(module, "__path__", None)
    else:
        spec = find_spec(name) if name not in sys.modules else None
        origin, places = (spec.origin, spec.submodule_search_locations) if spec else (None, None)
    return Path(origin) if origin and Path(origin).is_file() else None, list(map(Path, places or ()))


@cache
def is_library(module_name: str) -> bool:
    """Whether a module is skillexp's, Python's or installed, and so not the user's own."""
    file, folders = _locate(package := module_name.partition(".")[0])
    return package == "skillexp" or all(
        {"site-packages", "dist-packages"} & set(place.parts) or place.is_relative_to(_standard_library())
        for place in ([file] if file else folders)
    )


@cache
def _standard_library() -> str:
    return sysconfig.get_path("stdlib")
