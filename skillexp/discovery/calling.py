"""Calling a method for the trials of one run."""

from collections.abc import Callable
from typing import Any

import numpy as np

from skillexp.discovery.check import checked
from skillexp.discovery.kinds import Discovery
from skillexp.mdp.graph import StateGraph

Method = Callable[[StateGraph, np.random.Generator], Any]


def discoverer(method: Method, graph: StateGraph) -> Callable[[np.random.Generator], Discovery]:
    """A function from a trial's generator to what `method` finds in `graph`, checked. It serves one run."""
    return lambda rng: checked(method(graph, rng), graph)
