"""What the other methods are measured against."""

import numpy as np

from skillexp.mdp.graph import StateGraph


def primitive(graph: StateGraph, rng: np.random.Generator) -> None:
    """No skills: the agent has only the actions."""
