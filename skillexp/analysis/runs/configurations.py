"""Configurations: all the trials that were run with the same settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from skillexp.analysis.runs.labels import Labels
from skillexp.analysis.runs.names import Variant
from skillexp.analysis.runs.settings import (
    TUNED,
    Frozen,
    Settings,
    frozen,
    grouped,
    problem_part,
    variant_part,
    without_schedule,
)
from skillexp.analysis.runs.versions import VERSION_KEYS
from skillexp.scores import trial_regret
from skillexp.tracking.format import FORMAT
from skillexp.tracking.read import StoredRun

# The arrays that have a row for each trial. A run may lack those about the optimum, or about success.
TRIAL_ARRAYS = frozenset(
    ("eval_return", "eval_optimal", "eval_regret", "eval_success", "optimal_return", "worst_return")
) | {"goal", "goal_cluster_size", "skill_steps", "unconverged_skills", "states_seen", "backups"}
# These have a column for each rebuild too, with NaN where a trial had fewer than the others.
REBUILD_ARRAYS = frozenset(("rebuild_steps", "rebuild_states", "rebuild_survival"))


class Suite(NamedTuple):
    """What problems must share for a statistic to be taken across them."""

    task: str
    change: str
    format: int
    score: str  # regret, or failure


@dataclass(frozen=True, eq=False)
class Configuration:
    """A variant (a method with its settings) on a problem (a domain, task, change and schedule)."""

    problem: str
    variant: str
    settings: Settings  # every value that was used
    chosen: Settings  # the method, and those settings of the variant that were not left at their defaults
    trial_ids: list[tuple[int, int]]  # (seed, trial index), in order
    arrays: Mapping[str, np.ndarray]  # as in curves.npz
    runs: Sequence[StoredRun] = ()
    format: int = FORMAT
    departures: int = 0  # how many of the variant's settings are not defaults, on the domain where fewest are
    equal_variants: Sequence[str] = ()  # those that spell out values which on this problem are the defaults
    seconds: Mapping[str, float] = field(default_factory=dict)  # each stage's wall time, for all the trials
    # `Labels.apply` fills in the rest.
    labels: Labels = field(default_factory=Labels)
    family: str = ""  # Variants of one family share a colour. It is the method, as a rule.
    colour: str = ""
    place: tuple[int, ...] = ()  # of the variant, in the user's order

    @property
    def method(self) -> str:
        return self.settings["method"]

    @property
    def trials(self) -> int:
        return len(self.trial_ids)

    @property
    def is_tuned(self) -> bool:
        """Whether its settings came from best.yaml."""
        return TUNED in self.settings

    @property
    def tasks_vary(self) -> bool:
        return self.settings["task"] != "default"

    @property
    def change_steps(self) -> np.ndarray:
        """The training steps before each change of the world, which are the same in every trial."""
        return self.arrays.get("change_steps", np.empty(0, int))

    @cached_property
    def scores(self) -> dict[str, np.ndarray]:
        """Each trial's mean `return`; and where they exist its `regret`, `success` and `failure`.

        They are rounded, so that trials which never learn are tied and no test finds a difference among them.
        """
        arrays = self.arrays
        scores = {"return": arrays["eval_return"].mean(axis=1)}
        if (regret := arrays.get("eval_regret")) is not None:
            scores["regret"] = regret.mean(axis=1) if self.format == 1 else trial_regret(regret)
        if (success := arrays.get("eval_success")) is not None:
            scores |= {"success": success.mean(axis=1), "failure": 1 - success.mean(axis=1)}
        return {name: values.round(12) for name, values in scores.items()}

    @property
    def suite(self) -> Suite | None:
        """None if it has only returns, which have no scale in common with another domain's."""
        score = next((name for name in ("regret", "failure") if name in self.scores), None)
        return Suite(self.settings["task"], self.settings["change"], self.format, score) if score else None

    @cached_property
    def as_variant(self) -> Variant:
        return Variant(variant_part(self.settings), self.chosen)

    @cached_property
    def variant_items(self) -> Frozen:
        return frozen(self.as_variant.settings)

    @cached_property
    def distance_from_defaults(self) -> tuple[int, int]:
        """For sorting: the fewest departures first, and among equals the latest version of the code."""
        return self.departures, -sum(int(self.chosen[key][1:]) for key in VERSION_KEYS if key in self.chosen)

    def metric(self, key: str) -> float:
        """The mean of a stored metric over the trials of the runs that have it; NaN if none has."""
        having = [run for run in self.runs if key in run.metrics]
        trials = sum(run.trials for run in having)
        return sum(run.metrics[key] * run.trials for run in having) / trials if trials else np.nan


def name_columns(configuration: Configuration) -> dict[str, Any]:
    """The columns that say which configuration a row is about."""
    c = configuration
    return {"domain": c.settings["domain"], "method": c.method, "problem": c.problem, "variant": c.variant}


def by_problem(configurations: Sequence[Configuration]) -> dict[str, list[Configuration]]:
    return grouped(configurations, lambda configuration: configuration.problem)


def nearest_defaults_first(configurations: Sequence[Configuration]) -> list[Configuration]:
    return sorted(configurations, key=lambda c: c.distance_from_defaults)


def suites(configurations: Sequence[Configuration]) -> dict[Suite, list[list[Configuration]]]:
    """Each suite's problems, one for each domain, as lists of their configurations.

    A domain that was run on several schedules counts once, with the one that has the most trials.
    """
    result = {}
    for suite, own in grouped(configurations, lambda c: c.suite).items():
        if suite:
            problems = by_problem(own).values()
            domains = grouped(problems, lambda p: frozen(without_schedule(problem_part(p[0].settings))))
            result[suite] = [max(same, key=lambda p: sum(c.trials for c in p)) for same in domains.values()]
    return result


def align(configurations: Sequence[Configuration]) -> tuple[list[np.ndarray], bool]:
    """The rows of each that a comparison uses, and whether those rows are paired.

    Trials pair by seed and index. Where each trial has its own task, pairs are worth more than the trials
    that have no partner. Where all have one task, no trial is left out.
    """
    shared = set.intersection(*(set(c.trial_ids) for c in configurations))
    complete = all(c.trials == len(shared) for c in configurations)
    if complete or (configurations[0].tasks_vary and len(shared) > 1):
        rows = [np.flatnonzero([trial in shared for trial in c.trial_ids]) for c in configurations]
        goals = np.array([c.arrays["goal"][own] for c, own in zip(configurations, rows, strict=True)])
        if (goals == goals[0]).all():  # other code may have drawn other tasks
            return rows, True
    return [np.arange(c.trials) for c in configurations], False
