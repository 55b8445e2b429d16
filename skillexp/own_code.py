"""The user's own code behind a method, an agent or a domain: a hash of it, and its source.

Code in a module is taken by the file. Code in a script or a notebook is taken by the definition, since the
rest of a script has no bearing on a result, and a notebook's cells may be run again in any order.
"""

import ast
import dis
import hashlib
import inspect
import linecache
import os
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from skillexp.source import digest, is_library, own_files, source_digest

MAIN = "__main__"
SECRET_NAME = r"(?:pass(?:word|wd|phrase)|secret|token(?!i)|credential|(?:api|access|private|auth)[_-]?key)"
LONGEST_CONSTANT = 10_000  # characters of a script's global variable that is written into its source
DEEPEST = 100  # references in a row; a long linked list would exhaust Python's stack
_SCALARS = (bool, int, float, complex, str, bytes, type(None))


class OwnCode(NamedTuple):
    digest: str
    files: dict[str, str]  # the text of each, by its path from where it is imported
    not_loaded: tuple[str, ...] = ()  # those that Python had not imported at the time, and may never

    @classmethod
    def of(cls, digest: str, files: dict[str, str]) -> "OwnCode":
        return cls(digest, files, tuple(path for path in files if module_name(path) not in sys.modules))

    def used_files(self) -> dict[str, str]:
        """Without those that are named in an import, but have never been loaded."""
        unused = [path for path in self.not_loaded if module_name(path) not in sys.modules]
        return {path: text for path, text in self.files.items() if path not in unused}


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def is_built_in(target: object) -> bool:
    return str(target).startswith("skillexp.")


def target_of(value: Any) -> str | None:
    """The dotted name by which a function or a class is found again. A lambda or a closure has none."""
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", "")
    found: Any = sys.modules.get(module or "")
    for part in name.split("."):
        found = getattr(found, part, None)
    return f"{module}.{name}" if found is value and value is not None else None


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
        marks = walk.mark(value)
    except Exception:  # Looking at an object can run its code. What cannot be hashed is like nothing else.
        return OwnCode(os.urandom(16).hex(), {})
    files = own_files(walk.modules)
    if walk.definitions:
        parts = ["\n".join(sorted(walk.imports) + sorted(walk.constants)), *walk.definitions]
        files[f"{MAIN}.py"] = "\n\n\n".join(filter(None, parts)) + "\n"
    return OwnCode.of(digest([marks, sorted(map(source_digest, walk.modules))]), files)


def is_literal(value: Any) -> bool:
    if type(value) is dict:
        return all(map(is_literal, value.items()))
    return all(map(is_literal, value)) if type(value) in (list, tuple, set) else type(value) in _SCALARS


class _Walk:
    """Follows an object's references. On the way it gathers a script that defines what it met in MAIN."""

    def __init__(self) -> None:
        self.modules: set[str] = set()  # the user's own
        self.imports: set[str] = set()
        self.constants: set[str] = set()
        self.definitions: dict[str, None] = {}  # each after those that it uses
        self._met: dict[int, Any] = {}

    def mark(self, value: Any, depth: int = 0) -> Any:
        """Nested lists of text, which are equal for objects that behave alike, in any process."""
        if isinstance(value, _SCALARS):
            return repr(value)
        if isinstance(value, ModuleType):
            return self._imported(value.__name__)
        if (target := target_of(value)) and value.__module__ != MAIN:
            return [self._imported(value.__module__), target]
        if id(value) in self._met or depth > DEEPEST:
            return "…"
        self._met[id(value)] = value  # which also keeps its id from being used again
        marks = [self.mark(part, depth + 1) for part in self._parts(value)]
        if isinstance(value, FunctionType | type) and value.__module__ == MAIN:
            self.definitions |= dict.fromkeys(_definition(value))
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
            members = [item for item in vars(value).items() if callable(item[1]) or item[0][:1] != "_"]
            self._note_globals(vars(sys.modules[MAIN]), _names_in("\n".join(_definition(value))))
            return value.__bases__, members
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
        yield [(name, scope[name]) for name in names if name in scope]
        if function.__module__ == MAIN:  # Its source also names its decorators, defaults and annotations.
            self._note_globals(scope, _names_in("\n".join(_definition(function))))
        else:
            self._imported(function.__module__)

    def _imported(self, module: str) -> str:
        if module and module != MAIN and not is_library(module):
            self.modules.add(module)
        return module

    def _note_globals(self, scope: Mapping[str, Any], names: Iterable[str]) -> None:
        """Add a line that brings in each of these global variables, where one line can."""
        for name in (name for name in names if name in scope):
            value = scope[name]
            if isinstance(value, ModuleType):
                self.imports.add(f"import {value.__name__} as {name}".replace(f" {name} as ", " "))
            elif target_of(value) and value.__module__ != MAIN:
                line = f"from {value.__module__} import {value.__qualname__} as {name}"
                self.imports.add(line.replace(f" {name} as ", " "))
            elif is_literal(value) and len(repr(value)) <= LONGEST_CONSTANT:
                self.constants.add(f"{name} = {value!r}")
            elif not callable(value):
                self.constants.add(f"# {name}, of type {type(value).__name__}, is not kept.")


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _global_names(inner)


def _names_in(source: str) -> set[str]:
    """The names that a piece of source reads and does not bind itself."""
    read, bound = set[str](), set[str]()
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Name):
                (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
            elif isinstance(node, ast.arg):
                bound.add(node.arg)
    return read - bound


def _definition(value: Any) -> list[str]:
    """The outermost definition that holds a function or a class; nothing where Python has kept no source.

    `inspect.getsource` fails for a notebook's class, and gives a lambda with the whole statement round it.
    """
    functions = [inspect.unwrap(value)] if isinstance(value, FunctionType) else vars(value).values()
    for code in (function.__code__ for function in functions if isinstance(function, FunctionType)):
        lines = linecache.getlines(code.co_filename)
        with suppress(SyntaxError):
            for node in ast.walk(ast.parse("".join(lines))):  # breadth first, so the outermost comes first
                if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda) and (
                    text := _text_if_holding(node, lines, code)
                ):
                    return [text]
    return []


def _text_if_holding(node: Any, lines: list[str], code: CodeType) -> str | None:
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
    if not first <= code.co_firstlineno <= node.end_lineno:
        return None
    if isinstance(node, ast.Lambda):
        return ast.unparse(node)
    return textwrap.dedent("".join(lines[first - 1 : node.end_lineno])).rstrip()
