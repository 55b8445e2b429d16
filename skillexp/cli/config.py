"""The parts of the configuration that are written in Python: its sections, and resolvers for conf/."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, OmegaConf

from skillexp import catalog, settings
from skillexp.rules import FLAG, NOT_NEGATIVE, Rule, Section, setting
from skillexp.settings import OPTIONS
from skillexp.tracking.store import EXPERIMENT

Config = dict[str, Any]

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds conf/ inside the package, and a checkout beside it.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parent / "conf"
TEXT = Rule("some text", lambda value: isinstance(value, str) and value.strip() != "")
KEY_LIST = Rule(
    "a list of keys, such as [agent.alpha]",
    lambda value: isinstance(value, list | tuple) and all(map(TEXT.holds, value)),
)


@dataclass(frozen=True)
class Tracking(Section):
    prefix = "tracking."
    uri: str | None = setting(None, TEXT.or_none(), "the store (default: MLFLOW_TRACKING_URI, ./mlflow.db)")
    experiment: str = setting(EXPERIMENT, TEXT, "the MLflow experiment")


@dataclass(frozen=True)
class TopLevel(settings.Trials):
    force: bool = setting(False, FLAG, "run again what is already finished")
    keep_source: bool = setting(True, FLAG, "store the source of your own method, domain and agent")
    keep_megabytes: float = setting(
        10.0, NOT_NEGATIVE, "store the domain and the first trial's skills and values, if they fit in this"
    )
    tuned: Any = setting(
        None, KEY_LIST.or_none(), "the keys whose values came from tuning; best.yaml sets it"
    )


METHOD_SECTIONS = ("wavelet", "clustering", "louvain")  # A method gets one by naming it as an argument.
_NAMES = (*METHOD_SECTIONS, "skills", "training", "evaluation")
SECTIONS: Config = {name: getattr(settings, name.title()) for name in _NAMES} | {"tracking": Tracking}
OPTION_GROUPS = ("domain", "method", *OPTIONS)  # the groups in which each option has keys of its own


def defaults_of(kind: Any) -> Config:
    return {item.name: item.default for item in fields(kind)} if kind else {}


def register(top: type[Section], sections: dict[str, Any]) -> None:
    """Give Hydra the defaults that classes declare, as `sections`, as options and as `catalog/METHOD`."""
    store = partial(ConfigStore.instance().store, replace=True)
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
    dated = time.strftime("multirun/%Y-%m-%d/%H-%M-%S")
    OmegaConf.register_resolver("skillexp", partial(_hydra_folder, dated), replace=True)


@contextmanager
def composed(name: str, folders: list[Path], overrides: list[str]) -> Iterator[DictConfig]:
    """A configuration with Hydra's own settings, for use before Hydra takes over the command."""
    # Hydra looks for the primary file in the first folder alone.
    first, *rest = sorted([CONF, *folders], key=lambda folder: not (folder / f"{name}.yaml").exists())
    with initialize_config_dir(str(first)):
        search = [f"hydra.searchpath=[{str(folder)!r}]" for folder in rest]
        yield compose(name, [*overrides, *search], return_hydra_config=True)


def is_sweep(name: str, folders: list[Path], overrides: list[str]) -> bool:
    """A preset's sweep, a launcher and another sweeper need no -m."""
    deciding = [text for text in overrides if text.lstrip("+").startswith(("hydra", "experiment"))]
    if name == "train" and not deciding:
        return False
    with composed(name, folders, deciding) as config:
        plugins = [config.hydra.runtime.choices[f"hydra/{kind}"] for kind in ("launcher", "sweeper")]
        return (
            plugins != ["basic", "skillexp"] or "sweep" in list(config) or bool(config.hydra.sweeper.params)
        )


def _hydra_folder(dated: str, key: str, _root_: DictConfig) -> str | None:
    """The default of Hydra's `sweep_dir`, `subdir` or `output_subdir`."""
    hydra = _root_.hydra
    if key == "sweep_dir":  # Only submitit's logs and another sweeper's results need a folder.
        ours = hydra.runtime.choices["hydra/sweeper"] == "skillexp"
        return "." if ours and "submitit_folder" not in hydra.launcher else dated
    # Hydra's files for each job are written only into a folder that the user has named.
    if hydra.run.dir == "." and hydra.sweep.dir in (".", dated):
        return "." if key == "subdir" else None
    return str(hydra.job.num) if key == "subdir" else ".hydra"
