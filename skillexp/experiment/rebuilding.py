"""Building a trial's skills anew from what its model believes, and handing them to the agent."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from skillexp.discovery.calling import Method, discoverer
from skillexp.discovery.kinds import Discovery, Hierarchy, Rewards, Subgoals
from skillexp.discovery.updating import updated_hierarchy
from skillexp.engine.interfaces import Handover
from skillexp.mdp.graph import StateGraph
from skillexp.models.belief import Belief
from skillexp.settings import LearnedModel, Skills
from skillexp.skills.build import Planned, plan_skills
from skillexp.skills.frontier import frontier_layer
from skillexp.skills.macro_q import Effort
from skillexp.skills.matching import identify, old_entries
from skillexp.skills.table import SkillTable, assemble, embedded
from skillexp.skills.valuing import back_up

REPLAN_GROWTH = 4  # halves the error of the probabilities


class Rebuild(NamedTuple):
    steps: int  # of training before it
    states: int  # in the graph that the method was given
    survival: float  # the share of the method's skills that are still there; NaN if it had none


class Rebuilt(NamedTuple):
    handover: Handover
    found: Discovery  # on the agent's states
    planned: Planned
    survival: float


class Rebuilder:
    def __init__(
        self,
        method: Method,
        skills: Skills,
        model: object,
        rng: np.random.Generator,
        stage: Callable[[str], AbstractContextManager[None]],
        table: SkillTable,
        found: Discovery,
    ) -> None:
        """The agent starts with the skills `table`, which were built from `found`. `stage` times a stage."""
        self._method, self._skills, self._rng, self._stage, self._found = method, skills, rng, stage, found
        self._learned = model if isinstance(model, LearnedModel) else None
        self._identities = identify(table, _labels(found, len(table.first_entry) - 1))[0]
        self._methods_own = np.flatnonzero(table.level)
        self._belief: Belief | None = None  # for which the skills were last planned
        self._last: tuple[Discovery, Planned] = None, Planned([], list, Effort())  # on its states

    def rebuild(self, belief: Belief, old: SkillTable) -> Rebuilt:
        """Values are kept for the actions and for the skills that survive, unless `model.rebuild` differs."""
        way, states = self._learned and self._learned.rebuild, len(belief.menu.first_move) - 1
        found, planned = self._last = self._plan(belief, states)
        layers = planned.layers
        with self._stage("skills"):
            actions = first_own = len(belief.action_names)
            frontier_stop = None
            if self._learned and self._learned.frontier and belief.untried is not None:
                layers = [frontier_layer(belief.dynamics, belief.untried, self._rng), *layers]
                frontier_stop = first_own = actions + len(layers[0].target)
            table = assemble(
                belief.menu, actions, embedded(layers, belief.dynamics, belief.agent_state, belief.menu)
            )
            self._found = renumbered_discovery(found, belief.agent_state, states)
            self._identities, place = identify(
                table, _labels(self._found, states), self._identities, way != "replace"
            )
            # Skills that follow rewards have no source or target by which to tell whether they are the same.
            comparable = len(self._methods_own) and not isinstance(found, Rewards)
            survival = float(np.isin(self._methods_own, place).mean()) if comparable else np.nan
            self._methods_own = np.arange(first_own, len(table.level))

            revalue = None
            if way == "replace":
                place[actions:] = -1
            elif self._learned and way == "transfer" and belief.experience is not None:
                times = self._learned.backups or 1
                revalue = partial(back_up, table, layers, belief.experience, belief.agent_state, times)
            old_entry = old_entries(table, old, place, states)
            handover = Handover(table, old_entry, self._identities.key, revalue, frontier_stop)
            return Rebuilt(handover, self._found, planned, survival)

    def _plan(self, belief: Belief, states: int) -> tuple[Discovery, Planned]:
        """The method's skills. Neither the same graph nor the same dynamics are worked on twice."""
        before, (found, planned) = self._belief, self._last
        if before and _is_same_graph(before, belief):
            if _plans_still_hold(before, belief):
                return found, planned._replace(effort=Effort())
        else:
            with self._stage("hierarchy"):
                found = self._discover(belief.graph, belief.agent_state, states)
        self._belief = belief
        with self._stage("skills"):
            return found, plan_skills(belief.graph, found, self._skills, self._rng, limited=True)

    def _discover(self, graph: StateGraph, agent_state: np.ndarray, states: int) -> Discovery:
        before, learned = self._found, self._learned
        if graph.adjacency.nnz == 0:
            return None
        if learned and learned.rebuild == "update" and isinstance(before, Hierarchy) and len(before.labels):
            old = np.full((len(before.labels), states), -1)
            old[:, : before.labels.shape[1]] = before.labels
            return updated_hierarchy(graph, old[:, agent_state], learned.resolution, self._rng)
        return discoverer(self._method, graph)(self._rng)


def _is_same_graph(before: Belief, belief: Belief) -> bool:
    """Whether a method would be given nothing new, as far as it looked last time."""
    old, new = before.graph.adjacency, belief.graph.adjacency
    pairs = (before.agent_state, belief.agent_state), (old.indptr, new.indptr), (old.indices, new.indices)
    alike = before.dynamics.deterministic == belief.dynamics.deterministic  # `auto` depends on that.
    return alike and not before.graph.experience_was_used and all(np.array_equal(*pair) for pair in pairs)


def _plans_still_hold(before: Belief, belief: Belief) -> bool:
    """On the same graph: moves lead where they did, or under chance are not much better known."""
    old, new = before.dynamics, belief.dynamics
    if old.deterministic or before.experience is None or belief.experience is None:
        return all(map(np.array_equal, old, new, strict=True))
    endings = (np.unique(each.next_state[each.ends]) for each in (old, new))
    pairs = (old.first_move, new.first_move), (old.action, new.action), endings
    surer = belief.experience.counts.sum() >= REPLAN_GROWTH * before.experience.counts.sum()
    return not surer and all(np.array_equal(*pair) for pair in pairs)


def renumbered_discovery(found: Discovery, number: np.ndarray, states: int) -> Discovery:
    """`found` with state s as `number[s]`, of `states` in all. The other states get the label −1."""
    if isinstance(found, Hierarchy):
        labels = np.full((len(found.labels), states), -1, np.int32)
        labels[:, number[: found.labels.shape[1]]] = found.labels
        return Hierarchy(labels)
    if isinstance(found, Subgoals):
        starts = None if found.starts is None else [number[np.asarray(own)] for own in found.starts]
        return replace(found, states=number[np.asarray(found.states)], starts=starts)
    return found


def _labels(found: Discovery, states: int) -> np.ndarray:
    return found.labels if isinstance(found, Hierarchy) else np.empty((0, states), np.int32)
