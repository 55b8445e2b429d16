"""Measures of a state graph that may tell which method suits it. They depend on no seed."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from skillexp.discovery.graph_tools.partitions import components, count_clusters, edges, modularity_of
from skillexp.discovery.graph_tools.spectrum import lowest_eigenvalue
from skillexp.discovery.modularity.methods import louvain
from skillexp.mdp.graph import StateGraph, shared_stage
from skillexp.settings import Louvain

# Past this many edges, modularity, communities and lambda_2 are left out.
COSTLY_EDGES = 200_000
# Below this many, python-louvain is done before igraph would be imported.
IGRAPH_EDGES = 5_000
# Breadth-first searches visit about this many states in all, which is every pair in a small graph.
VISITS = 62_500
ROLE_RADIUS = 3


def graph_measures(graph: StateGraph) -> dict[str, float]:
    """Each measure by name; docs/methods.md defines them."""
    return dict(_measures(graph))


@shared_stage
def _measures(graph: StateGraph) -> dict[str, float]:
    degree = np.diff(graph.adjacency.indptr).astype(np.int64)
    size, parts = int(degree.sum()) // 2, count_clusters(components(graph))
    measures = {
        "edges": size,
        "components": parts,
        "mean_degree": degree.mean(),
        "degree_deviation": degree.std(),
        "dead_ends": np.mean(degree == 1),
        "cycles_per_state": (size - graph.states + parts) / graph.states,
    }
    if size:
        measures |= _distances(graph) | _roles(graph)
    if 0 < size <= COSTLY_EDGES:
        measures |= _communities(graph, size)
        measures["lambda_2"] = lowest_eigenvalue(graph.adjacency, "combinatorial")
    return {name: float(value) for name, value in measures.items()}


def _distances(graph: StateGraph) -> dict[str, float]:
    """The diameter and the mean distance, by searches from evenly spaced states.

    For the diameter, a second round of searches starts from the farthest states that the first found.
    """
    linked = np.flatnonzero(np.diff(graph.adjacency.indptr))
    searches = min(len(linked), max(2, VISITS // graph.states))
    sources = linked[((np.arange(searches) + 0.5) * len(linked) / searches).astype(int)]

    def steps_from(states: np.ndarray) -> np.ndarray:
        return np.nan_to_num(dijkstra(graph.adjacency, indices=states, unweighted=True), posinf=0)

    steps = steps_from(sources)
    diameter = steps_from(np.unique(steps.argmax(axis=1))).max()
    return {"diameter": diameter, "mean_distance": steps[steps > 0].mean()}


def _roles(graph: StateGraph) -> dict[str, float]:
    """Measures of roles: classes of states that a few rounds of Weisfeiler–Leman cannot tell apart."""
    adjacency, role = graph.adjacency.astype(np.int64), np.zeros(graph.states, np.int64)
    rng = np.random.default_rng(0)
    for _ in range(ROLE_RADIUS):
        own, others = rng.integers(
            2**63, size=(2, count_clusters(role))
        )  # Sums of these hash the neighbours' roles.
        role = np.unique(own[role] + adjacency @ others[role], return_inverse=True)[1]
    share = np.bincount(role) / graph.states
    tail, head = edges(graph)
    return {
        "roles": len(share),
        "role_entropy": np.sum(share * np.log2(1 / share)),
        "role_cohesion": np.mean(role[tail] == role[head]),
    }


def _communities(graph: StateGraph, size: int) -> dict[str, float]:
    """The modularity and cluster count of Louvain's best level, in a graph of `size` edges."""
    settings = Louvain(1.0, 0, "igraph" if max(size, graph.states) > IGRAPH_EDGES else "python_louvain")
    levels = louvain(graph, np.random.default_rng(0), settings).labels
    best = max([components(graph), *levels], key=lambda labels: modularity_of(graph, labels))
    return {"modularity": modularity_of(graph, best), "communities": count_clusters(best)}
