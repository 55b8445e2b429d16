"""A compiled binary heap of the items 0 to n − 1, whose keys can change. Equal keys go by rank."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot


class Heap(NamedTuple):
    item: np.ndarray  # int32 [n]: the least comes first
    place: np.ndarray  # int32 [n]: an item's index in `item`
    key: np.ndarray  # float64 [n], by item
    rank: np.ndarray  # int32 [n], by item


def new_heap(key: np.ndarray, rank: np.ndarray) -> Heap:
    item = np.lexsort((rank, key)).astype(np.int32)
    place = np.empty_like(item)
    place[item] = np.arange(len(item))
    return Heap(item, place, key, rank.astype(np.int32))


@hot
def _before(heap: Heap, a: int, b: int) -> bool:
    return heap.key[a] < heap.key[b] or (heap.key[a] == heap.key[b] and heap.rank[a] < heap.rank[b])


@hot
def set_key(heap: Heap, item: int, key: float) -> None:
    """Move an item to where its new key belongs. An infinite key stands for removal."""
    heap.key[item] = key
    place = np.int64(heap.place[item])
    while True:
        other = (place - 1) // 2
        if place == 0 or not _before(heap, item, heap.item[other]):
            other = 2 * place + 1
            if other + 1 < len(heap.item) and _before(heap, heap.item[other + 1], heap.item[other]):
                other += 1
            if other >= len(heap.item) or not _before(heap, heap.item[other], item):
                return
        moved = heap.item[other]
        heap.item[place], heap.item[other] = moved, item
        heap.place[moved], heap.place[item] = place, other
        place = other


@hot
def second_key(heap: Heap) -> float:
    key = np.inf
    for place in range(1, min(3, len(heap.item))):
        key = min(key, heap.key[heap.item[place]])
    return key
