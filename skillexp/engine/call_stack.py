"""Call and return: a skill that has been chosen runs until it ends, and so does each skill that it calls.

Training, evaluation and `play` all follow skills through the functions here. `depth` is the number of skills
that are running, and `time` counts the steps since the top-level choice.
"""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable, record
from skillexp.mdp.grouping import find_sorted
from skillexp.skills.table import SkillTable

# A running skill: the state, entry and time at which it began, its entry now, its discounted reward so far,
# and γ to the power of its steps so far.
FRAME = record(state="i4", entry="i4", began="i4", now="i4", reward="f8", discount="f8")


class CallStack(NamedTuple):
    frames: np.ndarray  # FRAME [levels]: the running skills, outermost first
    hints: np.ndarray  # uint16 [entries]: for `next_entry`, a place among the next state's entries

    def another(self) -> CallStack:
        """An empty stack for the same table, which shares this one's hints."""
        return CallStack(np.zeros(len(self.frames), FRAME), self.hints)


def new_stack(table: SkillTable) -> CallStack:
    return CallStack(np.zeros(table.level[-1] + 1, FRAME), np.zeros(len(table.skill), np.uint16))


@portable
def next_entry(table: SkillTable, stack: CallStack, entry: int, state: int) -> int:
    """The entry by which this entry's skill goes on in `state`, or −1 if the skill ends there."""
    return entry_among(
        table, stack, entry, index(table.first_entry[state]), index(table.first_entry[state + 1])
    )


@portable
def entry_among(table: SkillTable, stack: CallStack, entry: int, first: int, stop: int) -> int:
    """As `next_entry`, for the state whose entries are `first` to `stop` − 1.

    A choice nearly always leads where it led before, or to a state with much the same skills. So the place
    where the last search ended is tried first.
    """
    skill, place = table.skill[entry], index(first + stack.hints[entry])
    if place < stop:
        if table.skill[place] == skill:
            return place
        if table.skill[place] < skill and (place + 1 == stop or table.skill[place + 1] > skill):
            return -1
    if first == stop:
        return -1
    place = find_sorted(table.skill, first, stop, skill)
    stack.hints[entry] = (place - first) & 0xFFFF
    return place if table.skill[place] == skill else -1


@hot
def called_entry(table: SkillTable, stack: CallStack, depth: int) -> int:
    """What the innermost running skill chooses in the present state."""
    return index(table.call[index(stack.frames[index(depth - 1)].now)])


@hot
def descend(
    table: SkillTable, stack: CallStack, depth: int, entry: int, state: int, time: int
) -> tuple[int, int]:
    """Start `entry`, and whatever it calls, down to an action. Return the action's entry and the depth."""
    while table.call[entry] >= 0:
        frame = stack.frames[index(depth)]
        frame.state, frame.entry, frame.began, frame.now = state, entry, time, entry
        frame.reward, frame.discount = 0.0, 1.0
        entry, depth = index(table.call[entry]), depth + 1
    return entry, depth


@portable
def goes_on(table: SkillTable, stack: CallStack, depth: int, state: int, time: int) -> bool:
    """Move the innermost skill on to `state`, where what it called has ended. False if it ends there too.

    Once the top-level choice has used up its time limit, every running skill ends.
    """
    if len(table.time_limit) and time >= table.time_limit[index(table.skill[index(stack.frames[0].entry)])]:
        return False
    frame = stack.frames[index(depth - 1)]
    frame.now = now = next_entry(table, stack, index(frame.now), state)
    return now >= 0


@hot
def ascend(table: SkillTable, stack: CallStack, depth: int, state: int, time: int) -> int:
    """Return from the skills that end in `state`, innermost first. Return the new depth."""
    while depth > 0 and not goes_on(table, stack, depth, state, time):
        depth -= 1
    return depth


class Follower:
    """Follows one top-level choice at a time to its end, for code that runs as Python."""

    def __init__(self, table: SkillTable) -> None:
        self.table, self.stack = table, new_stack(table)
        self._depth = self._time = 0

    @property
    def running(self) -> bool:
        return self._depth > 0

    @property
    def skills(self) -> tuple[int, ...]:
        """The skills that are running, outermost first."""
        return tuple(self.table.skill[self.stack.frames["entry"][: self._depth]].tolist())

    def start(self, entry: int, state: int) -> int:
        """The first action of a top-level choice."""
        self._depth = self._time = 0
        return self._action(entry, state)

    def go_on(self, state: int) -> int:
        """The next action of the skill that is running."""
        return self._action(called_entry(self.table, self.stack, self._depth), state)

    def arrive(self, state: int) -> None:
        """Take note of where the last action led."""
        self._time += 1
        if self._depth:
            self._depth = ascend(self.table, self.stack, self._depth, state, self._time)

    def stop(self) -> None:
        self._depth = 0

    def _action(self, entry: int, state: int) -> int:
        if self.table.call[entry] >= 0:
            entry, self._depth = descend(self.table, self.stack, self._depth, entry, state, self._time)
        return int(self.table.skill[entry])
