"""A discovery method: regions around random centres."""

from scipy.sparse.csgraph import dijkstra

from skillexp.discovery import split_disconnected


def regions(graph, rng, size):
    """Draw a centre for every `size` states, and put each state in the cluster of its nearest centre."""
    centres = rng.choice(graph.states, max(1, graph.states // size), replace=False)
    _, _, nearest = dijkstra(graph.adjacency, indices=centres, min_only=True, return_predecessors=True)
    # The parts of a disconnected graph that drew no centre share a label, so they are split here.
    return split_disconnected(graph, [nearest])
