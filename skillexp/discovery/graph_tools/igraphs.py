"""The state graph in igraph, and seeded use of igraph's one random generator."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import numpy as np
lazy import igraph

from skillexp.discovery.graph_tools.partitions import edges
from skillexp.mdp.graph import StateGraph, shared_stage

_GENERATOR_IN_USE = Lock()


def igraph_of(states: int, tail: np.ndarray, head: np.ndarray) -> Any:
    """An undirected igraph graph with these ends of edges."""
    return igraph.Graph(states, zip(tail.tolist(), head.tolist(), strict=True))


@shared_stage
def shared_igraph(graph: StateGraph) -> Any:
    """The state graph, with its edges in the order of `edges`. Callers must not change it."""
    return igraph_of(graph.states, *edges(graph))


@contextmanager
def seeded_igraph(seed: int) -> Iterator[None]:
    """Seed igraph's generator for the block. It is global, so other trials wait until the block ends."""
    with _GENERATOR_IN_USE:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)


def best_cut(dendrogram: Any) -> np.ndarray:
    """The labels where one of igraph's dendrograms has the highest modularity."""
    return np.array(dendrogram.as_clustering().membership)
