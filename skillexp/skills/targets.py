"""Which skills a level has: where each runs, and where it is to go."""

from typing import NamedTuple

import numpy as np

from skillexp.mdp.dynamics import offsets
from skillexp.mdp.grouping import distinct
from skillexp.prefetch import CACHED_ITEMS
from skillexp.skills.model import Choices

ANYWHERE = -1


class SkillTargets(NamedTuple):
    """What each skill of a level is for. For subgoals, every state is a cluster of its own."""

    cluster: np.ndarray  # int32 [states]
    # bool [clusters]: whether all its states are endings. Only then may a skill end the episode to get there.
    only_endings: np.ndarray
    source: np.ndarray  # int32 [skills]: the cluster that it stays in, or ANYWHERE for all of them
    target: np.ndarray  # int32 [skills]
    reach: np.ndarray  # int32 [skills]: the most states that it covers
    first_gate: np.ndarray  # int32 [skills + 1]
    gate: np.ndarray  # int32: the states of the target that it can enter


def crossings(cluster: np.ndarray, acting: np.ndarray, below: Choices) -> SkillTargets:
    """A skill for each ordered pair of clusters that some choice can cross between.

    `acting` says of each state whether it has actions.
    """
    state = below.state if below.deterministic else np.repeat(below.state, np.diff(below.first_outcome))
    found = [np.empty(0, np.int64)]
    for first in range(0, len(state), CACHED_ITEMS):
        batch = slice(first, first + CACHED_ITEMS)
        source, entered = cluster.take(state[batch]), below.next_state[batch]
        keys = source.astype(np.int64) << 32 | entered
        # Neighbouring choices mostly cross at the same few places, so the last sort is small.
        found.append(distinct(keys.compress(source != cluster.take(entered))))
    keys = distinct(np.concatenate(found))
    gate = (keys & 0xFFFFFFFF).astype(np.int32)
    pairs, skill, gates = np.unique(keys - gate + cluster[gate], return_inverse=True, return_counts=True)
    source, target = (pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32)
    reach = np.bincount(cluster).astype(np.int32)[source]
    return SkillTargets(
        cluster,
        np.bincount(cluster, acting) == 0,
        source,
        target,
        reach,
        offsets(gates),
        gate[np.argsort(skill, kind="stable")],
    )


def subgoal_targets(subgoals: np.ndarray, reach: np.ndarray, acting: np.ndarray) -> SkillTargets:
    subgoals, first_gate = subgoals.astype(np.int32), np.arange(len(subgoals) + 1, dtype=np.int32)
    source = np.full(len(subgoals), ANYWHERE, np.int32)
    return SkillTargets(
        np.arange(len(acting), dtype=np.int32),
        ~acting,
        source,
        subgoals,
        reach.astype(np.int32),
        first_gate,
        subgoals,
    )
