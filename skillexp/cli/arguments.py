"""Rewriting the command line for Hydra, which would refuse or misread some of what users type."""

import argparse
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import OverrideParseException

from skillexp.cli.config import CONF, OPTION_GROUPS
from skillexp.errors import InputError
from skillexp.settings import OPTIONS

GROUPS = (*OPTION_GROUPS, "skills", "task", "experiment")
# Hydra reads 1.10 as 1.1 and 2027_01_02 as 20270102, which is wrong for a name.
_NAME_KEYS = re.compile(r"\+*(tracking\.experiment|domain\.(start|goal|id)|\w+\.path)")
_BARE_WORD = re.compile(r"(?<![^\[, ])[-+\w.]+(?![^\], ])")
# Hydra's flags that take a value, with their short forms.
_FLAGS = {
    "config-dir": "cd",
    "config-name": "cn",
    "config-path": "cp",
    "cfg": "c",
    "package": "p",
    "info": "i",
}


@cache
def parse(text: str) -> Override:
    return OverridesParser.create().parse_overrides([text])[0]


def _keeping_spelling(word: re.Match[str]) -> str:
    return word[0] if word[0] == "null" or str(parse(f"key={word[0]}").value()) == word[0] else f"'{word[0]}'"


def for_hydra(text: str) -> str:
    """An override as Hydra must be given it. Text such as `my map (2).txt` needs no quotes of its own."""
    key, equals, value = text.partition("=")
    if (name := key.lstrip("+")) in GROUPS and not value.startswith("{"):  # Each is in the defaults already.
        key = "experiment@_global_" if name == "experiment" else name  # Then a preset needs no @package line.
    elif name != key and "." in name:  # In a sweep, some options may have the key already.
        key = f"++{name}"
    attempts = [value]
    if equals and not value.startswith(("[", "{", "'", '"')):
        as_text = QuotedString(value, Quote.double).with_quotes()
        attempts = [as_text] if key in ("filter", "baseline", "out") and value != "null" else [value, as_text]
    if _NAME_KEYS.fullmatch(key) and re.fullmatch(r"(?:[-+\w.,\[\]]|, )+", value):
        with suppress(OverrideParseException):
            attempts.insert(0, _BARE_WORD.sub(_keeping_spelling, value))
    for attempt in attempts:
        with suppress(OverrideParseException):
            return str(parse(key + equals + attempt).input_line)
    raise InputError(f"Cannot read {text!r}. Write key=value, key=[a,b] or key={{a:1}}.")


def rewrite_command_line() -> argparse.Namespace:
    """Put the overrides in `sys.argv` first, as Hydra 1.3 needs them together, and return the flags."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--help", "-h", action="store_true")
    parser.add_argument("--multirun", "-m", action="store_true")
    for name, short in (_FLAGS | {"experimental-rerun": "rerun"}).items():
        parser.add_argument(f"--{name}", f"-{short}", nargs="?", const="all" if name == "info" else None)
    flags, rest = parser.parse_known_args()
    given = [f"--{name.replace('_', '-')}={value}" for name, value in vars(flags).items() if value]
    switches = [word for word in rest if word.startswith("-")]
    flags.overrides = [for_hydra(word) for word in rest if word not in (*switches, "experiment=null")]
    sys.argv[1:] = [*flags.overrides, *switches, *(flag.removesuffix("=True") for flag in given)]
    flags.folder = flags.config_dir and Path(flags.config_dir).resolve()
    if flags.folder:
        _check_folder(flags.folder, " ".join(rest))
    return flags


def _check_folder(folder: Path, overrides: str) -> None:
    if not folder.is_dir():
        raise InputError(f"The configuration folder {folder} does not exist. Correct --config-dir.")
    for file in [*folder.glob("*.yaml"), *folder.glob("*/*.yaml"), *folder.glob("hydra/*/*.yaml")]:
        group, content, ours = file.parent.name, file.read_bytes(), CONF / file.relative_to(folder)
        if content != ours.read_bytes() if ours.exists() else file.stem in OPTIONS.get(group, ()):
            raise InputError(f"{file} has the name of a built-in file, so Hydra would ignore it. Rename it.")
        if file.stem in overrides and content.decode(errors="ignore").encode() != content:
            raise InputError(f"The file of {group}={file.stem} is not UTF-8. Save it as that.")
