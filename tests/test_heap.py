import heapq

import numpy as np
import pytest

from skillexp.heap import drop_least, first_places, heap_room, set_key


@pytest.mark.parametrize("seed", range(3))
def test_a_heap_that_grows_and_shrinks_gives_the_order_of_heapq(seed):
    rng, room, waiting = np.random.default_rng(seed), heap_room(400), {}
    for item in range(400):
        room.place[item] = len(waiting)
        # Few keys, so that ranks often decide. An item that is already there gets another key too.
        for changed in (item, int(rng.choice([item, *waiting]))):
            waiting[changed] = float(rng.integers(8)), -changed
            set_key(first_places(room, len(waiting)), changed, *waiting[changed])
        while waiting and rng.random() < (0.3 if item < 399 else 1):
            assert [room.item[0]] == heapq.nsmallest(1, waiting, key=waiting.get)
            size = len(waiting)
            del waiting[room.item[0]]
            drop_least(room, size)
