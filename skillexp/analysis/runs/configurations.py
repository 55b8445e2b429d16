"""Configurations: all the trials that were run with the same settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from skillexp.analysis.runs.names import PROBLEM_GROUPS, SCHEDULE_GROUPS, Settings, frozen, group_of, grouped
from skillexp.scores import trial_regret

if TYPE_CHECKING:
    from skillexp.tracking.read import StoredRun

TRIAL_ARRAYS = (
    "eval_return",
    "optimal_return",
    "worst_return",
    "goal",
    "goal_cluster_size",
    "skill_steps",
    "unconverged_skills",
)


@dataclass(frozen=True, eq=False)
class Configuration:
    """A variant (a method with its settings) on a problem (a domain, task, and schedule)."""

    problem: str
    variant: str
    settings: Settings
    trial_ids: list[tuple[int, int]]  # (seed, trial index), in order
    arrays: Mapping[str, np.ndarray]  # `steps`, and `TRIAL_ARRAYS` with a row for each trial
    metrics: Mapping[str, float] = field(default_factory=dict)
    runs: Sequence["StoredRun"] = ()

    @property
    def method(self) -> str:
        return self.settings["method"]

    @property
    def trials(self) -> int:
        return len(self.trial_ids)

    @property
    def tasks_vary(self) -> bool:
        return self.settings["task"] != "default"

    @cached_property
    def mean_return(self) -> np.ndarray:
        return self.arrays["eval_return"].mean(axis=1)

    @cached_property
    def regret(self) -> np.ndarray:
        """Rounded, so that trials which never learn are tied and no test finds a difference in the noise."""
        arrays = self.arrays
        return trial_regret(arrays["eval_return"], arrays["optimal_return"], arrays["worst_return"]).round(12)

    @cached_property
    def variant_items(self) -> frozenset[tuple[str, object]]:
        return frozen(variant_part(self.settings))


def problem_part(settings: Settings) -> Settings:
    return {key: value for key, value in settings.items() if group_of(key) in PROBLEM_GROUPS}


def variant_part(settings: Settings) -> Settings:
    return {key: value for key, value in settings.items() if group_of(key) not in PROBLEM_GROUPS}


def without_schedule(settings: Settings) -> Settings:
    return {key: value for key, value in settings.items() if group_of(key) not in SCHEDULE_GROUPS}


def by_problem(configurations: Sequence[Configuration]) -> dict[str, list[Configuration]]:
    return grouped(configurations, lambda configuration: configuration.problem)


def suites(configurations: Sequence[Configuration]) -> dict[str, list[list[Configuration]]]:
    """For each task, a problem for each domain: what statistics across domains are taken over.

    A domain that was run on several schedules counts once, with the one that has the most trials.
    """
    result = {}
    for task, problems in grouped(
        by_problem(configurations).values(), lambda p: p[0].settings["task"]
    ).items():
        domains = grouped(problems, lambda p: frozen(without_schedule(problem_part(p[0].settings))))
        result[task] = [max(same, key=lambda p: sum(c.trials for c in p)) for same in domains.values()]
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
