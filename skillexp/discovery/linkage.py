"""Agglomerative clustering in which only adjacent clusters merge."""

import numpy as np
from scipy.spatial.distance import cdist


def merge_order(
    points: np.ndarray, tail: np.ndarray, head: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The edges that join two clusters, in the order of their merges."""
    total, size, cluster = cdist(points, points), np.ones(len(points)), np.arange(len(points))
    tie, live, merges = 1e-10 * total.max(), rng.permutation(len(tail)), []
    while len(live := live[cluster[tail[live]] != cluster[head[live]]]):
        a, b = cluster[tail[live]], cluster[head[live]]
        distance = total[a, b] / (size[a] * size[b])
        best = np.argmax(distance <= distance.min() + tie)
        merges.append(live[best])
        a, b = a[best], b[best]
        total[a] += total[b]
        total[:, a] += total[:, b]
        size[a] += size[b]
        cluster[cluster == b] = a
    return np.array(merges, int)
