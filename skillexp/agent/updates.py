"""The macro-Q and intra-option updates (Sutton, Precup and Singh 1999)."""

from typing import NamedTuple

import numpy as np

from skillexp.agent.choosing import Mind, going_on
from skillexp.compiled import hot
from skillexp.skills.table import SkillTable


class Ending(NamedTuple):
    """Where something stopped running."""

    state: int
    episode_over: bool
    caller: int  # the skill that had chosen it, or −1


@hot
def _move_toward(table: SkillTable, mind: Mind, state: int, entry: int, target: float, alpha: float) -> None:
    old, best = mind.values[entry], mind.best[state]
    new = mind.values[entry] = old + alpha * (target - old)
    if new >= best:
        mind.best[state] = new
    elif old == best:
        for other in range(table.first_entry[state], table.first_entry[state + 1]):
            new = max(new, mind.values[other])
        mind.best[state] = new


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
    if mind.values[entry] > -np.inf:
        later = 0.0 if end.episode_over else mind.best[end.state]
        _move_toward(table, mind, state, entry, reward + discount * later, alpha)
    other = table.first_caller[entry]
    while other >= 0:
        if table.skill[other] != end.caller:
            later = 0.0
            if not end.episode_over:
                onward = going_on(table, mind, other, end.state)
                later = mind.values[onward] if onward >= 0 else mind.best[end.state]
            # A skill has no value in a state that it only passes through, so there is nothing to move toward.
            if later > -np.inf:
                _move_toward(table, mind, state, other, reward + discount * later, alpha)
        other = table.next_caller[other]
