"""The storage format: its number, and the tags that say what a run is."""

from collections.abc import Mapping

FORMAT = 2  # of the runs that are written
READABLE = ("1", "2")

_NO_DEFAULT = "???"


def variant_tags(variant_code: Mapping[str, str]) -> dict[str, str]:
    return {f"skillexp.code.{group}": digest for group, digest in variant_code.items()}


def variant_code_of(tags: Mapping[str, str]) -> dict[str, str]:
    return _under("skillexp.code.", tags)


def default_tags(params: Mapping[str, str], defaults: Mapping[str, str]) -> dict[str, str]:
    """Most params are at their defaults, so only the others get a tag."""
    differing = (key for key in params if params[key] != defaults.get(key))
    return {f"skillexp.default.{key}": defaults.get(key, _NO_DEFAULT) for key in differing}


def defaults_of(params: Mapping[str, str], tags: Mapping[str, str]) -> dict[str, str]:
    defaults = {**params, **_under("skillexp.default.", tags)}
    return {key: text for key, text in defaults.items() if text != _NO_DEFAULT}


def _under(prefix: str, tags: Mapping[str, str]) -> dict[str, str]:
    return {key.removeprefix(prefix): value for key, value in tags.items() if key.startswith(prefix)}
