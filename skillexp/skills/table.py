"""The skill table: where each skill can start, what it chooses, and where it ends."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index
from skillexp.errors import InputError
from skillexp.mdp.dynamics import Dynamics, offsets, owners
from skillexp.mdp.grouping import find_sorted
from skillexp.skills.model import Policies

# An entry's role. Only VALUED entries have a Q-value.
VALUED = 0
EXPLORING = 1  # it can start here, but only on an ε-step
PASSING = 2  # it goes on through this state, but cannot start here

NO_LIMIT = 2**30


class SkillTable(NamedTuple):
    """An entry is a skill in a state where it runs. A skill ends in any state where it has no entry.

    The actions are the first skills, at level 0. Entries are grouped by state, and rise by skill.
    """

    level: np.ndarray  # int32 [skills]
    source: np.ndarray  # int32 [skills]: the cluster where it runs, or −1
    target: np.ndarray  # int32 [skills]: the cluster or subgoal that it goes to, or −1
    time_limit: (
        np.ndarray
    )  # int32 [skills]: the most steps that it runs as a top-level choice; empty if there is no limit
    first_entry: np.ndarray  # int32 [states + 1]
    skill: np.ndarray  # int32 [entries]
    call: np.ndarray  # int32 [entries]: the entry that it chooses; for an action, ~action
    role: np.ndarray  # int8 [entries]
    # These two are distances to a later entry, or 0 for none: uint16 [entries], unless a state has more.
    first_caller: np.ndarray  # to a VALUED entry that chooses this one
    next_caller: np.ndarray  # to another that chooses what this one does


class Menu(NamedTuple):
    """The actions that are allowed in each state, as in `Dynamics`."""

    first_move: np.ndarray
    action: np.ndarray


class Layer(NamedTuple):
    """One level's skills, before they enter the table."""

    level: int
    source: np.ndarray
    target: np.ndarray
    time_limit: np.ndarray  # empty for none
    policies: Policies
    on_actions: bool  # otherwise its choices are pairs of the layer before it
    role: np.ndarray | int = VALUED  # of each pair


def find_moves(menu: Menu | Dynamics, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """The move of each of these actions in its state, where it must be allowed."""
    moves = owners(menu.first_move).astype(np.int64) << 32 | menu.action
    return np.searchsorted(moves, states.astype(np.int64) << 32 | actions).astype(np.int32)


def embedded(layers: Sequence[Layer], dynamics: Dynamics, state: np.ndarray, menu: Menu) -> list[Layer]:
    """Layers that were planned on `dynamics`, moved to the states `state` of a menu with all its moves."""
    move = find_moves(menu, state[dynamics.move_state()], dynamics.action)
    state, moved = state.astype(np.int32), []
    for layer in layers:
        first_pair, own, choice = layer.policies
        policies = Policies(first_pair, state[own], move[choice] if layer.on_actions else choice)
        target = np.where((layer.source < 0) & (layer.target >= 0), state[layer.target], layer.target)
        moved.append(layer._replace(target=target, policies=policies))
    return moved


def assemble(menu: Menu | Dynamics, actions: int, layers: Sequence[Layer]) -> SkillTable:
    counts = np.diff(menu.first_move)
    for layer in layers:
        counts = counts + np.bincount(layer.policies.state, minlength=len(counts))
    first_entry = offsets(counts)
    entries, narrow = first_entry[-1], np.uint16 if counts.max(initial=0) < 2**16 else np.uint32

    def per_skill(for_actions: int, for_layers: list[np.ndarray]) -> np.ndarray:
        return np.concatenate([np.full(actions, for_actions), *for_layers]).astype(np.int32)

    limited = any(len(layer.time_limit) for layer in layers)
    limits = [
        layer.time_limit.clip(1, NO_LIMIT) if len(layer.time_limit) else np.full(len(layer.target), NO_LIMIT)
        for layer in layers
    ]
    table = SkillTable(
        per_skill(0, [np.full(len(layer.target), layer.level) for layer in layers]),
        per_skill(-1, [layer.source for layer in layers]),
        per_skill(-1, [layer.target for layer in layers]),
        per_skill(1, limits) if limited else np.empty(0, np.int32),
        first_entry,
        *(np.zeros(entries, dtype) for dtype in (np.int32, np.int32, np.int8, narrow, narrow)),
    )
    _fill(table, menu, layers, actions)
    _link_callers(table)
    return table


def _fill(table: SkillTable, menu: Menu | Dynamics, layers: Sequence[Layer], first_skill: int) -> None:
    shift = (table.first_entry - menu.first_move)[owners(menu.first_move)]
    below = moves = shift + np.arange(len(shift), dtype=np.int32)
    table.skill[moves], table.call[moves] = menu.action, ~menu.action
    free = table.first_entry[:-1] + np.diff(menu.first_move)
    for layer in layers:
        below, called = np.empty(len(layer.policies.state), np.int32), moves if layer.on_actions else below
        _place(table, layer.policies, first_skill, called, free, below)
        if np.any(layer.role):
            table.role[below] = layer.role
        first_skill += len(layer.target)


@hot
def _place(
    table: SkillTable,
    policies: Policies,
    first_skill: int,
    called: np.ndarray,
    free: np.ndarray,
    placed: np.ndarray,
) -> None:
    """Give each pair the next free entry of its state. `called` holds the entry of each choice."""
    for skill in range(len(policies.first_pair) - 1):
        for pair in range(policies.first_pair[skill], policies.first_pair[skill + 1]):
            entry = placed[pair] = free[policies.state[pair]]
            free[policies.state[pair]] += 1
            table.skill[entry], table.call[entry] = first_skill + skill, called[policies.choice[pair]]


@hot
def _link_callers(table: SkillTable) -> None:
    for entry in range(len(table.call) - 1, -1, -1):
        called = table.call[entry]
        if called >= 0 and table.role[entry] == VALUED:
            if table.first_caller[called]:
                table.next_caller[entry] = called + table.first_caller[called] - entry
            table.first_caller[called] = entry - called


@hot
def find_entry(table: SkillTable, state: int, skill: int) -> int:
    """The skill's entry in a state, or −1."""
    first, stop = table.first_entry[state], table.first_entry[state + 1]
    if first == stop:
        return -1
    entry = find_sorted(table.skill, index(first), index(stop), skill)
    return entry if table.skill[entry] == skill else -1


def action_entries(table: SkillTable, entries: np.ndarray) -> np.ndarray:
    """The entry of the action that each entry comes down to."""
    entries = entries.astype(np.int32)
    while (deeper := table.call[entries] >= 0).any():
        entries[deeper] = table.call[entries[deeper]]
    return entries


def first_actions(table: SkillTable, skill: int) -> tuple[np.ndarray, np.ndarray]:
    """The states where a skill runs, and the action that it takes first in each."""
    if not 0 <= skill < len(table.level):
        raise InputError(f"There is no skill {skill}. Choose one from 0 to {len(table.level) - 1}.")
    entries = np.flatnonzero(table.skill == skill)
    return np.searchsorted(table.first_entry, entries, side="right") - 1, table.skill[
        action_entries(table, entries)
    ]
