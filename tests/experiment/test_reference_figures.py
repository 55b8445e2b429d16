"""`mean_return` against an independent implementation's, which ran 400 trials of each."""

import numpy as np
import pytest

from skillexp import domains, run
from skillexp.scores import standard_error

REFERENCE = {
    "empty_room": {"primitive": (3.57, 0.01), "louvain": (4.58, 0.04), "graphwave": (4.75, 0.03)},
    "two_rooms": {"primitive": (-0.10, 0.00), "louvain": (1.72, 0.05), "graphwave": (2.52, 0.02)},
    "four_rooms": {"primitive": (3.15, 0.01), "louvain": (4.86, 0.04), "graphwave": (3.82, 0.03)},
    "hanoi": {"primitive": (4.04, 0.01), "louvain": (3.70, 0.03), "graphwave": (5.28, 0.05)},
}
ROUNDING = 0.005


@pytest.mark.parametrize("name", REFERENCE)
def test_mean_returns_hold_within_sampling_error(name):
    domain = getattr(domains, name)()
    for method, (expected, error) in REFERENCE[name].items():
        means = run(domain, method, trials=200).eval_return.mean(axis=1)
        assert means.mean() == pytest.approx(
            expected, abs=ROUNDING + 3 * np.hypot(error, standard_error(means))
        )
