"""Louvain's levels, with python-louvain 0.16 moving the nodes.

Its public `generate_dendrogram` puts the resolution on the wrong term when it tests whether to stop, so it
stops after one pass, and it copies the graph three times a call. So its moving phase is called directly,
on plain dicts, which is why the version is pinned.
"""

import random
from collections.abc import Iterator

import numpy as np
from community import community_louvain
from community.community_status import Status

from skillexp.mdp.graph import StateGraph, shared_stage

# Rounding can keep tied nodes moving for ever, so this many passes in a row without a gain are the last.
IDLE_PASSES = 3

_move_nodes = vars(community_louvain)["__one_level"]


class Network(dict[int, dict[int, dict[str, float]]]):
    """As much of a NetworkX graph as the moving phase reads. A self-loop's weight counts both its ends."""

    nodes = dict.keys


@shared_stage
def shared_network(graph: StateGraph) -> Network:
    """The state graph as a `Network`. Callers must not change it."""
    adjacency = graph.adjacency
    first, heads, unit = adjacency.indptr.tolist(), adjacency.indices.tolist(), {"weight": 1.0}
    return Network((n, dict.fromkeys(heads[first[n] : first[n + 1]], unit)) for n in range(len(first) - 1))


def louvain_levels(network: Network, resolution: float, seed: int) -> Iterator[np.ndarray]:
    """Each state's label after each round of moving and aggregating, until nothing merges."""
    order = random.Random(seed)
    labels = np.arange(len(network))
    while True:
        cluster = _settled(network, resolution, order)
        if max(cluster) + 1 == len(network):
            return
        labels = np.array(cluster)[labels]
        yield labels
        network = _aggregated(network, cluster)


def _settled(network: Network, resolution: float, order: random.Random) -> list[int]:
    """Each node's cluster once none moves."""
    status = _singletons(network)
    best, idle, before = -np.inf, 0, None
    while status.total_weight and status.node2com != before and idle < IDLE_PASSES:
        before = dict(status.node2com)
        _move_nodes(network, status, "weight", resolution, order)
        quality = _quality(status, resolution)
        best, idle = (quality, 0) if quality > best else (best, idle + 1)
    numbers: dict[int, int] = {}
    return [numbers.setdefault(cluster, len(numbers)) for cluster in status.node2com.values()]


def _singletons(network: Network) -> Status:
    """python-louvain's record of a partition, with each node in a cluster of its own."""
    status = Status()
    status.node2com = {node: node for node in network}
    status.gdegrees = {node: sum([edge["weight"] for edge in row.values()]) for node, row in network.items()}
    status.loops = {node: row[node]["weight"] / 2 for node, row in network.items() if node in row}
    status.degrees, status.internals = dict(status.gdegrees), dict(status.loops)
    status.total_weight = sum(status.gdegrees.values()) / 2
    return status


def _quality(status: Status, resolution: float) -> float:
    """Modularity times the total weight."""
    chance = sum([degree * degree for degree in status.degrees.values()]) / (4 * status.total_weight)
    return sum(status.internals.values()) - resolution * chance


def _aggregated(network: Network, cluster: list[int]) -> Network:
    """The network with a node for each cluster, and the edges' weights added up."""
    merged = Network((index, {}) for index in range(max(cluster) + 1))
    for node, row in network.items():
        into = merged[cluster[node]]
        for neighbour, edge in row.items():
            into.setdefault(cluster[neighbour], {"weight": 0.0})["weight"] += edge["weight"]
    return merged
