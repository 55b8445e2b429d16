"""The built-in domains, and readers for users' own. Each is a function that returns a `Domain`."""

from skillexp.domains.environments import gymnasium
from skillexp.domains.grid import grid
from skillexp.domains.hanoi import hanoi
from skillexp.domains.maze import maze
from skillexp.domains.networks import from_networkx
from skillexp.domains.office import office
from skillexp.domains.pinball import pinball
from skillexp.domains.playroom import playroom
from skillexp.domains.rooms import empty_room, four_rooms, nine_rooms, rooms, two_rooms
from skillexp.domains.successors import from_successors
from skillexp.domains.table import table
from skillexp.domains.tasks import with_task
from skillexp.domains.taxi import taxi

__all__ = [
    "empty_room",
    "four_rooms",
    "from_networkx",
    "from_successors",
    "grid",
    "gymnasium",
    "hanoi",
    "maze",
    "nine_rooms",
    "office",
    "pinball",
    "playroom",
    "rooms",
    "table",
    "taxi",
    "two_rooms",
    "with_task",
]
