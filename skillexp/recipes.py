"""How a domain, a method or an agent was made, noted at the time so that a result can be logged later."""

import hashlib
import inspect
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any

from skillexp.memory_limit import short_memory_error
from skillexp.own_code import SECRET_NAME, OwnCode, code_of, code_of_targets, is_built_in
from skillexp.rules import Section
from skillexp.scripts import MAIN, target_of
from skillexp.source import look_again


@dataclass(frozen=True)
class Recipe:
    """A call of a function or a class, as plain data."""

    name: str  # of the function or class
    target: str | None  # its dotted name; None if a configuration cannot spell it or its arguments
    arguments: dict[str, Any]  # what YAML cannot hold stands as text such as <ndarray 1f2e3d4c>
    defaults: dict[str, Any]
    code: OwnCode | None  # None for a built-in
    sha256: str | None  # of the file that the argument `path` names
    function: Any = field(default=None, repr=False, compare=False)  # with its arguments bound

    def __getstate__(self) -> dict[str, Any]:
        """A result can be pickled even if its method, such as a lambda, cannot."""
        return vars(self) | {"function": None}


def recipe_of(function: Callable[..., Any]) -> Recipe:
    """`function` may be a `partial`, whose keywords are the arguments."""
    bare: Any = function
    given: dict[str, Any] = {}
    while isinstance(bare, partial) and not bare.args:
        bare, given = bare.func, bare.keywords | given
    if not is_built_in(getattr(bare, "__module__", None)):
        look_again()
    odd: list[Any] = []
    arguments = plain(given, odd)
    target, code = None if odd else target_of(bare), None
    if target is None or target.startswith(f"{MAIN}."):
        code = code_of([bare, odd])
    elif not is_built_in(target):
        code = code_of_targets([target])
    name = getattr(bare, "__name__", type(bare).__name__)
    return Recipe(name, target, arguments, _defaults(bare), code, file_sha256(given.get("path")), function)


def with_recipe[F: Callable[..., Any]](make_domain: F) -> F:
    """Let the domains that this function returns know the call that made them."""
    signature = inspect.signature(make_domain)

    @wraps(make_domain)
    def make(*arguments: Any, **keywords: Any) -> Any:
        with short_memory_error("Use a smaller domain, or allow the process more."):
            domain = make_domain(*arguments, **keywords)
        given = signature.bind(*arguments, **keywords).arguments
        object.__setattr__(domain, "recipe", recipe_of(partial(make, **given)))
        return domain

    return make  # type: ignore[return-value]


def file_sha256(path: Any) -> str | None:
    """None unless `path` names a file that can be read. A user's may be a folder, or a file to write."""
    with suppress(OSError, TypeError, ValueError), open(os.path.expanduser(path), "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _defaults(function: Callable[..., Any]) -> dict[str, Any]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except TypeError, ValueError:  # Some compiled functions have no signature.
        return {}
    return plain({item.name: item.default for item in parameters if item.default is not item.empty})


def plain(value: Any, odd: list[Any] | None = None) -> Any:
    """The value as YAML can hold it. What it cannot hold, or looks secret, is added to `odd`."""
    if isinstance(value, Section):
        value = vars(value)
    elif isinstance(value, os.PathLike):
        value = os.fspath(value)
    elif getattr(value, "ndim", None) == 0:  # a NumPy number
        value = value.item()
    if isinstance(value, dict) and all(type(key) in (str, int) for key in value):
        return {
            key: _stand_in(item, odd) if _is_secret(key, item) else plain(item, odd)
            for key, item in value.items()
        }
    if type(value) in (list, tuple):
        return [plain(item, odd) for item in value]
    if value is None or type(value) in (bool, int, float, str):
        return value
    return _stand_in(value, odd)


def _is_secret(key: object, value: object) -> bool:
    return isinstance(value, str) and bool(re.search(SECRET_NAME, str(key), re.I))


def _stand_in(value: Any, odd: list[Any] | None) -> str:
    if odd is not None:
        odd.append(value)
    return f"<{getattr(value, '__name__', type(value).__name__)} {code_of(value).digest[:8]}>"
