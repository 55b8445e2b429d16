"""How well the skill score ranks a problem's skill sets by their regret."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from skillexp.analysis.runs.configurations import Configuration, by_problem
from skillexp.analysis.runs.settings import frozen, only
from skillexp.analysis.statistics import estimates

LEAST_SKILL_SETS = 8
PARTS = ("score", "description", "detour", "choices")


def scored_skill_sets(configurations: Sequence[Configuration]) -> dict[str, list[Configuration]]:
    """For each problem with drawn tasks and enough of them, the variants that share its commonest agent."""
    scored = [c for c in configurations if c.tasks_vary and np.isfinite(c.metric("skills/score"))]
    alike = {name: _with_commonest_agent(problem) for name, problem in by_problem(scored).items()}
    return {name: own for name, own in alike.items() if len(own) >= LEAST_SKILL_SETS}


def _with_commonest_agent(problem: Sequence[Configuration]) -> list[Configuration]:
    """Without skills a run has fewer of the agent's settings, and only those must agree."""
    agents = [set(frozen(only(c.settings, "agent"))) for c in problem]
    commonest = max(agents, key=agents.count)
    return [c for c, agent in zip(problem, agents, strict=True) if agent <= commonest]


def values_of(skill_sets: Sequence[Configuration], part: str = "score") -> tuple[np.ndarray, np.ndarray]:
    """Each one's score, or that part of it, and its regret."""
    pairs = np.array([(c.metric(f"skills/{part}"), c.scores["regret"].mean()) for c in skill_sets]).round(9)
    return pairs[:, 0], pairs[:, 1]


def skill_scores_table(configurations: Sequence[Configuration]) -> pd.DataFrame:
    """A row for each problem: Spearman's correlation of regret with the score, and with each of its parts."""
    rows = []
    for problem, own in scored_skill_sets(configurations).items():
        rows.append({"problem": problem, "skill_sets": len(own)})
        for part in PARTS:
            rows[-1] |= estimates.rank_correlation(*values_of(own, part)).columns(part)
    return pd.DataFrame(rows)
