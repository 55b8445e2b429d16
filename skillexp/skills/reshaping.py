"""A skill table whose states are still being met: room to grow, new states, and other numbers for them."""

import numpy as np

from skillexp.compiled import hot
from skillexp.mdp.dynamics import offsets, spans
from skillexp.skills.table import Menu, SkillTable

_BY_ENTRY = ("skill", "call", "role", "first_caller", "next_caller")


def resized(table: SkillTable, used: int, states: int, spare_entries: int) -> SkillTable:
    """The table's first `used` states, with room for `states` in all and for so many further entries."""
    entries = table.first_entry[used]
    first_entry = np.full(states + 1, entries, np.int32)
    first_entry[:used] = table.first_entry[:used]
    arrays = {name: np.zeros(entries + spare_entries, getattr(table, name).dtype) for name in _BY_ENTRY}
    for name, array in arrays.items():
        array[:entries] = getattr(table, name)[:entries]
    return table._replace(first_entry=first_entry, **arrays)


@hot
def append_state(table: SkillTable, state: int, actions: np.ndarray) -> None:
    """Give the next unused state an entry for each of its actions."""
    first = table.first_entry[state]
    for place in range(len(actions)):
        table.skill[first + place], table.call[first + place] = actions[place], ~actions[place]
    table.first_entry[state + 1] = first + len(actions)


def menu_of(table: SkillTable, used: int) -> Menu:
    """The actions of the table's first `used` states."""
    is_action = table.call[: table.first_entry[used]] < 0
    return Menu(offsets(is_action)[table.first_entry[: used + 1]], table.skill[: len(is_action)][is_action])


def renumbered(table: SkillTable, number: np.ndarray, states: int) -> tuple[SkillTable, np.ndarray]:
    """The table with state s as `number[s]`, of `states` in all, and the old place of each of its entries."""
    counts = np.zeros(states, np.int32)
    counts[number] = np.diff(table.first_entry[: len(number) + 1])
    old = spans(table.first_entry, np.argsort(number))[0]
    arrays = {name: getattr(table, name)[old] for name in _BY_ENTRY}
    # An entry calls another of the same state, so both move by the same distance.
    arrays["call"] += (arrays["call"] >= 0) * (np.arange(len(old), dtype=np.int32) - old)
    target = table.target.copy()
    target[is_subgoal(table)] = number[target[is_subgoal(table)]]
    return table._replace(first_entry=offsets(counts), target=target, **arrays), old


def is_subgoal(table: SkillTable) -> np.ndarray:
    """Whether each skill's target is a state, and not a cluster."""
    return (table.source < 0) & (table.target >= 0)
