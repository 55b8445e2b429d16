import numpy as np
import pytest

from skillexp.models.tally import count_outcome, new_tally, regrouped


def counts(tally):
    used = tally.outcomes[: tally.size[0]]
    return {(int(o["state"]), int(o["next_state"])): int(o["count"]) for o in used if o["count"]}


def test_a_shut_door_is_forgotten_after_a_few_tries():
    tally = new_tally(1)
    for _ in range(100):
        count_outcome(tally, 0, 0, 1, False, 0.0, 1.0)
    # (1/101)ᵏ × 100² falls below 1e-4 at k = 4.
    answers = [count_outcome(tally, 0, 0, 0, False, 0.0, 1.0) for _ in range(4)]
    assert answers == [(1, False), (0, False), (0, False), (1, True)]
    assert counts(tally) == {(0, 0): 4}


@pytest.mark.parametrize("chances", [[0.9, 0.04, 0.03, 0.03], [1 / 3] * 3])
def test_chance_is_not_taken_for_change(chances):
    tally, rng = new_tally(5), np.random.default_rng(0)
    drawn = rng.choice(len(chances), (4000, 5), p=chances)
    answers = [count_outcome(tally, s, 0, n, False, 0.0, 1.0) for row in drawn for s, n in enumerate(row)]
    assert not any(contradicted for _, contradicted in answers)
    for (state, next_state), count in counts(tally).items():
        assert count == pytest.approx(np.count_nonzero(drawn[:, state] == next_state), rel=0.05)


def test_regrouping_keeps_each_states_list():
    tally = new_tally(3)
    for state, next_state in [(0, 5), (1, 6), (2, 7), (0, 8), (2, 7)]:
        count_outcome(tally, state, 0, next_state, False, 0.0, 1.0)
    moved = regrouped(tally, np.array([3, -1, 0]), 4)
    count_outcome(moved, 3, 0, 5, False, 0.0, 1.0)
    assert counts(moved) == {(3, 5): 2, (3, 8): 1, (0, 7): 2}
