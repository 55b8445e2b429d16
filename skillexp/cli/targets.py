"""Options with a `_target_`: loading a domain, a method or a user's agent, and checking its arguments."""

import inspect
import os
import time
import warnings
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import Any

from cachetools import LRUCache, cached
from hydra import compose
from hydra.errors import InstantiationException, MissingConfigException
from hydra.utils import instantiate, to_absolute_path
from omegaconf import OmegaConf

from skillexp.cli.config import CONF, Config
from skillexp.cli.errors import unknown_setting
from skillexp.cli.job import typed
from skillexp.errors import InputError
from skillexp.own_code import is_built_in
from skillexp.recipes import file_sha256
from skillexp.settings import OPTIONS, Exact
lazy from skillexp.domains import with_task
lazy from skillexp.environments.environment import Environment
lazy from skillexp.mdp.domain import Domain

TASK_KEYS = ("start", "goal")
OPTIONAL_KEYS = (*TASK_KEYS, "path", "table", "success", "fixed_layout", "plane")
# Every option of a group has these keys, with these defaults, whether or not its function does.
COMMON_KEYS: Config = {"domain": dict.fromkeys(TASK_KEYS), "abstraction": {"hold": Exact.hold}}


def escaped(value: Any) -> Any:
    """The value with its text protected from being read as an interpolation a second time."""
    if isinstance(value, dict):
        return {key: escaped(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(escaped, value))
    return value.replace("${", r"\${") if isinstance(value, str) else value


def bound(option: Config) -> partial:
    """The target with its arguments. Nested targets are instantiated anew, so that runs share no object."""
    config = {key: value for key, value in option.items() if key not in ("_name_", "_sha256_", "path")}
    try:
        # Any function of the user's may be a target, so no list can be given. Hydra's own blocklist applies.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r".* with no\s_execution_whitelist_")
            function = instantiate({"_convert_": "all"} | escaped(config), _partial_=True)
    except InstantiationException as error:
        where = "\nIts module must be installed, in the current folder, or in or beside --config-dir."
        reason = f"{error.__cause__}{where}" if isinstance(error.__cause__, ImportError) else error
        raise InputError(f"Cannot load {option['_target_']}, for {option['_name_']}: {reason}") from error
    return partial(function, path=_input_path(option["path"])) if "path" in option else function


def _input_path(path: Any) -> Any:
    """A relative path starts where the command was given, even if Hydra has changed the folder."""
    if path is None:
        return None
    absolute = to_absolute_path(os.path.expanduser(str(path)))
    return absolute if os.path.exists(absolute) or str(path).startswith("~") else path


def input_digest(option: Config) -> str | None:
    """The SHA-256 of the file that `path` names, if there is one."""
    return file_sha256(str(_input_path(option["path"]))) if option.get("path") is not None else None


def checked(group: str, option: Config, sections: list[str]) -> tuple[Config, Config]:
    """The option with typed arguments and its file hashed, and the defaults of its arguments."""
    defaults = _inspect(group, option, sections if group == "method" else [])
    option, defaults = with_types(group, option, defaults, option_file(group, option["_name_"]))
    sha256 = input_digest(option)
    if sha256 is None and option.get("path") is not None and is_built_in(option["_target_"]):
        raise InputError(f"Cannot read {group}.path={option['path']}. Give the path of a file.")
    if sha256 and option.setdefault("_sha256_", sha256) != sha256:
        cure = f"Put that one back, or add '~{group}._sha256_' to use this one."
        raise InputError(f"{option['path']} is not the file that this run used. {cure}")
    return option, defaults


def with_types(group: str, option: Config, defaults: Config, in_file: Config) -> tuple[Config, Config]:
    """The option, and the defaults of its target and its file, with floats where the target has them."""
    floats = [key for key, value in defaults.items() if isinstance(value, float)]
    defaults = defaults | in_file
    defaults |= {key: typed(defaults[key], (float,)) for key in floats}
    option = option | {key: typed(option[key], (float,)) for key in floats if key in option}
    if group == "domain":  # When null, these are the domain's own, as if they were not given.
        unset = [key for key in OPTIONAL_KEYS if option.get(key) is None and defaults.get(key, "") is None]
        option = {key: value for key, value in option.items() if key not in unset}
    return option, defaults


@cached({}, key=lambda *arguments: repr(arguments))
def _inspect(group: str, option: Config, sections: list[str]) -> Config:
    """Check that the arguments fit the target, and return the target's defaults."""
    function, label = bound(option), f"{group}={option['_name_']}"
    common = {key: COMMON_KEYS[group][key] for key in pop_common(function, group)}
    signature, leading = inspect.signature(function.func), ["graph", "rng"] if group == "method" else []
    if unknown := [f"{group}.{key}" for key in function.keywords if not _takes(function, key)]:
        raise unknown_setting(unknown[0], [f"{group}.{key}" for key in signature.parameters], f" of {label}")
    # The engine gives these more.
    bind = signature.bind_partial if group in ("agent", "abstraction") else signature.bind
    try:
        bind(*function.args, *leading, **function.keywords, **dict.fromkeys(sections))
    except TypeError as error:
        call = f"{option['_target_']}({', '.join([*leading, '**settings'])})"
        raise InputError(f"{label} calls {call}, which fails: {error}.") from None
    parameters = signature.parameters.values()
    return common | {p.name: p.default for p in parameters if p.default is not p.empty}


def _takes(function: partial, key: str) -> bool:
    parameters = inspect.signature(function.func).parameters
    return key in parameters or any(item.kind is item.VAR_KEYWORD for item in parameters.values())


def pop_common(function: partial, group: str) -> Config:
    """Remove those of the group's common keys that the function does not take, and return them."""
    common = COMMON_KEYS.get(group, {}).items()
    return {key: function.keywords.pop(key, usual) for key, usual in common if not _takes(function, key)}


@cache
def option_file(group: str, name: str | None) -> Config:
    """The values in the file of a user's option. A built-in option has its code's defaults."""
    if name and name not in OPTIONS.get(group, ()) and not (CONF / group / f"{name}.yaml").exists():
        with suppress(MissingConfigException):  # A run's config.yaml spells the option out.
            return OmegaConf.to_container(compose(f"{group}/{name}")).get(group, {})  # type: ignore[union-attr]
    return {}


@cached(LRUCache(1), key=repr)  # Jobs come grouped by domain.
def built_domain(option: Config) -> tuple[Any, float]:
    """The domain, and the seconds that it took."""
    import_module("skillexp.domains")  # which is no part of that time
    began = time.perf_counter()
    return make_domain(option), time.perf_counter() - began


def make_domain(option: Config) -> Any:
    function = bound(option)
    task = pop_common(function, "domain")
    if not isinstance(domain := function(), Domain | Environment):
        cure = "It must return a Domain, as skillexp.domains.from_successors does."
        raise InputError(f"{option['_target_']} returned {type(domain).__name__}. {cure}")
    return with_task(domain, *map(task.get, TASK_KEYS))
