"""From a command line and its preset to a list of jobs."""

import shlex
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, product
from math import prod

from hydra.core.override_parser.types import Override
from hydra.errors import HydraException
from omegaconf import OmegaConf

from skillexp.cli.compose import Composer, Config, apply, parse, unknown_setting
from skillexp.cli.job import Job, is_built_in, make_job
from skillexp.errors import InputError

MOST_JOBS = 100_000

Line = dict[str, list[str]]  # for each key, an override for each of its values


class Sweep:
    def __init__(self, composer: Composer, overrides: list[str], multirun: bool) -> None:
        self.composer = composer
        self.for_hydra = [text for text in overrides if parse(text).is_hydra_override()]
        self._given = self._line(text for text in overrides if text not in self.for_hydra)
        self._multirun = multirun
        self.launcher = "basic"  # once `jobs` has read the preset
        # The keys of domains and methods that some option has, and for each the options that lack it.
        self._taken: set[str] = set()
        self._refused: dict[str, dict[str, list[str]]] = {}

    def jobs(self) -> list[Job]:
        _check_size(prod(map(len, self._given.values())))
        chosen = {key: texts for key, texts in self._given.items() if self._chooses(texts[0])}
        jobs: list[Job] = []
        for choices in product(*chosen.values()):
            given = self._given | {key: [text] for key, text in zip(chosen, choices, strict=True)}
            for lines in product(*self._preset(list(choices))):
                line = {
                    key: texts for line in lines for key, texts in line.items() if key not in given
                } | given
                _check_size(len(jobs) + prod(map(len, line.values())))
                jobs += map(self._job, product(*line.values()))
        self._check_refused()
        return jobs

    def _chooses(self, text: str) -> bool:
        return self.composer.chooses_option(parse(text))

    def _line(self, overrides: Iterable[str]) -> Line:
        line: Line = {}
        for text in overrides:
            override = parse(text)
            line[override.key_or_group] = self._values(override) if override.is_sweep_override() else [text]
        return line

    def _values(self, override: Override) -> list[str]:
        override.config_loader = self.composer.loader  # for glob(*)
        values = []
        if override.is_discrete_sweep():
            with suppress(ValueError, HydraException):  # a range with a step of 0
                values = list(islice(override.sweep_string_iterator(), MOST_JOBS + 1))
        if not values:
            raise InputError(
                f"Cannot sweep {override.input_line}. List the values, or use range(start,stop,step)."
            )
        return [f"{override.get_key_element()}={value}" for value in values]

    def _preset(self, choices: list[str]) -> list[list[Line]]:
        """The parts of the preset's `sweep`, each a list of lines."""
        config = self.composer.compose([text for text in self.for_hydra if self._chooses(text)] + choices)
        hydra, parts = config["hydra"], config.get("sweep") or {}
        if hydra["choices"]["hydra/sweeper"] != "basic":
            raise InputError("Only hydra/sweeper=basic is supported. List the values to try.")
        self.launcher = hydra["choices"]["hydra/launcher"]
        if self.for_hydra:  # Hydra's own settings are composed, and so checked, only if one is changed.
            hydra = OmegaConf.to_container(
                self.composer.compose_in_full(self.for_hydra + choices).hydra, enum_to_str=True
            )
        swept = [key for key, texts in self._given.items() if len(texts) > 1]
        if swept and not (self._multirun or parts or hydra.get("mode") == "MULTIRUN"):
            raise InputError(
                f"{swept[0]} has several values. Add -m to sweep over them, or write a list as [a,b]."
            )
        params = hydra.get("sweeper", {}).get("params") or {}
        found = [[self._line(f"{key}={value}" for key, value in params.items())]]
        for part in parts.values() if isinstance(parts, dict) else [parts]:
            texts = part if isinstance(part, list) else [part]
            if not texts or not all(isinstance(text, str) for text in texts):
                raise InputError(
                    f"A part of `sweep` must be a line of overrides or a list of lines, not {part!r}."
                )
            found.append(_narrowed([self._line(_words(text)) for text in texts], choices))
        return found

    def _job(self, overrides: tuple[str, ...]) -> Job:
        config = self.composer.compose([text for text in overrides if self._chooses(text)])
        for text in overrides:
            if not self._chooses(text) and self._applies(text, config):
                apply(config, parse(text))
        return make_job(config)

    def _applies(self, text: str, config: Config) -> bool:
        """False for a key of the domain or method that this option does not have."""
        key = parse(text).key_or_group
        group, _, rest = key.partition(".")
        part = config.get(group)
        if group not in ("domain", "method") or not rest or not isinstance(part, dict):
            return True
        if rest.partition(".")[0] in part or (text.startswith("+") and not is_built_in(part.get("_target_"))):
            self._taken.add(key)
            return True
        option = f"{group}={config['hydra']['choices'].get(group) or part.get('_name_')}"
        self._refused.setdefault(key, {})[option] = [f"{group}.{name}" for name in part if name[0] != "_"]
        return False

    def _check_refused(self) -> None:
        for key, options in self._refused.items():
            if key not in self._given and key.partition(".")[0] in self._given:
                continue  # The preset meant it for an option that the command line replaced.
            if key not in self._taken:
                known = [name for names in options.values() for name in names]
                raise unknown_setting(key, known, f" of {' or '.join(options)}")
            print(f"Note: {key} does not apply to {', '.join(options)}.", file=sys.stderr)


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise InputError(f"Cannot read this line of `sweep`: {line}\n{error}.") from None


def _narrowed(lines: list[Line], choices: list[str]) -> list[Line]:
    """If some of a part's lines name an option that the command line chose, those that name others go."""
    for choice in choices:
        group = parse(choice).key_or_group
        if any(choice in line.get(group, ()) for line in lines):
            lines = [line for line in lines if choice in line.get(group, [choice])]
    return lines


def _check_size(jobs: int) -> None:
    if jobs > MOST_JOBS:
        raise InputError(f"This sweep has more than {MOST_JOBS:,} jobs. Split it, or sweep fewer values.")
