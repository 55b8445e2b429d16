"""Random mazes, from trees to open lattices."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from skillexp.domains.cells import map_domain, map_rng
from skillexp.domains.naming import StateNames
from skillexp.domains.tasks import with_task
from skillexp.mdp.build import check_size
from skillexp.mdp.domain import Domain
from skillexp.recipes import with_recipe
from skillexp.rules import FRACTION, whole


@with_recipe
def maze(
    size: int = 12,
    loops: float = 0.1,
    seed: int = 0,
    slip: float = 0.0,
    start: StateNames = None,
    goal: StateNames = None,
) -> Domain:
    """`size` by `size` junctions on a random spanning tree, with the share `loops` of other walls opened.

    For one seed, more loops only open more walls. The task runs from corner to corner.
    """
    whole(2).check("domain.size", size)
    FRACTION.check("domain.loops", loops)
    check_size(2 * int(size) ** 2 - 1, "Lower domain.size.")
    width = 2 * size + 1
    junctions = np.arange(width**2, dtype=np.int32).reshape(width, width)[1::2, 1::2]
    tail = np.concatenate([junctions[:, :-1], junctions[:-1]], axis=None)
    head = np.concatenate([junctions[:, 1:], junctions[1:]], axis=None)
    rng = map_rng(seed)
    weights = sparse.csr_array((1 + rng.random(len(tail)), (tail, head)), shape=(width**2, width**2))
    tree = minimum_spanning_tree(weights).tocoo()

    # Cells are numbered in reading order, so the wall between two junctions is their mean.
    floor = np.zeros(width**2, np.bool_)
    floor[junctions] = floor[(tree.row + tree.col) // 2] = True
    walls = (tail + head) // 2
    closed = rng.permutation(walls[~floor[walls]])
    floor[closed[: round(loops * len(closed))]] = True
    domain = map_domain(floor.reshape(width, width), [(1, 1)], [(width - 2, width - 2)], slip)
    return with_task(domain, start, goal)
