import numpy as np
import pytest

from skillexp.engine.call_stack import new_stack, next_entry
from skillexp.mdp.dynamics import owners
from tests.random_domains import random_domain, with_skills


@pytest.mark.parametrize("seed", range(3))
def test_a_skill_goes_on_where_it_has_an_entry_whatever_the_hint(seed):
    rng, table = np.random.default_rng(seed), with_skills(random_domain(seed))[1].table
    stack, entries = new_stack(table), np.flatnonzero(table.call >= 0)
    entry_of = {
        pair: entry for entry, pair in enumerate(zip(owners(table.first_entry), table.skill, strict=True))
    }
    stack.hints[:] = rng.integers(20, size=len(stack.hints))
    found = []
    for entry in rng.choice(entries, 1000):
        state = rng.integers(len(table.first_entry) - 1)
        found.append(entry_of.get((state, table.skill[entry]), -1))
        assert [next_entry(table, stack, entry, state) for _ in range(2)] == [found[-1]] * 2
    assert min(found) == -1 < max(found)
