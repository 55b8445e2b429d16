"""The parts of the configuration that are written in Python: its sections, and resolvers for conf/."""

import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from hydra.core.config_store import ConfigStore
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from skillexp import catalog, settings
from skillexp.settings import FLAG, OPTIONS, Rule, Section, setting
from skillexp.tracking.store import EXPERIMENT

Config = dict[str, Any]

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds conf/ inside the package, and a checkout beside it.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parent / "conf"
TEXT = Rule("some text", lambda value: isinstance(value, str) and value.strip() != "")


@dataclass(frozen=True)
class Tracking(Section):
    prefix = "tracking."
    uri: str | None = setting(None, TEXT.or_none(), "the store (default: MLFLOW_TRACKING_URI, ./mlflow.db)")
    experiment: str = setting(EXPERIMENT, TEXT, "the MLflow experiment")


@dataclass(frozen=True)
class TopLevel(settings.Trials):
    force: bool = setting(False, FLAG, "run again what is already finished")


METHOD_SECTIONS = ("wavelet", "clustering", "louvain")  # A method gets one by naming it as an argument.
_NAMES = (*METHOD_SECTIONS, "skills", "training", "evaluation")
SECTIONS: Config = {name: getattr(settings, name.title()) for name in _NAMES} | {"tracking": Tracking}
OPTION_GROUPS = ("domain", "method", *OPTIONS)  # the groups in which each option has keys of its own


def defaults_of(kind: Any) -> Config:
    return {item.name: item.default for item in fields(kind)} if kind else {}


def register(top: type[Section], sections: dict[str, Any]) -> None:
    """Give Hydra the defaults that classes declare, as `sections`, as options and as `catalog/METHOD`."""
    store = ConfigStore.instance().store
    node = OmegaConf.create(defaults_of(top) | {name: defaults_of(kind) for name, kind in sections.items()})
    for name in sections:  # Hydra lets any key in, since each job's option decides which are right.
        OmegaConf.set_struct(node[name], False)
    store("sections", node)
    for group, options in OPTIONS.items():
        for name, kind in options.items():
            store(name, {"_option_": name} | defaults_of(kind), group)
    for name, facts in catalog.METHODS.items():
        arguments = defaults_of(facts.settings) | {section: f"${{{section}}}" for section in facts.sections}
        store(name, {"_target_": f"skillexp.discovery.{name}"} | arguments, "catalog")
    for resolver in (run_mode, sweep_dir, if_own_dir):
        OmegaConf.register_new_resolver(resolver.__name__, resolver, replace=True)


def run_mode(_root_: DictConfig) -> RunMode | None:
    """A preset's sweep, a launcher and another sweeper need no -m."""
    choices, sweeps = _root_.hydra.runtime.choices, "sweep" in list(_root_) or _root_.hydra.sweeper.params
    plain = (choices["hydra/launcher"], choices["hydra/sweeper"]) == ("basic", "skillexp")
    return None if plain and not sweeps else RunMode.MULTIRUN


def sweep_dir(day: str, time: str, _root_: DictConfig) -> str:
    """Only submitit's logs and another sweeper's results need a folder."""
    hydra = _root_.hydra
    needed = hydra.runtime.choices["hydra/sweeper"] != "skillexp" or "submitit_folder" in hydra.launcher
    return f"multirun/{day}/{time}" if needed else "."


def if_own_dir(value: Any, otherwise: Any, _root_: DictConfig) -> Any:
    """Hydra's files for each job are written only into a folder that the user has named."""
    ours = _root_.hydra.run.dir == "." and re.fullmatch(r"\.|multirun/[\d/-]{19}", _root_.hydra.sweep.dir)
    return otherwise if ours else value
