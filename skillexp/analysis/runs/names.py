"""Names of variants and problems, which say how they differ and no more."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from skillexp.analysis.runs.settings import (
    TUNED,
    Frozen,
    Settings,
    frozen,
    group_of,
    grouped,
    is_number,
    spell,
    tuned_keys,
    varying,
    without,
)
from skillexp.tracking.format import FORMAT

TUNED_TO, NOT_TUNED = "tuned: ", "not tuned"
_FEW_SETTINGS = 3
_USUAL = {"change": "none", "format": FORMAT}  # a problem's name leaves these out
_BY_DOMAIN = object()  # in place of a value that is not the same on all of a variant's domains


class Variant(NamedTuple):
    """A method with its settings, as it ran on one problem. Equal `chosen` settings make one variant."""

    settings: Settings  # every value that was used
    chosen: Settings  # the method, and the settings that were not left at their defaults

    def without(self, *keys: str) -> Variant:
        return Variant(without(self.settings, *keys), without(self.chosen, *keys))


def name(head: str, settings: Settings, keys: Iterable[str]) -> str:
    """Such as `louvain (skills.level=2)`. Keys that `settings` lacks are passed over.

    Tuned settings are always named, and last: `louvain (tuned: agent.alpha=0.2)`.
    """
    tuned = [key for key in tuned_keys(settings) if key in settings]
    words = [spell(key, settings[key]) for key in keys if key in settings and key not in (TUNED, *tuned)]
    if TUNED in settings:
        values = ", ".join(spell(key, settings[key]) for key in tuned)
        words.append(TUNED_TO + values if values else NOT_TUNED)
    return joined(head, words)


def joined(head: str, words: Iterable[str]) -> str:
    text = ", ".join(filter(None, words))
    return f"{head} ({text})" if text else head


def parts_of(name: str) -> tuple[str, list[str]]:
    """What `joined` made this name from."""
    head, bracket, rest = name.partition(" (")
    return (head, rest[:-1].split(", ")) if bracket and rest.endswith(")") else (name, [])


def variant_names(variants: Sequence[Variant]) -> list[str]:
    """A different name for each different variant: its method, and the settings that set it apart.

    A default goes unsaid, unless few settings vary and it is one of several numbers that the method tried.
    """
    distinct = [_merged(same) for same in grouped(variants, lambda v: frozen(v.chosen)).values()]
    ever_chosen = {key for variant in distinct for key in variant.chosen} - {"method"}
    keys = [key for key in varying([v.settings for v in distinct]) if key in ever_chosen]
    keys = [key for key in keys if not key.endswith(".sha256")]  # the path usually tells files apart
    names: dict[Frozen, str] = {}
    for method, own in grouped(distinct, lambda variant: variant.chosen["method"]).items():
        by_agent = grouped(own, lambda variant: variant.settings.get("agent"))
        tried = {
            agent: _tried([v for v in same if TUNED not in v.chosen], keys)
            for agent, same in by_agent.items()
        }
        short = [_short_name(variant, keys, tried[variant.settings.get("agent")]) for variant in own]
        if len(set(short)) < len(own):
            differing = varying([v.chosen for v in own], absence_counts=True)
            short = [name(method, v.chosen, sorted({*keys, *differing})) for v in own]
        names |= {frozen(variant.chosen): text for variant, text in zip(own, short, strict=True)}
    return [names[frozen(variant.chosen)] for variant in variants]


def _tried(variants: Sequence[Variant], keys: Sequence[str]) -> set[str]:
    """The settings that one method and agent were run with several values of; none if many `keys` vary."""
    tried = set(varying([v.settings for v in variants])) & {key for v in variants for key in v.chosen}
    return tried if sum(key in tried or group_of(key) != "method" for key in keys) <= _FEW_SETTINGS else set()


def _short_name(variant: Variant, keys: Sequence[str], tried: set[str]) -> str:
    settings, chosen = variant
    numbers = {key for key in tried if is_number(settings.get(key))}
    # Naming only some defaults would mislead.
    if TUNED in chosen or any(settings.get(key) is _BY_DOMAIN for key in tried):
        numbers = set()
    return name(chosen["method"], settings, [key for key in keys if key in chosen or key in numbers])


def _merged(same: Sequence[Variant]) -> Variant:
    """One variant, from its appearances on several problems."""
    settings: dict[str, Any] = {}
    for variant in same:
        for key, value in variant.settings.items():
            settings[key] = value if settings.get(key, value) == value else _BY_DOMAIN
    return Variant(settings, same[0].chosen)


def problem_names(problems: Sequence[Settings]) -> list[str]:
    """A different name for each different problem. A schedule that follows from the domain goes unsaid."""
    task = ["task"] if any(settings["task"] != "default" for settings in problems) else []
    names: dict[Frozen, str] = {}
    distinct = {frozen(settings): settings for settings in problems}.values()
    for domain, family in grouped(distinct, lambda settings: settings["domain"]).items():
        own = _domain_keys(family)
        for alike in grouped(family, lambda s: name("", s, [*own, *_USUAL])).values():  # noqa: B023
            unusual = [key for key, usual in _USUAL.items() if alike[0].get(key, usual) != usual]
            rest = [key for key in varying(alike, True) if key not in own + task]
            if len({frozen(without(s, "change.checksum")) for s in alike}) == len(alike):
                rest = [key for key in rest if key != "change.checksum"]  # The paths tell the phases apart.
            names |= {frozen(s): name(domain, s, own + task + unusual + rest) for s in alike}
    return [names[frozen(settings)] for settings in problems]


def _domain_keys(family: Sequence[Settings]) -> list[str]:
    """The settings that tell these problems' domains apart. One that a whole format lacks does not."""
    keys = set(varying(family))
    for same_format in grouped(family, lambda settings: settings.get("format")).values():
        keys.update(varying(same_format, absence_counts=True))
    first = ["domain.id", "domain.path"]
    return first + sorted(key for key in keys - {*first, "domain.sha256"} if group_of(key) == "domain")
