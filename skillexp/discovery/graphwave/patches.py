"""An embedded graph, reduced once for all trials to what clustering needs.

States with the same embedding have the same role. Adjacent ones are at distance 0 and merge before all
others, so each connected patch of one role can stand as a single weighted point.
"""

from typing import NamedTuple

import numpy as np

from skillexp.discovery.graph_tools.partitions import components_of, count_clusters

# Sides of grid cells, as shares of the embedding's spread, which is the diagonal of its bounding box.
# Points in one cell of the first grid are equal. The others give quick estimates of distances in `members`.
EQUAL = 1e-12
GRIDS = (1e-7, 1e-5, 3e-4, 1e-2)
# If the last has too many cells, as in a random graph, a rough grid with few is added.
MANY_CELLS, FEW_CELLS = 4096, 512
# Where heat mixes almost completely, most points huddle too near the centre for the first grid. It then gives
# way to one whose sides are about this share of the distance from the centre.
RELATIVE_SIDE = 1 / 32
ROWS_AT_ONCE = 4096


class Patches(NamedTuple):
    """The patches of a graph, their points in the embedding, and which of them are adjacent."""

    states: int
    components: int
    point: np.ndarray  # float64 [roles, dimensions], in units of the spread
    size: np.ndarray  # int32 [patches]
    role: np.ndarray  # int32 [grids + 1, patches]: the patch's own role, then the commonest in its cell
    offset: np.ndarray  # float64 [grids + 1, patches]: the distance from its own role to that one
    inner: np.ndarray  # the edges inside patches, as indices into those given
    outer: np.ndarray  # [pairs]: one edge for each pair of adjacent patches
    ends: np.ndarray  # int32 [pairs, 2]: those patches
    distance: np.ndarray  # float64 [pairs]

    @property
    def has_rough_grid(self) -> bool:
        """Whether the points are too scattered for the usual grids to shorten any list."""
        return len(self.role) > 1 + len(GRIDS)


def patches_of(points: np.ndarray, tail: np.ndarray, head: np.ndarray) -> Patches:
    """The patches of a graph with this embedding [states, dimensions] and these ends of edges."""
    point, role = _roles(points)
    inner = np.flatnonzero(role[tail] == role[head])
    patch = components_of(len(points), tail[inner], head[inner])
    patch_role = role[np.unique(patch, return_index=True)[1]]
    stand_ins = [np.arange(len(point))] + [first[cell] for first, cell in _grids(point)]
    offset = [_distances(point, stand_ins[0], stand_in) for stand_in in stand_ins]

    ends = np.sort(np.stack([patch[tail], patch[head]], axis=1))
    outer = np.unique(ends[:, 0].astype(np.int64) << 32 | ends[:, 1], return_index=True)[1]
    outer = outer[ends[outer, 0] != ends[outer, 1]]
    return Patches(
        len(points),
        count_clusters(components_of(len(patch_role), *ends[outer].T)),
        point,
        np.bincount(patch).astype(np.int32),
        np.take(stand_ins, patch_role, axis=1).astype(np.int32),
        np.take(offset, patch_role, axis=1),
        inner,
        outer,
        ends[outer],
        _distances(point, *patch_role[ends[outer].T]),
    )


def _roles(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct points, commonest first, and each state's index among them."""
    low, high = points.min(axis=0), points.max(axis=0)
    # Where all states are alike, the spread is only rounding noise, and the points' size must stand in.
    spread = max(float(np.linalg.norm(high - low)), 0.01 * float(np.linalg.norm(high))) or 1.0
    # This centre keeps a role that most states have away from the edges of its cell.
    centre = np.median(points[:: 1 + len(points) // 1000], axis=0)
    first, role = _cells(points, EQUAL * spread, centre)
    order = np.lexsort((first, -np.bincount(role)))  # Rare roles of nearby states lie together in memory.
    point = np.compress(high > low, points[first[order]], axis=1)
    point -= centre[high > low]
    point /= spread
    return point, np.argsort(order)[role]


def _grids(point: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    grids, side = [_finest_grid(point), *(_cells(point, side) for side in GRIDS[1:])], GRIDS[-1]
    if len(grids[-1][0]) > MANY_CELLS:
        grids.append(grids[-1])
        while len(grids[-1][0]) > FEW_CELLS:
            grids[-1] = _cells(point, side := 1.5 * side)
    return grids


def _finest_grid(point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first of GRIDS. If many points huddle, one whose side doubles with the distance from the centre."""
    radius = np.sqrt(np.einsum("ij,ij->i", point, point))
    if len(point) <= MANY_CELLS or np.median(radius) * RELATIVE_SIDE >= GRIDS[0]:
        return _cells(point, GRIDS[0])
    _, octave = np.frexp(radius.clip(EQUAL / RELATIVE_SIDE))
    return _cells(np.column_stack([np.ldexp(point, -octave[:, None]), octave]), RELATIVE_SIDE)


def _cells(points: np.ndarray, side: float, centre: np.ndarray | int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The first point in each occupied cell of a grid, and each point's cell, found by a 64-bit hash."""
    odd = np.random.default_rng(0).integers(2**63, size=points.shape[1]) | 1
    hashes = [np.rint((points[rows] - centre) / side).astype(np.int64) @ odd for rows in _blocks(len(points))]
    return np.unique(np.concatenate(hashes), return_index=True, return_inverse=True)[1:]


def _distances(point: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    gaps = (point[a[rows]] - point[b[rows]] for rows in _blocks(len(a)))
    return np.sqrt(np.concatenate([np.einsum("ij,ij->i", gap, gap) for gap in gaps]))


def _blocks(rows: int) -> list[slice]:
    return [slice(start, start + ROWS_AT_ONCE) for start in range(0, max(rows, 1), ROWS_AT_ONCE)]
