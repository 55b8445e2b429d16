"""Telling the settings that a user chose from those that were left at their defaults."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import fields
from itertools import combinations
from typing import Any

from skillexp.analysis.runs.names import Variant
from skillexp.analysis.runs.settings import (
    PARTS,
    Frozen,
    Settings,
    frozen,
    group_of,
    grouped,
    only,
    parse,
    problem_part,
    tuned_keys,
    variant_part,
)
from skillexp.settings import OPTIONS
from skillexp.tracking.read import StoredRun

DEFAULT_OPTIONS = {"agent": "option_q", "model": "known", "change": "none"}  # of the runs that store none
# Defaults that suit the domain: the parts of a variant, and those of their settings that default to None.
FOLLOW_DOMAIN = frozenset((*PARTS, "skills", "skills.structure")) | frozenset(
    option.prefix + item.name
    for group in PARTS
    for option in OPTIONS[group].values()
    for item in fields(option)  # type: ignore[arg-type]
    if item.default is None
)

# Runs of format 1 do not store their defaults. These are that release's, and must not follow later changes.
_FORMAT_1 = {
    "wavelet": {"scale": 0.5, "laplacian": "combinatorial", "samples": 25, "t_max": 100},
    "clustering": {"levels": "louvain", "linkage": "average"},
    "louvain": {"resolution": 0.05, "skip_levels": 1, "engine": "python_louvain"},
    "skills": {"structure": "hierarchical", "level": None, "depth": None, "budget": 2000},
    "agent": {"alpha": 0.4, "gamma": 1, "epsilon": 0.1, "initial_value": 0, "n_step": False},
}
_FORMAT_1_METHODS = {
    "auto": {"near": 48, "width": 256, "rings": None, "nested": True},
    "eigenoptions": {"vectors": 16, "gamma": 0.9},
    "covering": {"pairs": 8},
    "node_betweenness": {"reach": 30},
}


def stored_settings(run: StoredRun) -> dict[str, Any]:
    """The settings that decide a run's results, but for `seed` and `trials`."""
    ignored = ("seed", "trials", "skills") if run.params.get("skills") == "none" else ("seed", "trials")
    return DEFAULT_OPTIONS | {key: parse(key, text) for key, text in run.params.items() if key not in ignored}


def stored_variants(runs: Sequence[StoredRun], everyone: Sequence[Settings]) -> list[Variant]:
    """The variant of each run, given its settings. The runs come in the order in which they were requested.

    Each method and agent has its own defaults, and a problem may have its own for the built-in agents. If an
    edit changed a default, the latest counts for all runs, or two values would pass for the same.
    """
    scopes = []
    latest: dict[Hashable, Any] = {}
    for run, settings in zip(runs, everyone, strict=True):
        defaults, problem = _defaults(run), frozen(problem_part(settings))
        keys = (defaults.keys() & settings.keys()).difference(tuned_keys(settings))  # Tuning chose those.
        scopes.append({key: _scope(key, run, settings, problem) for key in keys})
        latest |= {scope: defaults[key] for key, scope in scopes[-1].items()}
    return [
        Variant(own, {key: value for key, value in own.items() if key not in at or value != latest[at[key]]})
        for own, at in zip(map(variant_part, everyone), scopes, strict=True)
    ]


def _scope(key: str, run: StoredRun, settings: Settings, problem: Frozen) -> Hashable:
    """A key, with all that its default depends on."""
    group = group_of(key)
    if group == "abstraction" or key in PARTS:
        return key, key in PARTS or settings["abstraction"], problem
    owner = settings[group if group in PARTS else "method"]
    if key in FOLLOW_DOMAIN and (group != "agent" or owner in OPTIONS["agent"]):
        return (
            key,
            (group == "agent" or key == "skills") and owner,
            problem,
            run.domain_checksum,
            frozen(only(settings, "abstraction")),
        )
    return key, owner, run.format


def _defaults(run: StoredRun) -> dict[str, Any]:
    if run.format == 1:
        groups: dict[str, Any] = _FORMAT_1 | {"method": _FORMAT_1_METHODS.get(run.params["method"], {})}
        stored = {f"{group}.{name}": value for group, own in groups.items() for name, value in own.items()}
    else:
        given = {key: text for key, text in run.defaults.items() if "." in key or key in PARTS}
        stored = variant_part({key: parse(key, text) for key, text in given.items()})
        stored["skills"] = run.defaults.get("skills") or "planned"
    return DEFAULT_OPTIONS | {"skills": "planned"} | stored


def with_swept_defaults(variants: Sequence[Variant]) -> list[Variant]:
    """The variants, in which a domain's default counts as chosen if it was one value of a sweep.

    Sweep agent.gamma=0.99,1 over two domains whose defaults are 0.99 and 1. Each value is a default on one
    domain, and yet the variants are the two values. So a variant gives way if, on every one of its domains,
    it equals a variant that spells out more. A method that simply ran at its defaults does not.
    """
    readings = readings_of(variants)
    spelled_out: dict[Frozen, set[str]] = {}  # for each reading, the keys that some variant of it did choose
    for variant, own in zip(variants, readings, strict=True):
        for reading in own:
            spelled_out.setdefault(frozen(reading), set()).update(variant.chosen)
    result = list(variants)
    for same in grouped(range(len(variants)), lambda index: frozen(variants[index].chosen)).values():
        fuller = [[r for r in readings[index][1:] if spelled_out[frozen(r)] >= r.keys()] for index in same]
        if all(fuller):
            for index, own in zip(same, fuller, strict=True):
                result[index] = Variant(variants[index].settings, own[-1])
    return result


def readings_of(variants: Sequence[Variant]) -> list[list[Settings]]:
    """For each variant, what the user may have typed: its chosen settings, then ever more of the defaults.

    Only those defaults count that follow the domain, and for which some variant has a value of its own.
    """
    swept = FOLLOW_DOMAIN & {key for variant in variants for key in variant.chosen}

    def readings(settings: Settings, chosen: Settings) -> Iterator[Settings]:
        following = sorted(swept & settings.keys() - chosen.keys())
        for count in range(len(following) + 1):
            for keys in combinations(following, count):
                yield {**chosen, **{key: settings[key] for key in keys}}

    return [list(readings(*variant)) for variant in variants]
