"""Each trial's random streams. They depend on the seed, the trial's index and their purpose alone."""

from enum import IntEnum

import numpy as np

from skillexp.environments.instance import Seeds


class Purpose(IntEnum):
    TASK = 0
    DISCOVERY = 1
    SKILLS = 2
    AGENT = 3
    CHANGES = 4
    REBUILDS = 5


def _sequence(seed: int, trial: int, purpose: Purpose) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=(trial, int(purpose)))


def rng_for(seed: int, trial: int, purpose: Purpose) -> np.random.Generator:
    return np.random.default_rng(_sequence(seed, trial, purpose))


def instance_seeds(seed: int, trial: int) -> tuple[Seeds, Seeds]:
    """For the environment's instances of training and of evaluation."""
    layout, training, evaluation = rng_for(seed, trial, Purpose.TASK).integers(2**31, size=3).tolist()
    return Seeds(layout, training), Seeds(layout, evaluation)


def agent_streams(seed: int, trial: int) -> tuple[np.ndarray, np.ndarray]:
    """The kernels' streams for training and for evaluation."""
    words = _sequence(seed, trial, Purpose.AGENT).generate_state(2, np.uint64)
    return words[:1], words[1:]
