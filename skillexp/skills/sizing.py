"""Which skills a discovery asks for, how large they may be, and whether their table fits in memory."""

import numpy as np

from skillexp.discovery.kinds import Discovery, Hierarchy, Rewards, Subgoals
from skillexp.mdp.dynamics import Dynamics
from skillexp.memory_limit import copies_that_fit, most_items
from skillexp.settings import Skills
from skillexp.skills.model import LINKS_AT_ONCE, moves_as_choices
from skillexp.skills.targets import SkillTargets, crossings

BYTES_PER_ENTRY = 32  # the most that one takes, in planning or with the agent's Q-value beside it
WHOLE_ENTRIES = 2**17  # a level with no more is never narrowed
CROWDED = 4  # A cluster may have this many times more skills than the mean may be.
EXACT_STATES = 1000
# Ways for a skill to end that are less likely are left out of its model: in a small one, and in a large one.
NEGLIGIBLE, UNLIKELY = 1e-12, 1e-3
EXITS_PER_STATE = 128  # at most, in the model of a large level


def kept_levels(hierarchy: Hierarchy, settings: Skills) -> range:
    """The levels that get skills, counted from 1. A hierarchy that lacks `skills.level` uses its coarsest."""
    top = min(
        len(hierarchy.labels),
        settings.depth or len(hierarchy.labels),
        settings.level or len(hierarchy.labels),
    )
    return range(max(top, 1) if settings.level else 1, top + 1)


def is_exact(settings: Skills, states: int, links: float) -> bool:
    """Whether the effects of chance are solved for, in a problem of so many links."""
    return settings.exact or (states <= EXACT_STATES and links <= LINKS_AT_ONCE)


def unlikely_exit(settings: Skills, states: int, exits: int) -> float | None:
    """The chance below which a level with so many exits leaves one out, or None if it cannot be modelled."""
    if not exits or is_exact(settings, states, 2 * exits):
        return NEGLIGIBLE
    return UNLIKELY if exits <= max(LINKS_AT_ONCE, EXITS_PER_STATE * states) else None


def narrowed(targets: SkillTargets, settings: Skills) -> SkillTargets:
    """The same targets, unless the level has too many entries, in all or in the states of one cluster.

    Then a cluster's skills share its part of them equally, and each keeps the states nearest its target.
    """
    states = len(targets.cluster)
    most, entries = _most_entries(states, settings), targets.reach.sum(dtype=np.int64)
    if settings.exact or entries <= WHOLE_ENTRIES:
        return targets
    share = most / states / np.bincount(targets.source)[targets.source]
    if entries <= most and share.min() >= 1 / CROWDED:
        return targets
    return targets._replace(reach=np.ceil(targets.reach * np.minimum(share, 1)).astype(np.int32))


def _most_entries(states: int, settings: Skills) -> float:
    return np.inf if settings.exact else max(WHOLE_ENTRIES, settings.width * states)


def tables_that_fit(
    dynamics: Dynamics, found: Discovery, settings: Skills, needed: int = 1, enough: int = 1
) -> int:
    """How many such skill tables memory holds at once, up to `enough`. Raises if fewer than `needed`."""
    entries = len(dynamics.action)
    cause = "Make fewer skills, or let each cover fewer states (for auto, lower method.width)."
    if isinstance(found, Hierarchy):
        levels = kept_levels(found, settings)
        # Counting takes a pass over the moves for each level, which this bound mostly saves.
        bound = len(levels) * (_most_entries(dynamics.states, settings) + len(dynamics.next_state))
        if enough * (entries + bound) <= most_items(BYTES_PER_ENTRY):
            return enough
        moves, acting = moves_as_choices(dynamics), np.diff(dynamics.first_move) > 0
        cause, largest = "Lower skills.width or skills.depth.", 0.0
        for level in levels:
            targets = narrowed(crossings(found.labels[level - 1], acting, moves), settings)
            load = np.bincount(targets.source, weights=targets.reach, minlength=1)
            entries += int(load.sum())
            if settings.exact and load.max() > largest:
                largest, own = load.max(), targets.reach[targets.source == load.argmax()]
                cause = (
                    f"At level {level}, one cluster of {own[0]:,} states has a skill for each of "
                    f"{len(own):,} neighbours. Leave out skills.exact, or lower skills.depth."
                )
    elif isinstance(found, Subgoals):
        entries += int(subgoal_reach(found, dynamics.states).sum())
    elif isinstance(found, Rewards):
        entries += len(found.functions) * dynamics.states
    if needed > 1:
        cause += " With trials=1 they need half."
    return min(enough, copies_that_fit(entries, BYTES_PER_ENTRY, cause, needed=needed))


def subgoal_reach(subgoals: Subgoals, states: int) -> np.ndarray:
    """How many states each subgoal's skill covers at most."""
    reach = states if subgoals.reach is None else np.minimum(subgoals.reach, states)
    return np.broadcast_to(reach, np.shape(subgoals.states)).astype(np.int64)
