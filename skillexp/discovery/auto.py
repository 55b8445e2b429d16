"""Shortest-path skills to every state nearby, and to ever fewer states further off."""

import numpy as np

from skillexp.catalog import Auto
from skillexp.discovery.kinds import Subgoals
from skillexp.mdp.graph import StateGraph

THINNING = 16  # each ring of landmarks is this much sparser, and covers this much more, than the one before
CHANCE_DIVISOR = 4
# The default width is the widest up to so many states, and then falls as 1/√N to the narrowest.
WIDEST, NARROWEST, WIDE_STATES = 256, 64, 2500


def auto(
    graph: StateGraph,
    rng: np.random.Generator,
    near: int = Auto.near,
    width: int | None = Auto.width,
    rings: int | None = Auto.rings,
    nested: bool = Auto.nested,
) -> Subgoals:
    """Shortest-path skills at two levels: short ones to every state, and longer ones to landmarks.

    Level 1 has a skill to each state, from the `near` states nearest it. Level 2 has skills to landmarks,
    which call level 1. Landmarks come in sets, called rings. In the first ring every state is a landmark,
    whose skill covers the `width` states nearest it. Each further ring has fewer landmarks, drawn at random,
    that cover more, until one ring's skills cover the domain or there are `rings`. So a state has about
    `width` skills from each ring, and the table grows as N log N. By default `width` is 256, and less
    on a large domain.

    Where moves are random, planning costs far more, above all on top of other skills. There every skill
    is built on actions, as with `nested=False`, and `width` is a quarter as large.
    """
    Auto(near, width, rings, nested)
    states, deterministic = graph.states, graph.dynamics.deterministic
    width = width or int(np.clip(WIDEST * np.sqrt(WIDE_STATES / states), NARROWEST, WIDEST))
    width = width if deterministic else -(-width // CHANCE_DIVISOR)

    spacings = [1]
    while spacings[-1] * width < states:
        spacings.append(min(spacings[-1] * THINNING, -(-states // width)))
    shuffled, level = rng.permutation(states), 2 if near and nested and deterministic else 1
    groups = [(shuffled[: states if near else 0], near, 1)]
    groups += [(shuffled[: states // spacing], spacing * width, level) for spacing in spacings[:rings]]

    subgoals, reaches, levels = zip(*groups, strict=True)
    sizes = list(map(len, subgoals))
    reach = np.repeat(np.minimum(reaches, states), sizes)
    return Subgoals(np.concatenate(subgoals), reach, level=np.repeat(levels, sizes))
