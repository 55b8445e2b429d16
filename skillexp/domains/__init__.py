"""The built-in domains, and readers for users' own. Each is a function that returns a `Domain`."""

from skillexp.domains.hanoi import hanoi
from skillexp.domains.paper_rooms import empty_room, four_rooms, two_rooms

__all__ = ["empty_room", "four_rooms", "hanoi", "two_rooms"]
