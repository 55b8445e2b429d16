"""A domain: fetch the key from one corner of a room, then leave by the opposite corner."""

from skillexp.domains import from_successors

STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def key_and_door(size):
    key, door = (size, 1), (1, size)

    def successors(state):
        (row, column), has_key = state
        moves = {}
        for action, (down, right) in STEPS.items():
            cell = (min(max(row + down, 1), size), min(max(column + right, 1), size))
            moves[action] = (cell, has_key or cell == key)
        return moves

    return from_successors(((1, 1), False), successors, goal=(door, True))
