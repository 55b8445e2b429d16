"""Skills that lead to what the agent has not tried."""

import numpy as np

from skillexp.mdp.dynamics import Dynamics, offsets
from skillexp.skills.model import moves_as_choices
from skillexp.skills.routes import shortest_routes
from skillexp.skills.table import Layer
from skillexp.skills.targets import ANYWHERE, SkillTargets

# The frontier is cut into this many parts, so that some skill is still of use once the nearest is explored.
PARTS = 8


def frontier_layer(dynamics: Dynamics, untried: np.ndarray, rng: np.random.Generator) -> Layer:
    """A skill for each part of the frontier, which takes the quickest way to it from everywhere.

    The frontier is the states marked in `untried`. States that were met at about the same time form a part.
    """
    gates = np.flatnonzero(untried).astype(np.int32)
    parts = min(len(gates), PARTS)
    cluster = np.full(dynamics.states, parts, np.int32)
    cluster[gates] = np.arange(len(gates)) * parts // max(len(gates), 1)
    anywhere = np.full(parts, ANYWHERE, np.int32)
    targets = SkillTargets(
        cluster,
        only_endings=np.zeros(parts + 1, np.bool_),
        source=anywhere,
        target=np.arange(parts, dtype=np.int32),
        reach=np.full(parts, dynamics.states, np.int32),
        first_gate=offsets(np.bincount(cluster[gates], minlength=parts)),
        gate=gates,
    )
    routes = shortest_routes(targets, moves_as_choices(dynamics), rng)
    return Layer(1, anywhere, np.full(parts, -1), np.ceil(routes.longest), routes.policies, on_actions=True)
