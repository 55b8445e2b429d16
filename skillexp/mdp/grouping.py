"""Grouping items by a key in linear time."""

import numpy as np

from skillexp.compiled import hot
from skillexp.mdp.dynamics import offsets


def group_by(keys: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray]:
    """The items in the order of their keys, stably, and where each key's items begin."""
    first, items = offsets(np.bincount(keys, minlength=groups)), np.empty(len(keys), np.int32)
    _fill(keys, first.copy(), items)
    return items, first


@hot
def _fill(keys: np.ndarray, free: np.ndarray, items: np.ndarray) -> None:
    for item in range(len(keys)):
        items[free[keys[item]]] = item
        free[keys[item]] += 1
