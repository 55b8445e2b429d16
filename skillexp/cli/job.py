"""A job: a composed configuration as plain dicts, checked as far as is possible without loading anything.

Each option's dict has its name as `_name_`, and either a `_target_` or a built-in's name as `_option_`.
Nothing here imports NumPy or MLflow, so that errors come at once.
"""

import json
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from typing import Any, get_args

from omegaconf import DictConfig, OmegaConf

from skillexp.catalog import METHODS, MethodFacts
from skillexp.cli.config import METHOD_SECTIONS, OPTION_GROUPS, SECTIONS, Config, TopLevel, defaults_of
from skillexp.cli.errors import unknown_setting
from skillexp.errors import InputError
from skillexp.memory_limit import method_ahead
from skillexp.rules import Section
from skillexp.settings import OPTIONS, Agent, Wavelet

KEYS = [kind.prefix + name for kind in [*SECTIONS.values(), TopLevel, Agent] for name in defaults_of(kind)]
BYTES_WITH_SLIPS = 2000  # for a cell's sixteen outcomes in the task alone, whatever the method


def make_job(composed: DictConfig, choices: Any) -> Config:
    """`choices` is Hydra's record of the option that was chosen in each group."""
    config: Any = OmegaConf.to_container(composed, resolve=True, throw_on_missing=True)
    config.pop("sweep", None)
    job = {name: config.pop(name, {}) for name in (*OPTION_GROUPS, *SECTIONS)}
    if job["agent"].get("_option_") == "sarsa_lambda":  # It has no skills, so every method is the same.
        job["method"] = {"_target_": "skillexp.discovery.primitive"}
        choices = {**choices, "method": "primitive"}
    method = job["method"]
    named = {name: method.pop(name) for name in METHOD_SECTIONS if isinstance(method.get(name), dict)}
    for name, values in job.items():
        if kind := section_class(name, values):
            # A method's file may give values of its own in place of `${wavelet}`.
            job[name] = values | vars(make_section(kind, values | named.get(name, {})))
        elif not isinstance(values.get("_target_"), str):
            raise InputError(f"The file of {name}={choices.get(name)} needs a line such as `_target_: a.b`.")
        if name in OPTION_GROUPS:
            unnamed = values.get("_target_") or values.get("_option_") or next(iter(OPTIONS[name]))
            job[name]["_name_"] = choices.get(name) or values.get("_name_") or unnamed.rpartition(".")[2]
    if settings := method_facts(job).settings:
        make_section(settings, method)
    job = {name: values for name, values in job.items() if name in named or name not in METHOD_SECTIONS}
    return job | vars(make_section(TopLevel, config))


def method_facts(job: Config) -> MethodFacts:
    """What the catalog says of the job's method, which is nothing for a user's own."""
    return METHODS.get(str(job["method"]["_target_"]).removeprefix("skillexp.discovery."), MethodFacts())


def room_for_methods(jobs: Iterable[Config]) -> AbstractContextManager[None]:
    """Within this, a domain that is too large for one of these jobs is refused before it is made."""
    each, method = max(((_bytes_per_state(job), job["method"]["_name_"]) for job in jobs), default=(0, ""))
    return method_ahead(method, each) if each else nullcontext()


def _bytes_per_state(job: Config) -> int:
    """What the job is sure to need. Where a setting may lower its method's need, the method checks that."""
    facts = method_facts(job)
    is_usual = facts.bytes_per_state > 0  # Of the other methods, some have no default settings.
    if is_usual and facts.settings:
        is_usual = make_section(facts.settings, job["method"]) == facts.settings()
    is_usual &= job.get("wavelet", {}).get("samples", Wavelet.samples) >= Wavelet.samples
    holds_all = is_usual and job["model"].get("_option_") != "learned"
    slips = job["domain"].get("slip") and job["domain"]["_target_"].startswith("skillexp.domains.")
    return max(facts.bytes_per_state if holds_all else 0, BYTES_WITH_SLIPS if slips else 0)


def section_class(name: str, values: Any) -> type[Section] | None:
    """The class of a section or of a built-in option. A config.yaml of format 1 names no agent."""
    if not isinstance(values, dict | DictConfig):
        raise InputError(f"{name} must be a mapping of settings, not {values!r}.")
    if name not in OPTIONS or "_target_" in values:
        return SECTIONS.get(name)
    return OPTIONS[name].get(values.get("_option_") or next(iter(OPTIONS[name])))


def make_section(kind: Any, values: Config) -> Any:
    """The section with these values, and its defaults for the rest. Raises for a wrong key or value."""
    types = {item.name: (item.type, *get_args(item.type), type(item.default)) for item in fields(kind)}
    given = {key: value for key, value in values.items() if not key.startswith("_")}
    if unknown := flatten({key: given[key] for key in given if key not in types}, kind.prefix):
        raise unknown_setting(min(unknown), [*KEYS, *(kind.prefix + name for name in types)])
    return kind(**{name: typed(value, types[name]) for name, value in given.items()})


def typed(value: Any, types: tuple[Any, ...]) -> Any:
    """A number in the type that its setting has, so that 1 and 1.0 are one setting and 2024 can be a name."""
    if isinstance(value, list):
        return [typed(item, types) for item in value]
    if float in types and type(value) in (int, str) and re.fullmatch(r"-?\d+\.?\d*", str(value)):
        return float(value)
    return str(value) if types[0] in (str, str | None) and isinstance(value, int | float) else value


def flatten(config: Config, prefix: str = "") -> Config:
    flat: Config = {}
    for key, value in config.items():
        nested = isinstance(value, dict) and all(str(inner).isidentifier() for inner in value)
        flat |= flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat


def as_typed(value: Any) -> str:
    """A value as it is written on the command line."""
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(as_typed, value)) + "]"
    return json.dumps(value) if isinstance(value, bool | None) else str(value)
