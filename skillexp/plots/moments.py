"""The moments of a trial that a picture of its growth shows, as plain data that needs no matplotlib."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from skillexp.errors import InputError
from skillexp.mdp.domain import Domain, Layout
lazy from skillexp.experiment.result import Snapshot, Trial

MOMENTS = 6  # in a world that stays as it is
MOMENTS_WITH_CHANGES = 10


class Moment(NamedTuple):
    """The world, and what the agent had made of it. States are those of all phases."""

    title: str
    adjacency: sparse.csr_array
    exists: np.ndarray  # bool [states]: whether the world had the state then
    seen: np.ndarray  # bool [states]
    labels: np.ndarray  # [levels, states], with −1 for a state in no cluster; there may be no levels
    subgoals: np.ndarray
    starts: np.ndarray
    goals: np.ndarray
    existed: np.ndarray  # as `exists`, just before; they differ only at a change


class Growth(NamedTuple):
    layout: Layout | None
    moments: list[Moment]
    kept: int  # how many different moments the trial kept


def growth_of(trial: Trial, most: int | None = None) -> Growth:
    """At most `most` moments: the first skills, both sides of changes, the end, and the growth in between."""
    if not getattr(trial, "snapshots", None):
        raise InputError("Nothing grew. Give result.first of a run that has a learned model or a change.")
    spells = _spells([snapshot for snapshot in trial.snapshots if snapshot.seen.any()])
    changes = [
        index for index in range(1, len(spells)) if spells[index][0].task is not spells[index - 1][0].task
    ]
    most = most or (MOMENTS_WITH_CHANGES if changes else MOMENTS)
    chosen = choose_moments(np.array([spell[0].seen.sum() for spell in spells]), changes, most)
    moments = [_moment(spells, index) for index in chosen]
    return Growth(trial.domain.layout, moments, len(spells))


def choose_moments(seen: np.ndarray, changes: Sequence[int], most: int) -> list[int]:
    """The indices of `most` moments, given the states seen at each, and those that first follow a change.

    The end and the first come first, then both sides of changes, with room left for some growth. Each further
    moment is the one least like those chosen, mainly in the width of what had been seen.
    """
    chosen = {len(seen) - 1, 0} if most > 1 else {len(seen) - 1}
    room = len(changes) if len(seen) <= most else min(len(changes), max(most - 4, min(most - 2, 2), 0) // 2)
    for change in np.linspace(0, len(changes) - 1, room).round().astype(int):
        chosen |= {changes[change] - 1, changes[change]}
    place = np.sqrt(seen / seen.max()) + np.linspace(0, 0.25, len(seen))
    while len(chosen) < min(most, len(seen)):
        chosen.add(int(np.abs(place[:, None] - place[list(chosen)]).min(axis=1).argmax()))
    return sorted(chosen)


def existing_states(domain: Domain) -> np.ndarray:
    """Whether this phase of the world has each state. One that it lacks has no moves in or out."""
    exists = np.diff(domain.dynamics.first_move) > 0
    exists[domain.dynamics.next_state] = True
    return exists


def _spells(snapshots: Sequence[Snapshot]) -> list[list[Snapshot]]:
    """The snapshots, in stretches of those that would look the same."""
    spells: list[list[Snapshot]] = []
    for now in snapshots:
        last = spells[-1][-1] if spells else None
        if last and last.task is now.task and last.found is now.found and (last.seen == now.seen).all():
            spells[-1].append(now)
        else:
            spells.append([now])
    return spells


def _title(spells: Sequence[Sequence[Snapshot]], index: int) -> str:
    """The step, and what happened then. Only the two sides of a change have the same step."""
    first, last = spells[index][0].step, spells[index][-1].step
    if first < last:
        return f"Steps {first:,} to {last:,}"
    if index == len(spells) - 1:
        return f"Step {last:,}: the end"
    if index and spells[index - 1][-1].step == first:
        return f"Step {first:,}: after a change"
    return f"Step {last:,}" + ": before a change" * (spells[index + 1][0].step == last)


def _moment(spells: Sequence[Sequence[Snapshot]], index: int) -> Moment:
    now, before = spells[index][0], spells[max(index - 1, 0)][0]
    return Moment(
        _title(spells, index),
        now.domain.graph.adjacency,
        existing_states(now.domain),
        now.seen,
        labels=getattr(now.found, "labels", np.empty((0, len(now.seen)), np.int32)),  # of a Hierarchy
        subgoals=np.unique(np.asarray(getattr(now.found, "states", ()), int)),  # of Subgoals
        starts=now.task.starts,
        goals=now.task.goals,
        existed=existing_states(before.domain),
    )
