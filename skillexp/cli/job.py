"""One job of a sweep: a composed configuration, checked as far as that is possible without importing it."""

import json
from dataclasses import dataclass
from typing import Any

from skillexp.cli.compose import Config, resolved
from skillexp.cli.launch import Tracking, checked_settings, make_section
from skillexp.errors import InputError
from skillexp.settings import (
    FLAG,
    Agent,
    Clustering,
    Evaluation,
    Louvain,
    Section,
    Skills,
    Training,
    Trials,
    Wavelet,
    setting,
)


@dataclass(frozen=True)
class Repeating(Section):
    force: bool = setting(False, FLAG, "run again what is already finished")


# A method gets one of these by naming it as an argument.
METHOD_SECTIONS: dict[str, type[Section]] = {"wavelet": Wavelet, "clustering": Clustering, "louvain": Louvain}
SECTIONS = (Trials, Repeating, *METHOD_SECTIONS.values(), Skills, Agent, Training, Evaluation, Tracking)


@dataclass(frozen=True)
class Part:
    """The domain or the method: a function and its arguments."""

    group: str
    name: str  # of the option
    target: str
    arguments: Config  # but for the sections
    sections: tuple[str, ...]
    sha256: str | None  # of the input file, in the config.yaml of a run

    @property
    def key(self) -> str:
        return json.dumps([self.target, self.arguments], sort_keys=True)


@dataclass(frozen=True)
class Job:
    domain: Part
    method: Part
    settings: Config  # every other setting, used or not, by its dotted key
    preset: str | None

    @property
    def place(self) -> tuple[str | None, str]:
        """The store and the experiment."""
        return self.settings["tracking.uri"], self.settings["tracking.experiment"]

    def section(self, section: type[Section]) -> Any:
        return make_section(section, self.settings)


def is_built_in(target: object) -> bool:
    return str(target).startswith("skillexp.")


def make_job(config: Config) -> Job:
    choices = config.pop("hydra")["choices"]
    config.pop("sweep", None)
    config = resolved(config)
    given = {group: config.pop(group, None) for group in ("domain", "method")}
    domain, method = (_part(group, given[group], choices.get(group)) for group in given)
    settings = checked_settings(config, SECTIONS)
    for name in method.sections:  # A method's file may give values of its own in place of the interpolation.
        if (values := given["method"][name]) != config[name]:
            settings |= checked_settings({name: config[name] | values}, [METHOD_SECTIONS[name]])
    return Job(domain, method, settings, choices.get("experiment"))


def _part(group: str, config: Any, option: str | None) -> Part:
    if not isinstance(config, dict) or not isinstance(config.get("_target_"), str):
        raise InputError(
            f"The file of {group}={option} needs a line such as `_target_: my_module.my_function`."
        )
    named = METHOD_SECTIONS if group == "method" else {}
    sections = tuple(name for name in named if isinstance(config.get(name), dict))
    reserved = ("_target_", "_name_", "_sha256_", "_partial_", *sections)
    arguments = {key: value for key, value in config.items() if key not in reserved}
    name = option or config.get("_name_") or config["_target_"].rpartition(".")[2]
    return Part(group, str(name), config["_target_"], arguments, sections, config.get("_sha256_"))
