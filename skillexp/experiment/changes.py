"""The phases of a trial: what the world is like from each change on, and the best score there."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from skillexp.engine.driver import Protocol
from skillexp.errors import InputError
from skillexp.experiment.tasks import ATTEMPTS, ScoredTask, far_state, score_task
from skillexp.mdp.distances import Distances
from skillexp.mdp.domain import Domain
from skillexp.mdp.task import Task
from skillexp.settings import DoorChange, GoalChange
from skillexp.worlds.doors import with_other_door
from skillexp.worlds.phases import on_common_states, read_phases


class Phase(NamedTuple):
    domain: Domain  # on the states of all phases; the same object as before if only the task has changed
    scored: ScoredTask


def phases_of(
    domain: Domain, first: ScoredTask, change: Any, protocol: Protocol, rng: np.random.Generator
) -> list[Phase]:
    """The phases of a trial with changes, of which the first has the task `first`. No method affects them."""
    if isinstance(change, GoalChange):
        phases = [Phase(domain, first)]
        for _ in range(change.times):
            phases.append(Phase(domain, _with_other_goal(domain, phases[-1].scored.task, protocol, rng)))
        return phases
    if isinstance(change, DoorChange):
        domains = [replace(domain, task=first.task)]
        for _ in range(change.times):
            domains.append(with_other_door(domains[-1], protocol.evaluation_steps, rng))
        return _scored(domains, protocol)
    return _scored([domain, *read_phases(domain, change.paths)], protocol)


def phase_ends(phases: int, protocol: Protocol) -> list[int]:
    """The training steps by the end of each phase. Changes are evenly spaced, and fall between epochs."""
    return [protocol.epochs * phase // phases * protocol.epoch_steps for phase in range(1, phases + 1)]


def _scored(domains: Sequence[Domain], protocol: Protocol) -> list[Phase]:
    return [Phase(each, score_task(each, [each.task], protocol)) for each in on_common_states(domains)]


def _with_other_goal(domain: Domain, task: Task, protocol: Protocol, rng: np.random.Generator) -> ScoredTask:
    """The goal is drawn as that of a random task, among the states that are no start, goal or ending."""
    distance = Distances(domain.dynamics).from_states(task.starts)
    distance[(np.diff(domain.dynamics.first_move) == 0) | (distance == 0)] = np.inf
    distance[distance > protocol.evaluation_steps] = distance[task.goals] = np.inf
    if np.isinf(distance).all():
        raise InputError("change=goal finds no other state that could be the goal. Use a larger domain.")
    goals = (np.array([far_state(distance, rng)], np.int32) for _ in range(ATTEMPTS))
    return score_task(domain, (replace(task, goals=goal) for goal in goals), protocol)
