"""The members of clusters, and the mean distance between two clusters' members, to a chosen accuracy.

A role is a distinct point of the embedding (see `patches`), and a cluster is a list of roles, each weighted
by its number of states. The list is kept exactly, and also on each of several coarser grids, where nearby
roles count as one and the list is shorter. A role's offset is how far a grid moves it. By the triangle
inequality, a mean distance on a grid is off by at most the mean offsets of the two clusters.
"""

import math
from typing import Any, NamedTuple

import numba
import numpy as np

from skillexp.compiled import hot, portable
from skillexp.discovery.graphwave.patches import FEW_CELLS, Patches

# Up to this many distances, the exact mean costs less than estimating it and then perhaps again.
FEW_DISTANCES = 256


class Members(NamedTuple):
    """Linked lists of patches. A cluster goes by the index of its first patch."""

    point: np.ndarray  # float64 [roles, dimensions]
    role: np.ndarray  # int32 [grids, patches]; grid 0 is exact
    weight: np.ndarray  # float64 [grids, patches]: the states that this item stands for
    after: np.ndarray  # int32 [grids, patches]: the next item, or −1
    last: np.ndarray  # int32 [clusters, grids]
    offset: np.ndarray  # float64 [clusters, grids], summed over states
    size: np.ndarray  # float64 [clusters]
    length: np.ndarray  # int64 [clusters]: items on grid 0
    seen: np.ndarray  # int32 [roles], all −1 between calls
    listed: np.ndarray  # int32 [2, roles]
    # A role's summed distance to the cluster that it was last measured against, and which that was.
    summed: np.ndarray  # float64 [grids, roles]
    against: np.ndarray  # float64 [grids, roles]
    longest: int  # Longer lists are read on the last grid, whatever error that brings.


def new_members(patches: Patches, exact: bool = True) -> Members:
    """The members at the start, when each patch is a cluster."""
    (grids, n), size = patches.role.shape, patches.size.astype(float)
    return Members(
        patches.point,
        patches.role,
        np.tile(size, (grids, 1)),
        np.full((grids, n), -1, np.int32),
        np.arange(n, dtype=np.int32).repeat(grids).reshape(n, grids),
        np.ascontiguousarray((patches.offset * size).T),
        size,
        np.ones(n, np.int64),
        np.full(len(patches.point), -1, np.int32),
        np.empty((2, len(patches.point)), np.int32),
        np.empty((grids, len(patches.point))),
        np.zeros((grids, len(patches.point))),
        FEW_CELLS if patches.has_rough_grid and not exact else n,
    )


@hot
def absorb(members: Members, cluster: int, other: int) -> None:
    """Append the members of `other` to those of `cluster`."""
    for grid in range(len(members.role)):
        members.after[grid, members.last[cluster, grid]] = other
        members.last[cluster, grid] = members.last[other, grid]
        members.offset[cluster, grid] += members.offset[other, grid]
    members.size[cluster] += members.size[other]
    members.length[cluster] += members.length[other]


@hot
def mean_distance(members: Members, a: int, b: int, allowed: float) -> tuple[float, float]:
    """The mean distance over all pairs of states, and a bound on its error, which is at most `allowed`.

    Calls in a row with the same `b` share their work.
    """
    grid: Any = np.int64(0)
    error = 0.0
    if max(members.length[a], members.length[b]) > members.longest:
        grid = len(members.role) - 1
    elif members.length[a] * members.length[b] > FEW_DISTANCES:
        for coarse in range(1, len(members.role)):
            bound = members.offset[a, coarse] / members.size[a] + members.offset[b, coarse] / members.size[b]
            if bound <= allowed:
                grid, error = coarse, bound
    if grid == 0 and members.length[b] > 4 * members.length[a]:  # The inner loop's points should stay cached.
        a, b = b, a
    outer, inner, listed = members.listed[0], members.listed[1], 0
    role, weight, total = members.role[grid], members.weight[grid], 0.0
    version = members.size[b] * len(members.size) + b
    for i in outer[: _list(members, grid, a, outer)]:
        if members.against[grid, role[i]] != version:
            summed, listed = 0.0, listed or _list(members, grid, b, inner)
            for j in inner[:listed]:
                summed += weight[j] * distance(members.point, role[i], role[j])
            members.summed[grid, role[i]], members.against[grid, role[i]] = summed, version
        total += weight[i] * members.summed[grid, role[i]]
    return total / (members.size[a] * members.size[b]), error


@portable
def _list(members: Members, grid: int, cluster: int, listed: np.ndarray) -> int:
    """Copy a cluster's items to `listed` and count them. Items of one role are merged for good."""
    count, item, last = 0, cluster, cluster
    while item >= 0:
        role = members.role[grid, item]
        if members.seen[role] < 0:
            members.seen[role] = listed[count] = last = item
            count += 1
        else:
            members.weight[grid, members.seen[role]] += members.weight[grid, item]
            members.after[grid, last] = members.after[grid, item]
        item = members.after[grid, item]
    members.last[cluster, grid] = last
    for item in listed[:count]:
        members.seen[members.role[grid, item]] = -1
    if grid == 0:
        members.length[cluster] = count
    return count


# Not `hot`, which keeps the order of a sum and so cannot use vector instructions for it.
@numba.njit(fastmath={"reassoc", "contract"}, forceinline=True, _nrt=False)  # type: ignore[call-overload]
def distance(point: np.ndarray, a: int, b: int) -> float:
    total = 0.0
    for dimension in range(point.shape[1]):
        total += (point[a, dimension] - point[b, dimension]) ** 2
    return math.sqrt(total)
