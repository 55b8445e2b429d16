"""What a run gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from skillexp.discovery.kinds import Discovery, Hierarchy
from skillexp.environments.environment import Environment
from skillexp.experiment.policy import greedy_actions
from skillexp.mdp.domain import Domain
from skillexp.mdp.task import Task
from skillexp.recipes import Recipe
from skillexp.scores import median_steps, recovery_steps, standard_error, trial_regret
from skillexp.settings import Evaluation, Skills, Training
from skillexp.skills.score import SkillScore
from skillexp.skills.table import SkillTable
from skillexp.worlds.replica import Replica


class LevelSummary(NamedTuple):
    """One level's skills. Level 0 is the actions."""

    level: int
    skills: float  # a mean over all trials, of which one that lacks the level has 0
    duration: float  # expected steps, as a mean over every skill and state where it can start
    success: float  # chance of ending at its target, likewise
    usage: float  # share of the agent's top-level choices in training, as a mean over all trials
    trials: float  # the share of trials that have this level
    exact: float = 1.0  # the share of those in which its size forced no approximation


class Snapshot(NamedTuple):
    """The world, and what the agent had made of it, at one moment of a trial."""

    step: int
    domain: Domain  # as it was then, on the states of all phases
    task: Task
    seen: np.ndarray  # bool [states]
    found: Discovery  # the latest; a hierarchy has the label −1 for the states that were not in its graph


@dataclass(frozen=True, eq=False)
class Trial:
    """One trial in full, as it ended. States are those of `domain`, which is the last phase of the world.

    In an environment, `domain` is the states that training met, with the outcomes that it counted.
    """

    domain: Domain
    task: Task
    found: Discovery
    skills: SkillTable
    values: np.ndarray  # the Q-value of each entry of `skills`
    agent: Any = None  # a user's own agent, or Sarsa(λ) with its weights, as training left it
    # Where skills grow or the world changes: the start, each rebuild, both sides of each change, and the end.
    snapshots: Sequence[Snapshot] = ()
    # [states]: how often training came to each. A known model counts them only for a trial that runs alone.
    visits: np.ndarray | None = None
    replica: Replica | None = None  # in an environment: what `play` needs to act there

    @property
    def hierarchy(self) -> Hierarchy | None:
        return self.found if isinstance(self.found, Hierarchy) else None

    @property
    def policy(self) -> dict[str, str]:
        """By name, the action that the greedy choice in each state begins with."""
        domain, actions = self.domain, greedy_actions(self.skills, self.values)
        return {
            domain.state_names[s]: domain.action_names[actions[s]]
            for s in np.flatnonzero(actions >= 0).tolist()
        }


@dataclass(frozen=True, eq=False)
class Result:
    """All trials of one run. Arrays have a row for each trial, except the two of steps."""

    domain: Domain | Environment = field(repr=False)
    task: str
    seed: int
    agent: Any  # this and the next six are the settings, with the domain's defaults filled in
    model: Any
    change: Any
    abstraction: Any  # None where there is a table
    training: Training
    evaluation: Evaluation
    skills: Skills
    recipes: dict[str, Recipe] = field(repr=False)  # of the method, and of a user's own agent
    only: int | None  # the number of the one trial, if that ran alone
    steps: np.ndarray  # [evaluations]: training steps before each
    eval_return: np.ndarray  # [trials, evaluations]
    # This, the regret and the two bounds below are None where there is no table.
    eval_optimal: np.ndarray | None  # [trials, evaluations]: the highest expected result at that time
    eval_regret: np.ndarray | None  # [trials, evaluations]
    eval_success: np.ndarray | None  # [trials, evaluations]: the share of runs that reached a goal
    train_steps: np.ndarray  # [epochs]
    train_return: np.ndarray  # [trials, epochs]: total reward in each epoch
    optimal_return: np.ndarray | None
    worst_return: np.ndarray | None
    goal: np.ndarray  # the task's goal; −1 unless there is exactly one
    goal_cluster_size: np.ndarray  # states in the goal's finest cluster; 0 without a goal or a hierarchy
    skill_steps: np.ndarray  # steps spent on learning the skills; 0 if they were planned
    unconverged_skills: np.ndarray
    change_steps: np.ndarray | None  # [changes]: training steps before each
    states_seen: np.ndarray | None  # under a learned model
    backups: np.ndarray | None  # made by a planning agent
    # These are [trials, the most rebuilds], with NaN where a trial had fewer; None if no trial had any.
    rebuild_steps: np.ndarray | None  # training steps before each rebuild
    rebuild_states: np.ndarray | None  # in the graph that the method was given
    rebuild_survival: np.ndarray | None  # the share of the method's skills that outlasted it
    levels: list[LevelSummary]
    skill_score: SkillScore | None  # each part's mean over trials; None without a known model
    seconds: dict[str, float]  # wall time of the stages hierarchy, skills and agent
    first: Trial = field(repr=False)

    @property
    def mean_return(self) -> float:
        return float(self.eval_return.mean())

    @property
    def final_return(self) -> float:
        return float(self.eval_return[:, -1].mean())

    @property
    def regret(self) -> float | None:
        """None where no exact optimum is known."""
        return None if self.eval_regret is None else float(trial_regret(self.eval_regret).mean())

    @property
    def mean_success(self) -> float | None:
        """None where the domain has no goal to reach."""
        return None if self.eval_success is None else float(self.eval_success.mean())

    @property
    def recovery_steps(self) -> np.ndarray | None:
        """[trials, changes]: steps until the policy was good again; ∞ for never, NaN if it never had been."""
        if self.change_steps is None or self.eval_regret is None:
            return None
        return recovery_steps(self.steps, 1 - self.eval_regret, self.change_steps)

    def arrays(self) -> dict[str, np.ndarray]:
        """What a stored run's curves.npz holds."""
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        if isinstance(self.domain, Domain) and self.domain.layout is not None and self.task != "default":
            arrays |= {"positions": self.domain.layout.positions, "cells": np.array(self.domain.layout.cells)}
        return arrays

    def metrics(self) -> dict[str, float]:
        """The single numbers that a stored run holds, by their names in MLflow."""
        metrics = {
            "mean_return": self.mean_return,
            "final_return": self.final_return,
            "optimal_return": None if self.optimal_return is None else self.optimal_return.mean(),
            "regret": self.regret,
            "mean_success": self.mean_success,
            "states": getattr(self.domain, "states", None),
            "skill_steps": self.skill_steps.mean(),
            "unconverged_skills": self.unconverged_skills.sum(),
        }
        means = {"states_seen": self.states_seen, "backups": self.backups, "survival": self.rebuild_survival}
        metrics |= {
            name: np.nanmean(each)
            for name, each in means.items()
            if each is not None and np.isfinite(each).any()
        }
        # A metric must be finite. Where most trials never recover, the share that did says so.
        if (needed := self.recovery_steps) is not None and not np.isnan(needed).all():
            metrics["recovered"] = np.isfinite(needed[~np.isnan(needed)]).mean()
            metrics["recovery_steps"] = median if np.isfinite(median := median_steps(needed)) else None
        if self.rebuild_steps is not None:
            metrics["rebuilds"] = np.isfinite(self.rebuild_steps).sum(axis=1).mean()
        metrics |= {f"seconds/{stage}": seconds for stage, seconds in self.seconds.items()}
        if self.skill_score:
            metrics |= {f"skills/{part}": value for part, value in self.skill_score._asdict().items()}
        for level in self.levels:
            metrics |= {f"level_{level.level}/{name}": getattr(level, name) for name in level._fields[1:]}
        return {name: float(value) for name, value in metrics.items() if value is not None}

    def curves(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """The training steps and the mean over trials of each curve, by its name in MLflow."""
        curves = {
            "eval/return": (self.steps, self.eval_return.mean(axis=0)),
            "train/return": (self.train_steps, self.train_return.mean(axis=0)),
        }
        if len(self.eval_return) > 1:
            curves["eval/return_se"] = self.steps, standard_error(self.eval_return)
        if self.eval_success is not None:
            curves["eval/success"] = self.steps, self.eval_success.mean(axis=0)
        return curves
