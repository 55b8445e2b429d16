import numpy as np

from skillexp.agents.q_table import QTable
from skillexp.skills.ranking import TOP, rank_all, set_value


def test_the_top_stays_that_of_a_fresh_search_through_any_changes():
    rng, first_entry = np.random.default_rng(0), np.array([0, 6], np.int32)
    q = QTable(np.zeros(6), np.empty(1, TOP), np.empty(0, np.float32))
    rank_all(first_entry, q)
    for _ in range(2000):
        changed = rng.choice(6, rng.integers(1, 4), replace=False)
        stale = [set_value(q, 0, entry, float(rng.integers(3))) for entry in changed]
        if any(stale):
            rank_all(first_entry, q)
        best = q.values.max()
        assert q.top[0].item() == (best, np.sum(q.values == best), q.values.argmax())
