"""Skills from the Laplacian's eigenvectors."""

from functools import partial

import numpy as np

from skillexp.catalog import Covering, Eigenoptions
from skillexp.discovery.graph_tools.limits import check_limit
from skillexp.discovery.graph_tools.partitions import components
from skillexp.discovery.graph_tools.spectrum import Eigenspace, draw_vectors, lowest_eigenspaces, null_space
from skillexp.discovery.kinds import Rewards, Subgoals
from skillexp.mdp.dynamics import edge_matrix
from skillexp.mdp.graph import StateGraph, shared_stage

MAX_STATES, MAX_EDGES = 200_000, 1_000_000


def eigenoptions(
    graph: StateGraph,
    rng: np.random.Generator,
    vectors: int = Eigenoptions.vectors,
    gamma: float = Eigenoptions.gamma,
) -> Rewards:
    """Exploration skills up and down the normalised Laplacian's lowest eigenvectors (Machado et al. 2017).

    A step from s to s′ earns e(s′) − e(s). Where an eigenvalue repeats, each trial draws its own vectors.
    """
    Eigenoptions(vectors, gamma)
    check_limit(graph, "method=eigenoptions", MAX_STATES, MAX_EDGES)
    drawn: list[np.ndarray] = []
    for space in _lowest_with_zero(graph, vectors):
        drawn.extend(draw_vectors(space, vectors - len(drawn), rng).T)
    functions = [partial(_rise, sign * vector) for vector in drawn for sign in (1, -1)]
    return Rewards(functions, gamma, exploration_only=True)


@shared_stage
def _lowest_with_zero(graph: StateGraph, vectors: int) -> list[Eigenspace]:
    null = null_space(graph.adjacency, "normalized")
    return [null, *lowest_eigenspaces(graph.adjacency, "normalized", vectors - null.basis.shape[1])]


def _rise(height: np.ndarray, states: np.ndarray, next_states: np.ndarray) -> np.ndarray:
    return height[next_states] - height[states]


def covering(graph: StateGraph, rng: np.random.Generator, pairs: int = Covering.pairs) -> Subgoals:
    """Skills between the two extremes of the Fiedler vector, both ways (Jinnai et al. 2019).

    Each pair counts as an edge when the next is chosen. It stops early if the extremes are already adjacent.
    """
    Covering(pairs)
    check_limit(graph, "method=covering", MAX_STATES, MAX_EDGES)
    added: list[tuple[int, int]] = []
    while len(added) < pairs and graph.adjacency.nnz:
        fiedler = draw_vectors(_fiedler_space(graph, tuple(added)), 1, rng)[:, 0]
        pair = _extremes(fiedler, components(graph), rng)
        if graph.adjacency[pair] or pair in added:
            break
        added.append(pair)
    ends = np.array(added, np.int32).reshape(-1, 2)
    return Subgoals(ends.ravel(), starts=list(ends[:, ::-1].reshape(-1, 1)))


@shared_stage
def _fiedler_space(graph: StateGraph, added: tuple[tuple[int, int], ...]) -> Eigenspace:
    """The eigenspace of λ₂, once these pairs of states are joined by edges."""
    tail, head = np.array(added, np.int32).reshape(-1, 2).T
    new = edge_matrix(tail, head, graph.states)
    return lowest_eigenspaces(graph.adjacency + new + new.T, "combinatorial", 1)[0]


def _extremes(vector: np.ndarray, component: np.ndarray, rng: np.random.Generator) -> tuple[int, int]:
    """The lowest and highest states of the component where the vector is largest, with ties drawn."""
    states = np.flatnonzero(component == component[np.abs(vector).argmax()])
    entries = vector[states]
    a, b = sorted(int(rng.choice(states[entries == extreme])) for extreme in (entries.min(), entries.max()))
    return a, b
