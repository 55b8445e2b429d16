"""The compiled loop of agglomerative clustering: merge the nearest two adjacent clusters, and repeat.

The distance between two large clusters is first known only within bounds, and is worked out further
only while they leave the next merge in doubt. So the merges are those that exact distances give.

Each merge then renews the distances to all neighbours, and a huge cluster has thousands. With a tolerance,
a cluster that has many puts that off until it has grown by that share, and bounds within it count as exact.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from skillexp.compiled import hot, portable
from skillexp.discovery.graphwave.members import Members, absorb, distance, mean_distance, new_members
from skillexp.discovery.graphwave.patches import Patches
from skillexp.heap import (
    Heap,
    is_removed,
    new_heap,
    rank_of,
    remove,
    second_place,
    set_key,
)

AVERAGE, WARD, EDGE_AVERAGE = range(3)
LINKAGES = {"average": AVERAGE, "ward": WARD, "edge_average": EDGE_AVERAGE}
# Distances are compared in whole units of this share of the embedding's spread.
TIE = 1e-10
FEW_SIDES = 32  # are always renewed


class Pairs(NamedTuple):
    """Pairs of adjacent clusters. Pair p has the sides 2p and 2p + 1, and a cluster has a list of sides."""

    cluster: np.ndarray  # int32 [sides]
    after: np.ndarray  # int32 [sides]: the cluster's next side, or −1
    first: np.ndarray  # int32 [clusters]
    distance: np.ndarray  # float64 [pairs]
    error: np.ndarray  # float64 [pairs]: the most by which `distance` can be off
    shared: np.ndarray  # int32 [clusters]: while merging, a neighbour's pair with the smaller cluster, or −1
    sides: np.ndarray  # int32 [clusters]: the length of its list, in which removed pairs may linger
    hint: np.ndarray  # int32, by a hash of two clusters: the side that last joined them


class Merging(NamedTuple):
    """All that the clustering keeps from one merge to the next."""

    linkage: int
    pairs: Pairs
    heap: Heap  # of pairs, by the least that their distance can be
    members: Members
    centroid: np.ndarray  # float64 [clusters, dimensions], for Ward's linkage only
    tolerance: float
    put_off: np.ndarray  # float64 [clusters]: the states that it has gained since its distances were renewed


def new_merging(patches: Patches, linkage: str, tolerance: float, rng: np.random.Generator) -> Merging:
    """The state before any merge, when each patch is a cluster. `rng` ranks the pairs, to settle ties."""
    clusters, cluster, apart = len(patches.size), patches.ends.flatten(), patches.distance.copy()
    centroid = patches.point[patches.role[0] if linkage == "ward" else []]
    if linkage == "ward":
        apart *= np.sqrt(2 / (1 / patches.size[patches.ends]).sum(axis=1))
    after, first, shared = (np.full(n, -1, np.int32) for n in (len(cluster), clusters, clusters))
    sides = np.bincount(cluster, minlength=clusters).astype(np.int32)
    pairs = Pairs(
        cluster, after, first, apart, np.zeros(len(apart)), shared, sides, np.zeros(clusters, np.int32)
    )
    _link_sides(pairs)
    heap = new_heap(np.rint(apart / TIE), rng)
    return Merging(
        LINKAGES[linkage],
        pairs,
        heap,
        new_members(patches, not tolerance),
        centroid,
        float(tolerance),
        np.zeros(clusters),
    )


@hot
def _link_sides(pairs: Pairs) -> None:
    for side in range(len(pairs.cluster)):
        pairs.after[side], pairs.first[pairs.cluster[side]] = pairs.first[pairs.cluster[side]], side


@hot
def merge_next(state: Merging, merged: np.ndarray) -> None:
    """Fill `merged` with the pairs that merge next. That many merges must be possible."""
    pairs, size = state.pairs, state.members.size
    for index in range(len(merged)):
        pair = merged[index] = _nearest(state)
        a, b = pairs.cluster[2 * pair], pairs.cluster[2 * pair + 1]
        remove(state.heap, pair)
        _merge(state, a if size[a] >= size[b] else b, b if size[a] >= size[b] else a)


@portable
def _nearest(state: Merging) -> int:
    """The nearest pair. While the heap's first two could be in either order, measure the vaguer better."""
    pairs, heap = state.pairs, state.heap
    while True:
        first, second = heap.item[0], second_place(heap)
        most = np.rint((pairs.distance[first] + pairs.error[first]) / TIE)
        if second == 0 or most == heap.key[0] or most < heap.key[second]:
            return first
        pair = heap.item[second] if pairs.error[heap.item[second]] > pairs.error[first] else first
        a, b = pairs.cluster[2 * pair], pairs.cluster[2 * pair + 1]
        apart, error = mean_distance(state.members, a, b, pairs.error[pair] / 4)
        _update(state, pair, apart, error, rank_of(heap, pair))


@portable
def _update(state: Merging, pair: int, apart: float, error: float, rank: int) -> None:
    error *= error > state.tolerance * apart
    state.pairs.distance[pair], state.pairs.error[pair] = apart, error
    set_key(state.heap, pair, np.rint((apart - error) / TIE), rank)


@portable
def _merge(state: Merging, large: int, small: int) -> None:
    """Give `large` the members and neighbours of `small`, and measure its distance to each neighbour."""
    pairs, heap, size = state.pairs, state.heap, state.members.size
    if state.linkage == WARD:
        share = size[small] / (size[large] + size[small])
        for i in range(state.centroid.shape[1]):
            state.centroid[large, i] += share * (state.centroid[small, i] - state.centroid[large, i])
    gained = state.put_off[large] + size[small]
    waits = pairs.sides[large] > FEW_SIDES and gained <= state.tolerance * size[large]
    side = pairs.first[small]
    while side >= 0:
        if not is_removed(heap, side // 2):
            neighbour = pairs.cluster[side ^ 1]
            if waits and _are_adjacent(state, large, neighbour):
                remove(heap, side // 2)
            else:
                pairs.shared[neighbour] = side // 2
        side = pairs.after[side]
    live, count = (pairs.first[large], pairs.sides[large]) if waits else (-1, 0)
    for cluster in (large, small):
        side = -1 if waits and cluster == large else pairs.first[cluster]
        while side >= 0:
            following = pairs.after[side]
            if not is_removed(heap, side // 2):
                _renew(state, side, large, small)
                pairs.cluster[side], pairs.after[side] = large, live
                live, count = side, count + 1
            side = following
    pairs.first[large], pairs.sides[large] = live, count
    absorb(state.members, large, small)
    if not waits and state.put_off[large] + state.put_off[small] and state.linkage == AVERAGE:
        _measure_afresh(state, large)
    state.put_off[large] = gained * waits


@portable
def _are_adjacent(state: Merging, a: int, b: int) -> bool:
    pairs, slot = state.pairs, (a * 40503 + b) % len(state.pairs.hint)
    side: Any = pairs.hint[slot]
    own, other = (a, b) if pairs.sides[a] < pairs.sides[b] else (b, a)
    if pairs.cluster[side] != own or pairs.cluster[side ^ 1] != other or is_removed(state.heap, side // 2):
        side = pairs.first[own]
        while side >= 0 and (pairs.cluster[side ^ 1] != other or is_removed(state.heap, side // 2)):
            side = pairs.after[side]
        pairs.hint[slot] = max(side, 0)
    return side >= 0


@portable
def _measure_afresh(state: Merging, cluster: int) -> None:
    """Catch up with the members that the cluster gained while its distances were not renewed."""
    pairs, side = state.pairs, state.pairs.first[cluster]
    while side >= 0:
        pair: Any = np.int32(side // 2)
        allowed = state.tolerance * pairs.distance[pair]
        apart, error = mean_distance(state.members, pairs.cluster[side ^ 1], cluster, allowed)
        _update(state, pair, apart, error, rank_of(state.heap, pair))
        side = pairs.after[side]


@portable
def _renew(state: Merging, side: int, large: int, small: int) -> None:
    """Set the distance of this side's pair to that from the merged cluster to the pair's other cluster.

    If both `large` and `small` were adjacent to that neighbour, the pair with `small` is removed.
    """
    pairs, heap, size = state.pairs, state.heap, state.members.size
    pair: Any = np.int32(side // 2)
    own, neighbour = pairs.cluster[side], pairs.cluster[side ^ 1]
    other, twin = small if own == large else large, pairs.shared[neighbour]
    pairs.shared[neighbour] = -1
    apart, error, rank = pairs.distance[pair], pairs.error[pair], rank_of(heap, pair)
    if twin >= 0 and twin != pair:
        added, added_error = pairs.distance[twin], pairs.error[twin]
        rank = min(rank, rank_of(heap, twin))
        remove(heap, twin)
    elif state.linkage == AVERAGE:
        # Precision is worth keeping up where that costs far less than regaining it.
        allowed = max(3 * error, state.tolerance * apart) if 8 * size[other] < size[own] else np.inf
        added, added_error = mean_distance(state.members, neighbour, other, allowed)
    else:
        added, added_error = apart, error
    total = size[large] + size[small]
    if state.linkage == WARD:
        apart = math.sqrt(2 / (1 / total + 1 / size[neighbour])) * distance(state.centroid, large, neighbour)
    else:
        apart += size[other] / total * (added - apart)
        error += size[other] / total * (added_error - error)
    _update(state, pair, apart, error, rank)
