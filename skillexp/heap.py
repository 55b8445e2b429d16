"""A compiled heap of the items 0 to n − 1, whose keys can change. Equal keys go by rank.

`heapq` would need numba's reference counting, whose atomic steps keep a kernel from overlapping its reads.
"""

from typing import Any, NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable

# Four children lie together in memory, and halve the depth.
CHILDREN = 4


class Heap(NamedTuple):
    """`key`, `rank` and `item` are indexed by place in the heap. Place 0 holds the least key."""

    key: np.ndarray  # float64 [n]
    rank: np.ndarray  # int32 [n]
    item: np.ndarray  # int32 [n]
    place: np.ndarray  # int32 [n], by item


def new_heap(key: np.ndarray, rng: np.random.Generator) -> Heap:
    """A heap in which item i has `key[i]`. `rng` draws the ranks, which order items of equal key."""
    ranked = rng.permutation(len(key))
    rank = np.argsort(key[ranked], kind="stable")
    item, place = ranked[rank], np.empty(len(key), np.int32)
    place[item] = np.arange(len(key))
    return Heap(key[item], rank.astype(np.int32), item.astype(np.int32), place)


def heap_room(items: int) -> Heap:
    """Room for a heap that grows and shrinks, as its `first_places`."""
    return Heap(np.empty(items), *np.empty((3, items), np.int32))


@portable
def first_places(room: Heap, size: int) -> Heap:
    """The heap of so many items. To add one, give it the last place, and then set its key."""
    return Heap(room.key[:size], room.rank[:size], room.item[:size], room.place)


@portable
def drop_least(room: Heap, size: int) -> None:
    """Make a heap of `size` items one shorter."""
    last = index(size - 1)
    if last:
        room.place[index(room.item[last])] = 0
        set_key(first_places(room, last), index(room.item[last]), room.key[last], room.rank[last])


@portable
def _before(key: float, rank: int, other_key: float, other_rank: int) -> bool:
    return (key < other_key) | ((key == other_key) & (rank < other_rank))


@portable
def _least_child(heap: Heap, place: int) -> int:
    """The place of the least child of `place`, which lies past the heap's end if it has no children."""
    least = index(CHILDREN * place + 1)
    for child in range(least + 1, min(least + CHILDREN, len(heap.key))):
        is_less = _before(heap.key[index(child)], heap.rank[index(child)], heap.key[least], heap.rank[least])
        least = index(child if is_less else least)
    return least


@hot
def set_key(heap: Heap, item: int, key: float, rank: int) -> None:
    """Put an item where its new key and rank belong."""
    place: Any = np.int64(heap.place[item])
    while True:
        other = (place - 1) // CHILDREN
        if place == 0 or not _before(key, rank, heap.key[other], heap.rank[other]):
            other = _least_child(heap, place)
            if other >= len(heap.key) or not _before(heap.key[other], heap.rank[other], key, rank):
                break
        heap.key[place], heap.rank[place], heap.item[place] = (
            heap.key[other],
            heap.rank[other],
            heap.item[other],
        )
        heap.place[heap.item[place]] = place
        place = other
    heap.key[place], heap.rank[place], heap.item[place], heap.place[item] = key, rank, item, place


@hot
def remove(heap: Heap, item: int) -> None:
    """Remove an item by giving it an infinite key, so that the arrays keep their size."""
    rank: Any = np.int32(0)
    set_key(heap, item, np.inf, rank)


@hot
def is_removed(heap: Heap, item: int) -> bool:
    return heap.key[heap.place[item]] == np.inf


@hot
def rank_of(heap: Heap, item: int) -> int:
    return heap.rank[heap.place[item]]


@hot
def second_place(heap: Heap) -> int:
    """The place of the second least item, or 0 if only one item is left."""
    top: Any = np.int64(0)
    place = _least_child(heap, top)
    return place if place < len(heap.key) and heap.key[place] < np.inf else 0
