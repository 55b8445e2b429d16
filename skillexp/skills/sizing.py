"""Which skills a discovery asks for, and whether their table fits in memory, before any is planned."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from skillexp.discovery.kinds import Discovery, Hierarchy, Rewards, Subgoals
from skillexp.mdp.dynamics import Dynamics
from skillexp.settings import Skills
from skillexp.skills.memory import BYTES_PER_ENTRY, copies_that_fit
from skillexp.skills.model import moves_as_choices
from skillexp.skills.routes import crossings


class Known(Protocol):
    """What skills are built from: a domain, or what a model believes of one."""

    @property
    def dynamics(self) -> Dynamics: ...
    @property
    def state_names(self) -> Sequence[str]: ...


def kept_levels(hierarchy: Hierarchy, settings: Skills) -> range:
    """The levels that get skills, counted from 1. A hierarchy that lacks `skills.level` uses its coarsest."""
    top = min(
        len(hierarchy.labels),
        settings.depth or len(hierarchy.labels),
        settings.level or len(hierarchy.labels),
    )
    return range(max(top, 1) if settings.level else 1, top + 1)


def tables_that_fit(domain: Known, found: Discovery, settings: Skills) -> int:
    """How many such skill tables memory holds at once, by a bound on their entries. Raises if none."""
    entries = len(domain.dynamics.action)
    cause = "Make fewer skills, or let each cover fewer states (for auto, lower method.width)."
    if isinstance(found, Hierarchy):
        moves, largest = moves_as_choices(domain.dynamics), 0
        for level in kept_levels(found, settings):
            targets = crossings(found.labels[level - 1], np.diff(domain.dynamics.first_move) > 0, moves)
            load = np.bincount(targets.source, weights=targets.reach, minlength=1)
            entries += int(load.sum())
            if load.max() > largest:
                largest, own = load.max(), targets.reach[targets.source == load.argmax()]
                cause = (
                    f"At level {level}, one cluster of {own[0]:,} states has a skill for each of "
                    f"{len(own):,} neighbours. Choose other clustering.levels or clustering.linkage=ward, "
                    "or lower skills.depth."
                )
    elif isinstance(found, Subgoals):
        entries += int(subgoal_reach(found, domain.dynamics.states).sum())
    elif isinstance(found, Rewards):
        entries += len(found.functions) * domain.dynamics.states
    return copies_that_fit(entries, BYTES_PER_ENTRY, cause)


def subgoal_reach(subgoals: Subgoals, states: int) -> np.ndarray:
    """How many states each subgoal's skill covers at most."""
    reach = states if subgoals.reach is None else np.minimum(subgoals.reach, states)
    return np.broadcast_to(reach, np.shape(subgoals.states)).astype(np.int64)
