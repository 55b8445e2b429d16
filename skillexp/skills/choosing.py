"""Choosing among hierarchies by the score of their skills, with no task and no training."""

from collections.abc import Sequence

import numpy as np

from skillexp.discovery.kinds import Hierarchy
from skillexp.mdp.graph import StateGraph
from skillexp.settings import Skills
from skillexp.skills.build import plan_skills
from skillexp.skills.score import score_table
from skillexp.skills.table import assemble

STARTS = 16


def lowest_score(graph: StateGraph, hierarchies: Sequence[Hierarchy], rng: np.random.Generator) -> int:
    """The place of the best. Under chance its skills are routes, which are quick to find."""
    actions = int(graph.dynamics.action.max(initial=0)) + 1

    def score(hierarchy: Hierarchy) -> float:
        layers = plan_skills(graph, hierarchy, Skills("routes"), rng, limited=False).layers
        found = score_table(graph.dynamics, assemble(graph.dynamics, actions, layers), STARTS)
        return found.score if found else np.inf

    return int(np.argmin([score(each) for each in hierarchies]))
