"""Calling a method so that nothing it does can reach another trial or run."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from skillexp.discovery.check import checked
from skillexp.discovery.kinds import Discovery
from skillexp.errors import InputError
from skillexp.mdp.graph import Memo, StateGraph

Method = Callable[[StateGraph, np.random.Generator], Any]


def function_of(method: Method) -> Method:
    """The method without the settings that are bound to it."""
    return function_of(method.func) if isinstance(method, partial) else method


def discoverer(method: Method, graph: StateGraph) -> Callable[[np.random.Generator], Discovery]:
    """A function from a trial's generator to what `method` finds in `graph`, checked. It serves one run.

    Each call gets a copy of the graph, which it must leave as it was. NumPy's read-only flag would not
    do: SciPy changes a sparse matrix by replacing its arrays, and compiled readers may refuse the flag.
    """
    shared = Memo()

    def discover(rng: np.random.Generator) -> Discovery:
        given = graph.private_copy(shared)
        found = method(given, rng)
        _check_unchanged(given, graph)
        return checked(found, graph)

    return discover


def _check_unchanged(given: StateGraph, graph: StateGraph) -> None:
    for (name, array), original in zip(_arrays(given), _arrays(graph), strict=True):
        if not np.array_equal(array, original[1]):
            raise InputError(
                f"The method changed graph.{name}, which is read-only. Change graph.{name}.copy() instead."
            )


def _arrays(graph: StateGraph) -> list[tuple[str, Any]]:
    """Everything in a graph that can be changed, under the name by which a method knows it."""
    matrix = graph.adjacency
    parts = [("adjacency", part) for part in (matrix.shape, matrix.indptr, matrix.indices, matrix.data)]
    return parts + [(f"dynamics.{name}", array) for name, array in graph.dynamics._asdict().items()]
