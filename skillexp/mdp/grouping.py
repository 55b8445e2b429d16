"""Grouping items by a key in linear time, and finding one in its group."""

import numpy as np

from skillexp.branchless import select
from skillexp.compiled import hot, index, portable
from skillexp.mdp.dynamics import offsets


def group_by(keys: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray]:
    """The items in the order of their keys, stably, and where each key's items begin."""
    first, items = offsets(np.bincount(keys, minlength=groups)), np.empty(len(keys), np.int32)
    _fill(keys, first.copy(), items)
    return items, first


def distinct(keys: np.ndarray) -> np.ndarray:
    """`np.unique` of numbers from 0 up. That one hashes, which is many times slower than sorting."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) != 0]


@hot
def _fill(keys: np.ndarray, free: np.ndarray, items: np.ndarray) -> None:
    for item in range(len(keys)):
        items[free[keys[item]]] = item
        free[keys[item]] += 1


@portable
def find_sorted(keys: np.ndarray, first: int, stop: int, key: int) -> int:
    """The place of `key` in keys[first:stop], which rise and are not empty; some place there if it is absent.

    Unlike `np.searchsorted`, this binary search has no branch that the processor could mispredict.
    """
    width = stop - first
    while width > 1:
        half = width >> 1
        first = select(keys[index(first + half)] <= key, first + half, first)
        width -= half
    return index(first)
