"""From the overrides of a command and the `sweep` of its preset to a list of checked jobs."""

import copy
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice, product
from math import prod
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from skillexp.cli.arguments import for_hydra, parse
from skillexp.cli.config import OPTION_GROUPS, Config, defaults_of
from skillexp.cli.errors import unknown_setting
from skillexp.cli.job import make_job, section_class
from skillexp.cli.targets import COMMON_KEYS
from skillexp.errors import InputError
from skillexp.own_code import is_built_in

MOST_JOBS = 100_000

Axes = dict[str, list[str]]  # for each key, an override for each of its values


class Grid:
    """Hydra composes once for each combination of options, and values are then set in a copy of that."""

    def __init__(self, loader: ConfigLoader, config: Any) -> None:
        """`config` is the command's own configuration, whose `hydra.overrides` say what was typed."""
        self._loader, self._config = loader, config
        self._compose = cache(self._compose_anew)
        self._groups = loader.list_groups("")
        self._given = self._axes(OmegaConf.to_container(config.hydra.overrides.task))  # type: ignore[arg-type]
        self.asks_hydra = False  # whether some job has a `${hydra:…}` interpolation, such as its own number
        # The keys of options that some option has, and for each key the options that lack it.
        self._taken: set[str] = set()
        self._refused: dict[str, dict[str, list[str]]] = {}

    def jobs(self) -> Iterator[tuple[list[str], Config]]:
        """Each job, with the overrides that make Hydra compose it."""
        chosen = {key: texts for key, texts in self._given.items() if self._choices(texts[:1])}
        count = 0
        for choices in product(*chosen.values()):
            given = self._given | {key: [text] for key, text in zip(chosen, choices, strict=True)}
            for lines in product(*self._preset(choices)):
                preset = {key: texts for line in lines for key, texts in line.items() if key not in given}
                axes = _without_overridden(preset, given) | given
                if count + prod(map(len, axes.values())) > MOST_JOBS:
                    raise InputError(f"This sweep has more than {MOST_JOBS:,} jobs. Split it.")
                for overrides in product(*axes.values()):
                    yield self._job(overrides, count)
                    count += 1
        self._check_refused()

    def _choices(self, overrides: Iterable[str]) -> tuple[str, ...]:
        """Those that Hydra must compose: each chooses an option, or deletes a key."""
        roots = {text: parse(text).key_or_group.partition("/")[0] for text in overrides if "={" not in text}
        return tuple(text for text, root in roots.items() if text[0] == "~" or root in self._groups)

    def _compose_anew(self, choices: tuple[str, ...]) -> tuple[Any, Any]:
        """The job's configuration and Hydra's own."""
        config = self._loader.load_sweep_config(self._config, list(choices))
        OmegaConf.set_struct(config, False)
        return config, config.pop("hydra")

    def _axes(self, overrides: Iterable[str]) -> Axes:
        """A later override replaces an earlier one of its key, unless it is a mapping, which Hydra merges."""
        axes: Axes = {}
        for text in overrides:
            axes.pop(key := text if "={" in text else parse(text).key_or_group, None)
            axes[key] = self._values(text)
        return axes

    def _values(self, text: str) -> list[str]:
        if not (override := parse(text)).is_sweep_override():
            return [text]
        override.config_loader = self._loader  # for glob(*)
        with suppress(ValueError, HydraException):  # an interval, or a range with a step of 0
            if values := list(islice(override.sweep_string_iterator(), MOST_JOBS + 1)):
                return [f"{override.get_key_element()}={value}" for value in values]
        raise InputError(f"Cannot sweep {text}. List the values, or tune with hydra/sweeper=optuna.")

    def _preset(self, choices: tuple[str, ...]) -> list[list[Axes]]:
        """Hydra's `sweeper.params` and the parts of the preset's `sweep`, each as a list of lines."""
        config, hydra = self._compose(choices)
        params = OmegaConf.to_container(hydra.sweeper).get("params") or {}  # type: ignore[union-attr]
        found = [[self._axes(for_hydra(f"{key}={value}") for key, value in params.items())]]
        parts = OmegaConf.to_container(config).get("sweep") or {}  # type: ignore[union-attr]
        for part in parts.values() if isinstance(parts, dict) else [parts]:
            texts = part if isinstance(part, list) else [part]
            try:
                lines = [self._axes(map(for_hydra, shlex.split(text))) for text in texts]
            except (ValueError, AttributeError) as error:
                raise InputError(f"A part of `sweep` must be lines of overrides, not {part!r}.") from error
            found.append(_narrowed(lines or [{}], choices))
        return found

    def _job(self, overrides: tuple[str, ...], number: int) -> tuple[list[str], Config]:
        base, hydra = self._compose(self._choices(overrides))
        kept = [text for text in overrides if self._applies(text, base, hydra)]
        config = self._with_values(base, kept)
        if "${hydra:" in str(config) and self._config.hydra.mode != RunMode.RUN:
            self.asks_hydra = True
            started = {"job": {"num": number, "id": number}, "runtime": {"output_dir": "."}}
            whole: Any = OmegaConf.merge(config, {"hydra": hydra}, {"hydra": started})
            HydraConfig.instance().set_config(whole)  # as a launcher will
        return kept, make_job(config, hydra.runtime.choices)

    def load_sweep_config(self, master_config: DictConfig, sweep_overrides: list[str]) -> DictConfig:
        """As Hydra's loader does, but ten times sooner, and without `hydra.job.override_dirname`."""
        base, hydra = self._compose(self._choices(sweep_overrides))
        config = self._with_values(base, sweep_overrides)
        config.hydra = hydra
        config.hydra.overrides.task = sweep_overrides
        return config

    def _with_values(self, base: DictConfig, overrides: list[str]) -> DictConfig:
        config, choices = copy.deepcopy(base), self._choices(overrides)
        for override in (parse(text) for text in overrides if text not in choices):
            OmegaConf.update(config, override.key_or_group, override.value())
        return config

    def _applies(self, text: str, config: DictConfig, hydra: DictConfig) -> bool:
        """False for a key of a domain, method or agent that the chosen option does not have."""
        key = parse(text).key_or_group
        group, _, rest = key.partition(".")
        if group not in OPTION_GROUPS or not rest or text[0] == "~" or not (part := config.get(group)):
            return True
        kind = section_class(group, part)
        known = [*map(str, part), *defaults_of(kind), *COMMON_KEYS.get(group, ())]
        may_add = text.startswith("+") and not kind and not is_built_in(part.get("_target_"))
        if rest.partition(".")[0] in known or may_add:
            self._taken.add(key)
            return True
        option = f"{group}={hydra.runtime.choices.get(group) or part.get('_name_')}"
        self._refused.setdefault(key, {})[option] = [f"{group}.{name}" for name in known if name[0] != "_"]
        return False

    def _check_refused(self) -> None:
        for key, options in self._refused.items():
            if key not in self._given and key.partition(".")[0] in self._given:
                continue  # The preset meant it for an option that the command line replaced.
            if key not in self._taken:
                known = [name for names in options.values() for name in names]
                raise unknown_setting(key, known, f" of {' or '.join(options)}")
            print(f"Note: {key} does not apply to {', '.join(options)}.", file=sys.stderr)


def checked_job(config: Any) -> Config:
    """The one job of a command that no sweeper sees, once it is known that its options have its keys."""
    jobs = [job for _, job in Grid(GlobalHydra.instance().config_loader(), config).jobs()]
    return jobs[0]


def _without_overridden(preset: Axes, given: Axes) -> Axes:
    """A setting that the command line replaces no longer counts as `tuned`."""
    lists = (parse(text).value() for text in preset.get("tuned", ()))
    kept = [
        f"tuned=[{','.join(key for key in keys if key not in given)}]"
        for keys in lists
        if isinstance(keys, list)
    ]
    return preset | {"tuned": kept} if kept else preset


def _narrowed(lines: list[Axes], choices: tuple[str, ...]) -> list[Axes]:
    """If some of a part's lines name an option that the command line chose, those that name others go."""
    for choice in choices:
        group = parse(choice).key_or_group
        if any(choice in line.get(group, ()) for line in lines):
            lines = [line for line in lines if choice in line.get(group, [choice])]
    return lines
