"""The Tower of Hanoi on three pegs."""

from itertools import permutations

import numpy as np

from skillexp.domains.naming import StateNames
from skillexp.domains.rooms import PAPER_SCHEDULE
from skillexp.domains.tasks import with_task
from skillexp.mdp.build import Outcomes, build_domain, check_size
from skillexp.mdp.domain import Domain, Layout
from skillexp.recipes import with_recipe
from skillexp.rules import whole

PEGS = "ABC"
SOURCE, TARGET = np.transpose(list(permutations(range(3), 2)))
CORNERS = np.array([(np.sqrt(0.75), 0.0), (0.0, 0.5), (np.sqrt(0.75), 1.0)])


@with_recipe
def hanoi(disks: int = 4, start: StateNames = None, goal: StateNames = None) -> Domain:
    """Move all disks from peg A to peg C. A state's name is each disk's peg, smallest disk first."""
    whole(1).check("domain.disks", disks)
    check_size(3 ** min(int(disks), 100), "Lower domain.disks.")
    states = np.arange(3**disks, dtype=np.int32)
    pegs = np.stack([(states // 3**disk % 3).astype(np.uint8) for disk in range(disks)], axis=1)
    domain = build_domain(
        _legal_moves(pegs),
        (pegs + ord(PEGS[0])).view(f"S{disks}").ravel().astype(str).tolist(),
        [f"{PEGS[source]} to {PEGS[target]}" for source, target in zip(SOURCE, TARGET, strict=True)],
        starts=states[0],
        goals=states[-1],
        schedule=PAPER_SCHEDULE if disks == 4 else None,
        layout=Layout(_triangle(pegs), cells=False),
    )
    return with_task(domain, start, goal)


def _legal_moves(pegs: np.ndarray) -> Outcomes:
    """Each move of a top disk onto a larger one. `pegs` [states, disks] is each state's digits in base 3."""
    states, disks = pegs.shape
    top = np.full((states, 3), disks)  # each peg's smallest disk; an empty peg takes any
    for disk in reversed(range(disks)):
        top[np.arange(states), pegs[:, disk]] = disk
    state, action = np.nonzero(top[:, SOURCE] < top[:, TARGET])
    return Outcomes(state, action, state + (TARGET - SOURCE)[action] * 3 ** top[state, SOURCE[action]])


def _triangle(pegs: np.ndarray) -> np.ndarray:
    """Positions on the Sierpiński triangle, where every move has length 1.

    The largest disk picks a corner's triangle, inside which the other two pegs swap corners.
    """
    positions = np.zeros((len(pegs), 2))
    shift = np.zeros(len(pegs), np.int64)
    for depth, disk in enumerate(reversed(range(pegs.shape[1]))):
        corner = (shift + (-1) ** depth * pegs[:, disk].astype(np.int64)) % 3
        positions += 2**disk * CORNERS[corner]
        shift = 2 * corner - shift
    return positions
