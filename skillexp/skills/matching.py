"""Recognising a skill after a rebuild, so that what was learned about it can be kept."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot
from skillexp.skills.reshaping import is_subgoal
from skillexp.skills.table import SkillTable, find_entry


class Identities(NamedTuple):
    """Numbers for clusters and skills that outlast a rebuild. None is ever used for something else."""

    cluster: np.ndarray  # int64 [levels, the agent's states]; −1 for a state that is in none
    signature: np.ndarray  # int64 [skills]: equal for the same skill in two tables
    key: np.ndarray  # int64 [skills]; an action's is its own number
    clusters_used: int  # how many numbers each kind has taken so far
    keys_used: int


def identify(
    table: SkillTable, labels: np.ndarray, before: Identities | None = None, keep: bool = True
) -> tuple[Identities, np.ndarray]:
    """The table's identities, and each skill's place in the table that `before` describes, or −1.

    `labels` [levels, the agent's states] is the hierarchy, if there is one. A cluster is the same as an old
    one at its level if they share more than half of the states that either had before. A skill is the same
    if its level, source and target are. Without `keep`, only the actions keep their keys.
    """
    before = before or Identities(labels[:0], np.empty(0, np.int64), np.empty(0, np.int64), 0, 0)
    source, target, used = table.source.astype(np.int64), table.target.astype(np.int64), before.clusters_used
    cluster, on_clusters = np.full(labels.shape, -1), (table.target >= 0) & ~is_subgoal(table)
    for level, own in enumerate(labels):
        ids = used + np.arange(own.max() + 1)
        used += len(ids)
        if level < len(before.cluster):
            _inherit(ids, own[: before.cluster.shape[1]], before.cluster[level])
        cluster[level] = np.where(own >= 0, ids[own], -1)
        here = on_clusters & (table.level == level + 1)
        source[here], target[here] = ids[source[here]], ids[target[here]]
    signature = _signatures(table.level, source, target)
    _, new, old = np.intersect1d(signature, before.signature, assume_unique=True, return_indices=True)
    place = np.full(len(signature), -1)
    place[new] = old
    kept = (place >= 0) & (keep | (table.level == 0))
    key = before.keys_used + np.cumsum(~kept) - 1
    key[kept] = before.key[place[kept]]
    return Identities(cluster, signature, key, used, before.keys_used + int(np.count_nonzero(~kept))), place


def _inherit(ids: np.ndarray, labels: np.ndarray, old_ids: np.ndarray) -> None:
    """Give each cluster that is much like an old one that one's number."""
    both = (labels >= 0) & (old_ids >= 0)
    olds, old = np.unique(old_ids[both], return_inverse=True)
    pairs, shared = np.unique(labels[both] * np.int64(len(olds)) + old, return_counts=True)
    new_of, old_of = np.divmod(pairs, len(olds))
    either = np.bincount(labels[both])[new_of] + np.bincount(old)[old_of] - shared
    ids[new_of[2 * shared > either]] = olds[old_of[2 * shared > either]]


def _signatures(level: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each skill's level, source and target, and of how many before it have the same."""
    odd = np.array([0x2545F4914F6CDD1D, 0x1B873593CC9E2D51, 0x5851F42D4C957F2D])
    hashed = level * odd[0] + source * odd[1] + target * odd[2]
    order = np.argsort(hashed, kind="stable")
    hashed[order] += np.arange(len(order)) - np.searchsorted(hashed[order], hashed[order])
    return hashed


def old_entries(table: SkillTable, old: SkillTable, place: np.ndarray, states: int) -> np.ndarray:
    """Each entry's counterpart in the `old` table, or −1. `place` is each skill's there."""
    entries = np.full(len(table.skill), -1, np.int32)
    _find_old_entries(table, old, place, states, entries)
    return entries


@hot
def _find_old_entries(
    table: SkillTable, old: SkillTable, place: np.ndarray, states: int, entries: np.ndarray
) -> None:
    for state in range(states):
        for entry in range(table.first_entry[state], table.first_entry[state + 1]):
            if place[table.skill[entry]] >= 0:
                entries[entry] = find_entry(old, state, place[table.skill[entry]])
