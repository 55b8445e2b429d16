"""What each top-level choice did when evaluation last ran it, if nothing in it was random."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index, record
from skillexp.skills.table import SkillTable

# In place of an observation, once the episode has ended: at a goal, or elsewhere.
ARRIVED, FAILED = -2, -1

# At most. The entries of a larger table share them, since evaluations come to few of its entries.
SLOTS = 2**20
_CACHED = record(entry="i4", steps="u4", observation="i4", reward="f8")


class Rollout(NamedTuple):
    steps: int  # 0 if it is not known
    observation: int  # where it ended
    reward: float


class Rollouts(NamedTuple):
    """It is true only for one skill table in one world, so a change of either needs a new one."""

    slots: np.ndarray


def new_rollouts(table: SkillTable) -> Rollouts:
    return Rollouts(np.zeros(min(len(table.skill), SLOTS), _CACHED))


@hot
def recall(rollouts: Rollouts, entry: int) -> Rollout:
    slot = rollouts.slots[entry & (SLOTS - 1)]
    return Rollout(index(slot.steps) if slot.entry == entry else 0, np.int64(slot.observation), slot.reward)  # type: ignore[arg-type]


@hot
def remember(rollouts: Rollouts, entry: int, rollout: Rollout) -> None:
    slot = rollouts.slots[entry & (SLOTS - 1)]
    slot.entry, slot.steps, slot.observation, slot.reward = entry, rollout[0], rollout[1], rollout[2]
