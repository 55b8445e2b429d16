"""Grouping items by a key in linear time."""

import numpy as np

from skillexp.compiled import hot
from skillexp.mdp.dynamics import offsets


@hot
def take_places(keys: np.ndarray, free: np.ndarray, places: np.ndarray) -> None:
    """Give each item, in order, the next free place of its key."""
    for item in range(len(keys)):
        places[item] = free[keys[item]]
        free[keys[item]] += 1


def group_by(keys: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray]:
    """The items in the order of their keys, stably, and where each key's items begin."""
    first = offsets(np.bincount(keys, minlength=groups))
    places, items = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    take_places(keys, first.copy(), places)
    items[places] = np.arange(len(keys), dtype=np.int32)
    return items, first
