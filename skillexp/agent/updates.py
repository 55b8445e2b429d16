"""The macro-Q and intra-option updates (Sutton, Precup and Singh 1999)."""

from typing import NamedTuple

import numpy as np

from skillexp.agent.choosing import Mind, going_on, rank
from skillexp.compiled import hot, index
from skillexp.skills.table import SkillTable


class Ending(NamedTuple):
    """Where something stopped running."""

    state: int
    episode_over: bool
    caller: int  # the skill that had chosen it, or −1


@hot
def _move_toward(mind: Mind, state: int, entry: int, target: float, alpha: float) -> bool:
    """Return whether the state must be ranked afresh."""
    old, top = mind.values[entry], mind.top[state]
    new = mind.values[entry] = old + alpha * (target - old)
    if new > top.best:
        top.best, top.ties, top.leader = new, 1, entry
        return False
    return (new == top.best) != (old == top.best)


@hot
def update(
    table: SkillTable,
    mind: Mind,
    state: int,
    entry: int,
    reward: float,
    discount: float,
    end: Ending,
    alpha: float,
) -> None:
    """Learn that `entry` led from `state` to `end`, with discounted reward R and `discount` = γᵏ.

    Macro-Q: its own value moves toward R + γᵏ·max Q(s′, ·).
    Intra-option: that of each skill p that would have chosen it, except the one that did, moves toward
    R + γᵏ·U, where U is Q(s′, p) if p goes on in s′, and max Q(s′, ·) if it ends there.
    """
    if mind.values[entry] == -np.inf:
        return
    later = 0.0 if end.episode_over else mind.top[end.state].best
    stale = _move_toward(mind, state, entry, reward + discount * later, alpha)
    other, distance = entry, index(table.first_caller[entry])
    while distance:
        other = index(other + distance)
        if table.skill[other] != end.caller:
            # If s′ is s, p goes on there, so a stale maximum is never read.
            onward = -1 if end.episode_over else going_on(table, mind, other, end.state)
            following = mind.values[index(onward)] if onward >= 0 else later
            # A skill has no value in a state that it only passes through, so there is nothing to move toward.
            if following > -np.inf:
                stale |= _move_toward(mind, state, other, reward + discount * following, alpha)
        distance = index(table.next_caller[other])
    if stale:
        rank(table, mind, state)
