"""Each entrant's best settings, over all the problems on which it was tuned."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from skillexp.analysis.runs.configurations import Configuration, by_problem, nearest_defaults_first
from skillexp.analysis.runs.settings import grouped, tuned_keys, varying
from skillexp.analysis.runs.versions import VERSION_KEYS
from skillexp.analysis.statistics.standings import score_of

Loss = Callable[[Configuration], float]


class Choice(NamedTuple):
    """The best variant of one entrant."""

    entrant: str
    winner: list[Configuration]  # on each problem that counted
    keys: list[str]  # the settings that were tuned
    losses: list[float]  # of each variant that ran on those problems: the mean of `_loss_on`, the least first
    left_out: int  # how many variants did not

    @property
    def compared(self) -> int:
        return len(self.losses)


def best_settings(
    configurations: Sequence[Configuration], entrant: Mapping[str, str], score: str | None = None
) -> list[Choice]:
    """A choice for each entrant whose code is the latest.

    Runs of tuned settings are tests, and never take part in tuning. Their settings are passed on as they are,
    for a method that has no other runs.
    """
    losses = {name: _loss_on(problem, score) for name, problem in by_problem(configurations).items()}
    tuning = {_kind(c) for c in configurations if not c.is_tuned}
    own = [c for c in _latest(configurations) if not (c.is_tuned and _kind(c) in tuning)]
    entrants = grouped(sorted(own, key=lambda c: c.place), lambda c: entrant[c.variant])
    return [_choose(name, same, lambda c: losses[c.problem](c)) for name, same in entrants.items()]


def _kind(c: Configuration) -> tuple[object, ...]:
    return c.method, c.chosen.get("agent"), c.chosen.get("model")


def _latest(configurations: Sequence[Configuration]) -> list[Configuration]:
    """Those with the latest version of their method's code and their agent's."""
    own = list(configurations)
    for key in VERSION_KEYS:
        group = key.removesuffix(".version")
        versions = {c: int(c.chosen.get(key, "v0")[1:]) for c in own}
        last = {c.settings[group]: versions[c] for c in sorted(own, key=versions.__getitem__)}
        own = [c for c in own if versions[c] == last[c.settings[group]]]
    return own


def _loss_on(problem: Sequence[Configuration], wanted: str | None) -> Loss:
    """A score from 0 (best) to 1 that means much the same on every problem: regret, or the share of failures.

    Returns are put on such a scale by the highest and the lowest point of the problem's mean curves.
    """
    score = score_of(problem, wanted)
    if score != "return":
        return lambda c: float(c.scores["regret" if score == "regret" else "failure"].mean())
    curves = [c.arrays["eval_return"].mean(axis=0) for c in problem if not c.is_tuned]
    points = np.concatenate(curves or [np.zeros(1)])
    return lambda c: float((points.max() - c.scores["return"].mean()) / (np.ptp(points) or 1))


def _choose(name: str, own: Sequence[Configuration], loss: Loss) -> Choice:
    """Only variants that ran on the same problems can be compared: those that ran on the most."""
    problems = list(by_problem(own).values())
    swept = [c for problem in problems if len(problem) > 1 for c in problem] or own
    variants = grouped(nearest_defaults_first(swept), lambda c: c.variant)  # A tie goes to the defaults.
    for c in swept:
        for variant in variants.keys() & c.equal_variants:
            variants[variant].append(c)
    by_coverage = grouped(variants.values(), lambda same: frozenset(c.problem for c in same)).values()
    rivals = max(by_coverage, key=lambda alike: (len(alike) > 1, len(alike[0]), len(alike)))
    means = [float(np.mean([loss(c) for c in same])) for same in rivals]
    winner = rivals[int(np.argmin(means))]
    keys = set(tuned_keys(winner[0].settings))
    for problem in by_problem([c for same in rivals for c in same]).values():
        keys.update(varying([c.as_variant.settings for c in problem]))
    keys &= {key for same in rivals for c in same for key in c.chosen}  # Other defaults follow those.
    # A default that follows the domain may win, and has no one value to pass on.
    keys = (keys & winner[0].settings.keys()) - set(varying([c.settings for c in winner]))
    settings = sorted(key for key in keys if not key.endswith(".sha256"))
    return Choice(name, winner, settings, sorted(means), len(variants) - len(rivals))
