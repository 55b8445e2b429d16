"""The macro-Q and intra-option updates (Sutton, Precup and Singh 1999)."""

from typing import NamedTuple

import numpy as np

from skillexp.agents.q_table import QTable
from skillexp.compiled import index, portable
from skillexp.engine.call_stack import CallStack, entry_among
from skillexp.skills.ranking import rank, set_value
from skillexp.skills.table import SkillTable


class Rates(NamedTuple):
    """The settings of `Agent`, as kernels take them."""

    alpha: float
    alpha_decay: float
    gamma: float
    epsilon: float
    epsilon_decay: float
    initial_value: float


class Jump(NamedTuple):
    """An action or a skill that has run from one state to another, in k steps."""

    state: int
    entry: int
    reward: float  # R, discounted
    discount: float  # γᵏ
    next_state: int
    terminated: bool


@portable
def move_toward(q: QTable, state: int, entry: int, target: float, rates: Rates) -> bool:
    """Move a Q-value one step toward `target`. Return whether the state must now be ranked afresh."""
    alpha, old = rates.alpha, q.values[entry]
    if len(q.updates):
        alpha /= max(1.0, rates.alpha_decay * q.updates[entry])
        q.updates[entry] += 1
    return set_value(q, state, entry, old + alpha * (target - old))


@portable
def update(table: SkillTable, stack: CallStack, q: QTable, jump: Jump, caller: int, rates: Rates) -> None:
    """Learn from a jump from s to s′. `caller` is the skill that chose it, or −1.

    Macro-Q: its own value moves toward R + γᵏ·max Q(s′, ·).
    Intra-option: that of each skill p that would have chosen it, except the caller, moves toward
    R + γᵏ·U, where U is Q(s′, p) if p goes on in s′, and max Q(s′, ·) if it ends there.
    """
    state, entry, reward, discount, next_state, terminated = jump
    if q.values[entry] == -np.inf:
        return
    later = 0.0 if terminated else q.top[next_state].best
    stale = move_toward(q, state, entry, reward + discount * later, rates)
    other, distance = entry, index(table.first_caller[entry])
    first = stop = index(0)  # No skill goes on once the episode is over.
    if distance and not terminated:
        first, stop = index(table.first_entry[next_state]), index(table.first_entry[next_state + 1])
    while distance:
        other = index(other + distance)
        if table.skill[other] != caller:
            # If s′ is s, p goes on there, so a stale maximum is never read.
            onward = entry_among(table, stack, other, first, stop)
            following = q.values[index(onward)] if onward >= 0 else later
            # A skill has no value in a state that it only passes through, so there is nothing to move toward.
            if following > -np.inf:
                stale |= move_toward(q, state, other, reward + discount * following, rates)
        distance = index(table.next_caller[other])
    if stale:
        rank(table.first_entry, q, state)
