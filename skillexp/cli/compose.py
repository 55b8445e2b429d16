"""Composing many configurations quickly.

Hydra takes a tenth of a second for each job, mostly to read and merge its own settings. Here it reads each
file once and composes each combination of options once; values are then set in plain dictionaries. This
needs parts of Hydra that are not public, which is why its version is held at 1.3.
"""

import copy
import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.core.utils import JobRuntime, setup_globals
from hydra.errors import OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue

from skillexp.errors import InputError

Config = dict[str, Any]

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds conf/ inside the package, and a checkout beside it.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


@cache
def parse(text: str) -> Override:
    """A value that Hydra's grammar has no room for, such as `my map (2).txt`, is taken as text."""
    key, equals, value = text.partition("=")
    as_text = f"{key}={QuotedString(value, Quote.double).with_quotes()}"
    for attempt in (text, as_text) if equals and not value.startswith(("[", "{", "'", '"')) else (text,):
        with suppress(OverrideParseException):
            return OverridesParser.create().parse_overrides([attempt])[0]
    raise InputError(f"Cannot read {text!r}. Write key=value, key=[a,b] or key={{a:1}}.")


def flatten(config: Config, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, dict) and all(str(inner).isidentifier() for inner in value):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def unknown_setting(key: str, known: Iterable[str], where: str = "") -> InputError:
    close = difflib.get_close_matches(key, list(known), n=1, cutoff=0.8)
    cure = f"Did you mean {close[0]}?" if close else "See --help."
    return InputError(f"{key} is not a setting{where}. {cure}")


def assign(config: Config, key: str, value: Any) -> None:
    *parents, last = key.split(".")
    for parent in parents:
        if config.get(parent) is None:
            config[parent] = {}
        config = config[parent]
        if not isinstance(config, dict):
            raise InputError(f"{key} is not a setting. See --help.")
    if isinstance(value, dict) and isinstance(config.get(last), dict):
        value = config[last] | value
    config[last] = value


def apply(config: Config, override: Override) -> None:
    """Set or delete one value. With or without +, the caller checks afterwards that its key is known."""
    key = override.key_or_group
    if not override.is_delete():
        assign(config, key, override.value())
        return
    *parents, last = key.split(".")
    try:
        for parent in parents:
            config = config[parent]
        del config[last]
    except (KeyError, TypeError):
        raise InputError(f"{key} is not set, so it cannot be deleted.") from None


def resolved(config: Config) -> Config:
    """A copy with its interpolations filled in."""
    try:
        return OmegaConf.to_container(OmegaConf.create(config), resolve=True, throw_on_missing=True)  # type: ignore[return-value]
    except MissingMandatoryValue as error:
        raise InputError(f"{error.full_key} has no default. Add {error.full_key}=… to the command.") from None


class Composer:
    """The configuration files of one command: the built-in ones, and those in the user's folders."""

    def __init__(self, name: str, folders: Sequence[Path], overrides: Sequence[str]) -> None:
        version.setbase("1.3")
        setup_globals()
        JobRuntime().set("name", name)
        search_path = create_config_search_path(str(CONF))
        for folder in folders:
            _check_folder(folder)
            search_path.prepend("command-line", f"file://{folder}", SearchPathQuery(provider="schema"))
        self.name = name
        self.loader = ConfigLoaderImpl(search_path)
        for_hydra = [text for text in overrides if parse(text).is_hydra_override()]
        self._files = self.loader._parse_overrides_and_create_caching_repo(name, for_hydra)[1]
        self._composed: dict[tuple[str, ...], Config] = {}
        self.options = cache(self._files.get_group_options)
        self.is_group = cache(self._files.group_exists)

    def chooses_option(self, override: Override) -> bool:
        return self.is_group(override.key_or_group) and not isinstance(override.value(), dict)

    def compose(self, choices: Sequence[str]) -> Config:
        """The files merged for these `group=option` overrides, with the options under `hydra.choices`."""
        key = tuple(choices)
        if key not in self._composed:
            self._composed[key] = self._merge(
                [self._choice(text) for text in choices if text != "experiment=null"]
            )
        return copy.deepcopy(self._composed[key])

    def compose_in_full(self, overrides: list[str]) -> DictConfig:
        """Hydra's own slow way, with all of its settings."""
        texts = [
            self._choice(text).input_line if self.chooses_option(parse(text)) else text for text in overrides
        ]
        return self.loader.load_configuration(self.name, list(map(str, texts)), RunMode.RUN)

    def _choice(self, text: str) -> Override:
        override = parse(text.lstrip("+"))  # Every group is in the defaults list already.
        group, option = override.key_or_group, str(override.value())
        if override.is_delete() or not self._files.config_exists(f"{group}/{option}"):
            cure = (
                "joblib and submitit need the extras skillexp[joblib] and skillexp[slurm]."
                if group == "hydra/launcher"
                else "For an option of your own, give its folder with --config-dir."
            )
            raise InputError(
                f"{group} must be one of {', '.join(self.options(group))}, not {option!r}.\n{cure}"
            )
        return override

    def _merge(self, choices: list[Override]) -> Config:
        try:
            found = create_defaults_list(
                self._files, self.name, choices, prepend_hydra=True, skip_missing=False
            )
        except UnicodeDecodeError:
            named = " ".join(str(choice.input_line) for choice in choices) or self.name
            raise InputError(f"A YAML file of {named} is not UTF-8. Save it as that.") from None
        parts = []
        for default in found.defaults:
            if str(default.config_path).startswith("experiment/"):
                default.package = ""  # Also where its `@package` line is missing, or hidden by a BOM.
            if not str(default.config_path).startswith("hydra/"):
                parts.append(self.loader._load_single_config(default, self._files).config)
        config: Config = OmegaConf.to_container(OmegaConf.merge(*parts))  # type: ignore[assignment]
        assign(config, "hydra.choices", dict(found.overrides.known_choices))
        return config


def _check_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"The configuration folder {folder} does not exist.")
    for built_in in CONF.rglob("*.yaml"):
        own = folder / built_in.relative_to(CONF)
        if own.exists() and own.read_bytes() != built_in.read_bytes():
            raise InputError(f"{own} has the name of a built-in file, so Hydra would ignore it. Rename it.")
