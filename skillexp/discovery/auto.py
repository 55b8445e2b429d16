"""Shortest-path skills to every state nearby, and to ever fewer states further off."""

import numpy as np

from skillexp.catalog import Auto
from skillexp.discovery.kinds import Subgoals
from skillexp.mdp.graph import StateGraph

THINNING = 16  # each ring of landmarks is this much sparser, and covers this much more, than the one before
CHANCE_DIVISOR = 4


def auto(
    graph: StateGraph,
    rng: np.random.Generator,
    near: int = Auto.near,
    width: int = Auto.width,
    rings: int | None = Auto.rings,
    nested: bool = Auto.nested,
) -> Subgoals:
    """Level 1 goes to each state from the `near` states nearest it. Level 2 goes to landmarks, by level 1.

    The first ring of landmarks is every state, each covering `width` states. Further rings are random
    states, fewer and covering more, until one covers the domain or there are `rings`. So a state has
    about `width` skills from each ring, and the table grows as N log N.

    Where moves are random, planning costs far more, above all on top of other skills. There every skill
    is built on actions, as with `nested=False`, and `width` is a quarter as large.
    """
    Auto(near, width, rings, nested)
    states, certain = graph.states, graph.dynamics.deterministic
    width = width if certain else -(-width // CHANCE_DIVISOR)

    spacings = [1]
    while spacings[-1] * width < states:
        spacings.append(min(spacings[-1] * THINNING, -(-states // width)))
    shuffled, level = rng.permutation(states), 2 if near and nested and certain else 1
    groups = [(shuffled[: states if near else 0], near, 1)]
    groups += [(shuffled[: states // spacing], spacing * width, level) for spacing in spacings[:rings]]

    subgoals, reaches, levels = zip(*groups, strict=True)
    sizes = list(map(len, subgoals))
    reach = np.repeat(np.minimum(reaches, states), sizes)
    return Subgoals(np.concatenate(subgoals), reach, level=np.repeat(levels, sizes))
