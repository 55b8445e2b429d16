"""Rewriting the command line for Hydra, which would refuse or misread some of what users type."""

import os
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

_NAME_KEY = re.compile(r"\+*(tracking\.experiment|domain\.(start|goal|id)|\w+\.path)")
# A bare word that Hydra would not give back as it was typed, such as 1.10, 007, 2027_01_02 or true.
_MISREAD = re.compile(r"(?<![^\[, ])(?!(?:null|0|[1-9]\d*)(?![^\], ]))[-+\w.]+(?![^\], ])")
_FLAG_WITH_VALUE = re.compile(r"--(config-\w+|cfg|package|info|experimental-rerun)|-(c[dnp]?|p|i)")


@cache
def parse(text: str) -> Override:
    return OverridesParser.create().parse_overrides([text])[0]


def for_hydra(text: str) -> str:
    """An override as Hydra must be given it. Text such as `my map (2).txt` needs no quotes of its own."""
    key, equals, value = text.partition("=")
    if (name := key.lstrip("+")) in (*OPTION_GROUPS, "skills", "task", "experiment"):  # Each has a default.
        key = "experiment@_global_" if name == "experiment" else name  # Then a preset needs no @package line.
    elif name != key and "." in name:  # In a sweep, some options may have the key already.
        key = f"++{name}"
    is_name = _NAME_KEY.fullmatch(key) and re.fullmatch(r"(?:[-+\w.,\[\]]|, )+", value)
    attempts = [_MISREAD.sub(r"'\g<0>'", value) if is_name else value]
    if equals and not value.startswith(("[", "{", "'", '"')):
        as_text = QuotedString(value, Quote.double).with_quotes()
        attempts.insert(0 if key in ("filter", "baseline", "out", "run") and value != "null" else 1, as_text)
    for attempt in attempts:
        with suppress(OverrideParseException):
            return str(parse(key + equals + attempt).input_line)
    raise InputError(f"Cannot read {text!r}. Write key=value, key=[a,b] or key={{a:1}}.")


def rewrite_command_line() -> tuple[list[str], dict[str, str]]:
    """Put the overrides first, as Hydra 1.3 needs them together. Returns them, and each flag's value."""
    overrides, flags, words = [], {}, iter(sys.argv[1:])
    for word in words:
        if word.startswith("-"):
            flag, _, value = word.partition("=")
            flags[flag] = next(words, "") if _FLAG_WITH_VALUE.fullmatch(word) else value
        elif word != "experiment=null":
            overrides.append(for_hydra(word))
    for number, text in enumerate(overrides):  # Hydra prints and saves overrides, so it gets no password.
        if re.match(r"\+*tracking\.uri=(?!.*\$\{).*[@?]", text) and not parse(text).is_sweep_override():
            os.environ["SKILLEXP_TRACKING_URI"] = str(parse(text).value())
            overrides[number] = "tracking.uri=${oc.env:SKILLEXP_TRACKING_URI}"
    sys.argv[1:] = [*overrides, *(word for pair in flags.items() for word in pair if word)]
    return overrides, flags


def check_folder(folder: Path, overrides: list[str]) -> None:
    """Hydra would pass over these faults in a user's files, or give a traceback."""
    for file in [*folder.glob("*.yaml"), *folder.glob("*/*.yaml"), *folder.glob("hydra/*/*.yaml")]:
        group, content, ours = file.parent.name, file.read_bytes(), CONF / file.relative_to(folder)
        if content != ours.read_bytes() if ours.exists() else file.stem in OPTIONS.get(group, ()):
            raise InputError(f"{file} has the name of a built-in file, so Hydra would ignore it. Rename it.")
        if file.stem in str(overrides) and content.decode(errors="ignore").encode() != content:
            raise InputError(f"The file of {group}={file.stem} is not UTF-8. Save it as that.")
