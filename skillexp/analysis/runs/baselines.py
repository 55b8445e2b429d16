"""Which configuration each one is compared with."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skillexp.analysis.runs.configurations import Configuration, by_problem, nearest_defaults_first
from skillexp.analysis.runs.settings import parse
from skillexp.errors import InputError

USUAL_BASELINES = ("primitive", "louvain")
_SETTING = re.compile(r"([\w.]+)=(\[[^\]]*\]|[^\s,)]+)")
_MOST_NAMES = 8


@dataclass(frozen=True)
class Baseline:
    """The configurations that one name stands for."""

    name: str
    members: frozenset[Configuration]

    def among(self, configurations: Sequence[Configuration]) -> list[Configuration]:
        """Those of the configurations that are its own, nearest the defaults first."""
        return nearest_defaults_first([c for c in configurations if c in self.members])


def find_baselines(
    configurations: Sequence[Configuration], names: str | Sequence[str] | None
) -> list[Baseline]:
    """The baseline for each name: a method, a variant's name, or such as `louvain agent.n_step=true`."""
    if not names:
        names = _usual_baseline(configurations)
    names = [names] if isinstance(names, str) else names
    return [_find(configurations, name) for name in dict.fromkeys(map(str, names))]


def _usual_baseline(configurations: Sequence[Configuration]) -> str:
    """The method that takes part in the most problems where there is something to compare."""
    problems = [problem for problem in by_problem(configurations).values() if len(problem) > 1]
    counts = Counter(method for problem in problems for method in {c.method for c in problem})
    methods = dict.fromkeys(c.method for c in configurations)
    candidates = [*(method for method in USUAL_BASELINES if method in methods), *methods]
    return max(candidates, key=lambda method: counts[method])


def _find(configurations: Sequence[Configuration], name: str) -> Baseline:
    method = _SETTING.sub("", name).strip(" ,()")
    wanted = {(key, parse(key, text)) for key, text in _SETTING.findall(name)}
    found = (
        [c for c in configurations if c.method == name]
        or [c for c in configurations if c.variant in (name, c.labels.rename(name))]
        or [c for c in configurations if c.labels.rename(c.method) == name]
        or [c for c in configurations if c.method == method and wanted <= c.variant_items]
    )
    if not found:
        known = [c.variant for c in configurations if c.method == method] or [
            c.method for c in configurations
        ]
        choices = "; ".join(list(dict.fromkeys(known))[:_MOST_NAMES])
        raise InputError(f"baseline={name} matches none of the runs. Name a method or a variant: {choices}.")
    return Baseline(found[0].labels.rename(name), frozenset(found))


def nearest(configuration: Configuration, candidates: Sequence[Configuration]) -> Configuration:
    """The first of the candidates that share the most settings with `configuration`.

    A method's own settings do not count, since another method's of the same name mean something else. Tuned
    meets tuned, whatever else they share.
    """
    items = {item for item in configuration.variant_items if not item[0].startswith("method.")}
    return max(
        candidates,
        key=lambda other: (other.is_tuned == configuration.is_tuned, len(other.variant_items & items)),
    )


def pairs(
    configurations: Sequence[Configuration], baselines: Sequence[Baseline]
) -> Iterator[tuple[Configuration, Configuration]]:
    """Each configuration, once with each baseline on its problem.

    Another method meets the baseline's variant whose settings are most like its own. The baseline's own
    variants meet the one nearest the defaults.
    """
    for problem in by_problem(configurations).values():
        met = set()
        for baseline in baselines:
            candidates = baseline.among(problem)
            for one in problem if candidates else []:
                other = candidates[0] if one in baseline.members else nearest(one, candidates)
                if other is not one and frozenset((one, other)) not in met:
                    met.add(frozenset((one, other)))
                    yield one, other
