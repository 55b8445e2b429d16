"""Skills from the Laplacian's eigenvectors."""

from functools import partial

import numpy as np
from scipy import sparse

from skillexp.catalog import Covering, Eigenoptions
from skillexp.discovery.graph_tools.limits import check_limit
from skillexp.discovery.graph_tools.partitions import components
from skillexp.discovery.graph_tools.spectrum import Eigenspace, draw_vectors, lowest_eigenspaces, null_space
from skillexp.discovery.kinds import Rewards, Subgoals
from skillexp.mdp.graph import StateGraph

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

    def spaces() -> list[Eigenspace]:
        null = null_space(graph.adjacency, "normalized")
        return [null, *lowest_eigenspaces(graph.adjacency, "normalized", vectors - null.basis.shape[1])]

    drawn: list[np.ndarray] = []
    for space in graph.shared(("eigenoptions", vectors), spaces):
        drawn.extend(draw_vectors(space, vectors - len(drawn), rng).T)
    functions = [partial(_rise, sign * vector) for vector in drawn for sign in (1, -1)]
    return Rewards(functions, gamma, exploration_only=True)


def _rise(height: np.ndarray, states: np.ndarray, next_states: np.ndarray) -> np.ndarray:
    return height[next_states] - height[states]


def covering(graph: StateGraph, rng: np.random.Generator, pairs: int = Covering.pairs) -> Subgoals:
    """Skills between the two extremes of the Fiedler vector, both ways (Jinnai et al. 2019).

    Each pair counts as an edge when the next is chosen. It stops early if the extremes are already adjacent.
    """
    Covering(pairs)
    check_limit(graph, "method=covering", MAX_STATES, MAX_EDGES)
    adjacency = graph.adjacency
    added: list[tuple[int, int]] = []
    while len(added) < pairs and adjacency.nnz:
        solve = partial(lowest_eigenspaces, adjacency, "combinatorial", 1)
        fiedler = draw_vectors(graph.shared(("covering", *added), solve)[0], 1, rng)[:, 0]
        a, b = _extremes(fiedler, components(graph), rng)
        if adjacency[a, b]:
            break
        added.append((a, b))
        adjacency = adjacency + sparse.csr_array(([1.0, 1.0], ([a, b], [b, a])), shape=adjacency.shape)
    ends = np.array(added, np.int32).reshape(-1, 2)
    return Subgoals(ends.ravel(), starts=list(ends[:, ::-1].reshape(-1, 1)))


def _extremes(vector: np.ndarray, component: np.ndarray, rng: np.random.Generator) -> tuple[int, int]:
    """The lowest and highest states of the component where the vector is largest, with ties drawn."""
    states = np.flatnonzero(component == component[np.abs(vector).argmax()])
    entries = vector[states]
    a, b = sorted(int(rng.choice(states[entries == extreme])) for extreme in (entries.min(), entries.max()))
    return a, b
