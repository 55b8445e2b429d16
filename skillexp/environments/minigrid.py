"""MiniGrid's full state. Its own observation is a partial view, and so is no state."""

import zlib
from typing import Any

FACING = ("east", "south", "west", "north")


class FullState:
    """The agent's place and direction, and a text that says where everything else is.

    Encoding the grid takes longer than a step, so the text is written anew only when something has changed.
    """

    def __init__(self, env: Any) -> None:
        self._env = env.unwrapped
        self._cells: list[Any] = []
        self._doors: list[Any] = []
        self._details: list[Any] = []
        self._text = ""

    def __call__(self, observation: Any) -> tuple[int, int, str, str]:
        env = self._env
        moved = env.grid.grid != self._cells
        if moved:
            self._cells = env.grid.grid.copy()
            self._doors = [thing for thing in self._cells if thing and thing.type == "door"]
        details = [env.carrying, env.mission, *[(door.is_open, door.is_locked) for door in self._doors]]
        if moved or details != self._details:
            self._details, self._text = details, self._describe()
        x, y = env.agent_pos
        return int(x), int(y), FACING[env.agent_dir], self._text

    def _describe(self) -> str:
        """What can change is named. The rest, which differs only between layouts, is hashed."""
        env, named, fixed = self._env, [], [self._env.mission]
        for place, thing in enumerate(self._cells):
            if thing and (thing.type == "door" or thing.can_pickup()):
                named.append(f"{_name(thing)} at {place % env.width} {place // env.width}")
            else:
                fixed.append(thing.type + thing.color if thing else "")
        named += [f"{_name(env.carrying)} in hand"] if env.carrying else []
        return ", ".join([*named, f"layout {zlib.crc32(','.join(fixed).encode()):08x}"])


def _name(thing: Any) -> str:
    if thing.type == "door":
        return f"{'open' if thing.is_open else 'locked' if thing.is_locked else 'closed'} {thing.color} door"
    return f"{thing.color} {thing.type}" + (f" with {_name(thing.contains)}" if thing.contains else "")
