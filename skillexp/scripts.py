"""The source of what a script or a notebook defined, and a script that defines it again.

`inspect.getsource` would not do: it fails for a notebook's class, and gives a lambda with the whole statement
round it.
"""

import ast
import inspect
import linecache
import sys
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType, LazyImportType, ModuleType
from typing import Any

MAIN = "__main__"
LONGEST_CONSTANT = 10_000  # characters of a global variable that is written out
NOT_KEPT = "# Not kept: "
SCALARS = (bool, int, float, complex, str, bytes, type(None))


def script_defining(values: list[Any]) -> str:
    """These functions and classes of `__main__`, after the imports and the constants that they use.

    It is empty where Python has kept no source, as under `python -c`.
    """
    definitions = list(dict.fromkeys(filter(None, map(_definition, values))))
    scope = vars(sys.modules[MAIN])
    names = {name for source in definitions for name in _free_names(source) if name in scope}
    written = _written_texts() if names else set()
    lines = sorted(filter(None, (_line_for(name, global_value(scope, name), written) for name in names)))
    lines.sort(key=lambda line: not line.startswith(("import ", "from ")))
    return "".join(f"{part}\n\n\n" for part in ["\n".join(lines), *definitions] if part)[:-2]


def global_value(scope: dict[str, Any], name: str) -> Any:
    """A global variable as code sees it. Until its first use, a `lazy import` leaves only a stand-in."""
    value = scope[name]
    return value.resolve() if isinstance(value, LazyImportType) else value


def _line_for(name: str, value: Any, written: set[Any]) -> str | None:
    """The line that brings in a global variable. None for one that has a definition of its own."""
    if isinstance(value, ModuleType):
        return f"import {value.__name__} as {name}".replace(f" {name} as ", " ")
    if _is_literal(value, written) and len(repr(value)) <= LONGEST_CONSTANT:
        return f"{name} = {value!r}"
    if not target_of(value):
        return f"{NOT_KEPT}{name}, of type {type(value).__name__}"
    if value.__module__ != MAIN:
        return f"from {value.__module__} import {value.__qualname__} as {name}".replace(f" {name} as ", " ")
    return None


def target_of(value: Any) -> str | None:
    """The dotted name by which a function or a class is found again. A lambda or a closure has none."""
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", "")
    found: Any = sys.modules.get(module or "")
    for part in name.split("."):
        found = getattr(found, part, None)
    return f"{module}.{name}" if found is value and value is not None else None


def _is_literal(value: Any, written: set[Any]) -> bool:
    """Text counts only if it is `written` in the source. Any other may be a secret that was read or typed."""
    if type(value) in (dict, list, tuple, set):
        return all(_is_literal(part, written) for part in (value.items() if type(value) is dict else value))
    return value in written if type(value) in (str, bytes) else type(value) in SCALARS


def _written_texts() -> set[Any]:
    return {
        node.value for file in _script_files() for node in _nodes_in(file) if isinstance(node, ast.Constant)
    }


def _free_names(source: str) -> set[str]:
    """The names that a piece of source reads and does not bind itself."""
    read, bound = set[str](), set[str]()
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Name):
                (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
            elif isinstance(node, ast.arg):
                bound.add(node.arg)
    return read - bound


def _definition(value: Any) -> str | None:
    """The text of the outermost definition that holds a function, or of the latest with a class's name."""
    if isinstance(value, type):
        name = value.__qualname__.partition(".")[0]
        found = (
            text
            for file in _script_files()
            for node, text in _definitions_in(file)
            if getattr(node, "name", None) == name
        )
        return next(found, None)
    if not isinstance(function := inspect.unwrap(value), FunctionType):
        return None
    code = function.__code__
    for node, text in _definitions_in(code.co_filename):
        if _first_line(node) <= code.co_firstlineno <= node.end_lineno:
            return text
    return None


def _script_files() -> list[str]:
    """A notebook's cells, the latest first, and the script. A cell is cached without a time of change."""
    cells = [name for name, entry in list(linecache.cache.items()) if entry[1:2] == (None,)]
    return [*reversed(cells), getattr(sys.modules[MAIN], "__file__", None) or ""]


def _definitions_in(file: str) -> Iterator[tuple[Any, str]]:
    """Each function, class and lambda with its text, the outermost first."""
    lines = linecache.getlines(file)
    for node in _nodes_in(file):
        if isinstance(node, ast.Lambda):
            yield node, ast.unparse(node)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node, textwrap.dedent("".join(lines[_first_line(node) - 1 : node.end_lineno])).rstrip()


def _nodes_in(file: str) -> Iterator[ast.AST]:
    with suppress(SyntaxError):
        yield from ast.walk(ast.parse("".join(linecache.getlines(file))))


def _first_line(node: Any) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
