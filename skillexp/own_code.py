"""The user's own code behind a method, an agent or a domain: a hash of it, and its source.

Code in a module is taken by the file. Code in a script or a notebook is taken by the definition, since the
rest of a script has no bearing on a result, and a notebook's cells may be run again in any order.
"""

import dis
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from skillexp.scripts import MAIN, SCALARS, global_value, script_defining, target_of
from skillexp.source import digest, is_library, own_files, source_digest

SECRET_NAME = r"(?:pass(?:word|wd|phrase)|secret|token(?!i)|credential|(?:api|access|private|auth)[_-]?key)"
DEEPEST = 100  # references in a row; a long linked list would exhaust Python's stack


class OwnCode(NamedTuple):
    digest: str
    files: dict[str, str]  # the text of each, by its path from where it is imported
    not_loaded: tuple[str, ...] = ()  # those that Python had not imported at the time, and may never

    @classmethod
    def of(cls, digest: str, files: dict[str, str]) -> OwnCode:
        return cls(digest, files, tuple(path for path in files if module_name(path) not in sys.modules))

    def used_files(self) -> dict[str, str]:
        """Without those that are named in an import, but have never been loaded."""
        unused = [path for path in self.not_loaded if module_name(path) not in sys.modules]
        return {path: text for path, text in self.files.items() if path not in unused}


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def is_built_in(target: object) -> bool:
    return str(target).startswith("skillexp.")


def code_of_targets(targets: Iterable[str]) -> OwnCode:
    """That of functions or classes in modules, given by their dotted names."""
    targets = sorted(targets)
    # A target such as a.b.c lies in the module a.b, or in a class of the module a.
    modules = {name.rsplit(".", cut)[0] for name in targets if not is_built_in(name) for cut in (1, 2)}
    return OwnCode.of(digest([targets, sorted(map(source_digest, modules))]), own_files(modules))


def code_of(value: Any) -> OwnCode:
    """That of any object: its bytecode, and all the functions and data that it refers to."""
    walk = _Walk()
    try:
        marks, script = walk.mark(value), script_defining(walk.defined)
    except Exception:  # Looking at an object can run its code. What cannot be hashed is like nothing else.
        return OwnCode(os.urandom(16).hex(), {})
    files = own_files(walk.modules)
    if script:
        files[f"{MAIN}.py"] = script
    return OwnCode.of(digest([marks, sorted(map(source_digest, walk.modules))]), files)


class _Walk:
    """Follows an object's references. On the way it notes the user's modules and definitions."""

    def __init__(self) -> None:
        self.modules: set[str] = set()  # the user's own
        self.defined: list[Any] = []  # in MAIN, each after those that it uses
        self._met: dict[int, Any] = {}

    def mark(self, value: Any, depth: int = 0) -> Any:
        """Nested lists of text, which are equal for objects that behave alike, in any process."""
        if isinstance(value, SCALARS):
            return repr(value)
        if isinstance(value, ModuleType):
            return self._imported(value.__name__)
        if (target := target_of(value)) and value.__module__ != MAIN:
            return [self._imported(value.__module__), target]
        if id(value) in self._met or depth > DEEPEST:
            return "…"
        if not isinstance(
            value, tuple | frozenset
        ):  # Whether equal ones are one object is up to the compiler.
            self._met[id(value)] = value  # which also keeps its id from being used again
        marks = [self.mark(part, depth + 1) for part in self._parts(value)]
        if isinstance(value, FunctionType | type) and value.__module__ == MAIN:
            self.defined.append(value)
        return marks

    def _parts(self, value: Any) -> Iterable[Any]:
        if isinstance(value, list | tuple):
            return value
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, Mapping):
            return list(value.items())
        if isinstance(value, partial):
            return value.func, value.args, value.keywords
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, value.co_consts
        if isinstance(value, FunctionType):
            return value.__code__, value.__defaults__, value.__kwdefaults__, *self._references(value)
        if isinstance(value, type):
            return value.__bases__, [item for item in vars(value).items() if _bears_on_results(*item)]
        if hasattr(value, "__wrapped__"):  # such as a static method, or a cached or compiled function
            return [value.__wrapped__]
        if hasattr(value, "dtype") and hasattr(value, "tobytes"):  # of NumPy
            return [value.tolist() if value.dtype.hasobject else hashlib.sha256(value.tobytes()).hexdigest()]
        kind = type(value)
        if kind.__module__ in (MAIN, None) or not is_library(kind.__module__):
            return kind, getattr(value, "__dict__", None)
        # A library's objects may fill caches as they are used, so only what they show of themselves counts.
        return kind, re.sub(r"0x[0-9a-fA-F]+", "", repr(value))

    def _references(self, function: FunctionType) -> Iterator[Any]:
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The cell is still empty.
                yield cell.cell_contents
        scope, names = function.__globals__, sorted(set(_global_names(function.__code__)))
        yield [(name, global_value(scope, name)) for name in names if name in scope]
        self._imported(function.__module__)

    def _imported(self, module: str) -> str:
        if module and module != MAIN and not is_library(module):
            self.modules.add(module)
        return module


def _bears_on_results(name: str, member: Any) -> bool:
    """Of a class's members. Annotations do not, and their function leads to the line on which it stands."""
    return name != "__annotate_func__" and (callable(member) or not name.startswith("_"))


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _global_names(inner)
