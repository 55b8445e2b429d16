"""What a run gives back."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from skillexp.agent.policy import greedy_moves
from skillexp.discovery.kinds import Discovery, Hierarchy
from skillexp.mdp.domain import Domain
from skillexp.mdp.task import Task
from skillexp.scores import trial_regret
from skillexp.settings import Evaluation, Training
from skillexp.skills.table import SkillTable


class LevelSummary(NamedTuple):
    """One level's skills, averaged over the trials that have that level. Level 0 is the actions."""

    level: int
    skills: float
    duration: float  # expected steps, as a mean over every skill and state where it can start
    success: float  # chance of ending at its target, likewise
    usage: float  # share of the agent's top-level choices in training, over all trials


@dataclass(frozen=True, eq=False)
class Trial:
    """One trial in full."""

    domain: Domain
    task: Task
    found: Discovery
    skills: SkillTable
    values: np.ndarray  # the Q-value of each entry of `skills`

    @property
    def hierarchy(self) -> Hierarchy | None:
        return self.found if isinstance(self.found, Hierarchy) else None

    @property
    def policy(self) -> dict[str, str]:
        """By name, the action that the greedy choice in each state begins with."""
        domain, moves = self.domain, greedy_moves(self.skills, self.values)
        actions = domain.dynamics.action[moves]
        return {
            domain.state_names[s]: domain.action_names[actions[s]]
            for s in np.flatnonzero(moves >= 0).tolist()
        }


@dataclass(frozen=True, eq=False)
class Result:
    """All trials of one run. Arrays have a row for each trial, except the two of steps."""

    domain: Domain = field(repr=False)
    task: str
    seed: int
    training: Training  # these two with the domain's defaults filled in
    evaluation: Evaluation
    steps: np.ndarray  # [evaluations]: training steps before each
    eval_return: np.ndarray  # [trials, evaluations]
    train_steps: np.ndarray  # [epochs]
    train_return: np.ndarray  # [trials, epochs]: total reward in each epoch
    optimal_return: np.ndarray
    worst_return: np.ndarray
    goal: np.ndarray  # the task's goal; −1 unless there is exactly one
    goal_cluster_size: np.ndarray  # states in the goal's finest cluster; 0 without a goal or a hierarchy
    skill_steps: np.ndarray  # steps spent on learning the skills; 0 if they were planned
    unconverged_skills: np.ndarray
    levels: list[LevelSummary]
    seconds: dict[str, float]  # wall time of the stages hierarchy, skills and agent
    first: Trial = field(repr=False)

    @property
    def mean_return(self) -> float:
        return float(self.eval_return.mean())

    @property
    def final_return(self) -> float:
        return float(self.eval_return[:, -1].mean())

    @property
    def regret(self) -> float:
        return float(trial_regret(self.eval_return, self.optimal_return, self.worst_return).mean())
