"""Making the skill table, level by level, of whatever a method found."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from skillexp.compiled import new_stream
from skillexp.discovery.kinds import Discovery, Hierarchy, Rewards, Subgoals
from skillexp.mdp.domain import Domain
from skillexp.mdp.graph import StateGraph
from skillexp.progress import with_progress
from skillexp.settings import Skills
from skillexp.skills.crossing import enters_target
from skillexp.skills.effects import LayerChains, LevelFacts
from skillexp.skills.improving import improve
from skillexp.skills.macro_q import Effort
from skillexp.skills.model import Choices, Links, moves_as_choices
from skillexp.skills.rewarded import plan_rewards
from skillexp.skills.routes import shortest_routes
from skillexp.skills.sizing import (
    NEGLIGIBLE,
    is_exact,
    kept_levels,
    narrowed,
    subgoal_reach,
    tables_that_fit,
    unlikely_exit,
)
from skillexp.skills.table import EXPLORING, PASSING, VALUED, Layer, SkillTable, assemble
from skillexp.skills.targets import SkillTargets, crossings, subgoal_targets


class Planned(NamedTuple):
    layers: list[Layer]
    # The figures of the levels that have skills. They can cost more than planning, so they are lazy.
    facts: Callable[[], list[LevelFacts]]
    effort: Effort


class Built(NamedTuple):
    table: SkillTable
    levels: list[LevelFacts]  # those that have skills
    effort: Effort = Effort()


def build_skills(
    domain: Domain, found: Discovery, settings: Skills, rng: np.random.Generator, limited: bool = False
) -> Built:
    layers, facts, effort = plan_skills(domain.graph, found, settings, rng, limited)
    levels = facts()
    return Built(assemble(domain.dynamics, len(domain.action_names), layers), levels, effort)


def plan_skills(
    graph: StateGraph, found: Discovery, settings: Skills, rng: np.random.Generator, limited: bool
) -> Planned:
    """Skills get time limits under chance, and with `limited`, for dynamics that may prove wrong."""
    tables_that_fit(graph.dynamics, found, settings)
    builder = _Builder(graph, settings, rng, limited or not graph.dynamics.deterministic)
    if isinstance(found, Hierarchy):
        builder.add_hierarchy(found)
    elif isinstance(found, Subgoals):
        builder.add_subgoals(found)
    elif isinstance(found, Rewards):
        builder.add_rewards(found)
    measures = builder.measures
    return Planned(
        builder.layers, lambda: [facts for measure in measures for facts in measure()], builder.effort
    )


class _Builder:
    """Plans one layer of skills after another, each on the actions or on the layer before it."""

    def __init__(self, graph: StateGraph, settings: Skills, rng: np.random.Generator, limited: bool) -> None:
        self.names, self.settings, self.rng, self.limited = graph.names, settings, rng, limited
        self.moves, self.states = moves_as_choices(graph.dynamics), graph.states
        self.acting = np.diff(graph.dynamics.first_move) > 0
        self.layers: list[Layer] = []
        self.measures: list[Callable[[], list[LevelFacts]]] = []
        self.effort = Effort()
        # Once a level has had too many exits to plan on, all above it are built on actions.
        self.exact, self.nested = True, True

    def add_hierarchy(self, hierarchy: Hierarchy) -> None:
        levels, below = kept_levels(hierarchy, self.settings), self.moves
        for level in with_progress("building", levels, "levels"):
            whole = crossings(hierarchy.labels[level - 1], self.acting, below)
            if len(whole.target) == 0:
                break
            targets = narrowed(whole, self.settings)
            self.exact &= targets is whole
            called = self.settings.structure != "flat" and level < levels[-1]
            below = self._add_routes(level, targets, below, called) or self.moves

    def add_subgoals(self, subgoals: Subgoals) -> None:
        states, reach, below = np.asarray(subgoals.states), subgoal_reach(subgoals, self.states), self.moves
        levels = np.broadcast_to(1 if subgoals.level is None else subgoals.level, states.shape)
        top = int(levels.max(initial=0))
        for level in range(1, top + 1):
            targets = subgoal_targets(states[levels == level], reach[levels == level], self.acting)
            below = self._add_routes(level, targets, below, level < top, subgoals.starts) or self.moves

    def add_rewards(self, rewards: Rewards) -> None:
        moves = self.moves
        policies = plan_rewards(rewards, moves, self.names, self.rng)
        none = np.full(len(rewards.functions), -1)
        # No way that visits no state twice is longer than this.
        time_limit = np.diff(policies.first_pair) if self.limited else np.empty(0)
        layer = Layer(
            1, none, none, time_limit, policies, True, EXPLORING if rewards.exploration_only else VALUED
        )

        def stops(links: Links, skills: slice) -> np.ndarray:
            return (links.next_pair < 0) & ~links.ends

        self._add(LayerChains(layer, moves, stops, self.states), called=False)

    def _add_routes(
        self,
        level: int,
        targets: SkillTargets,
        below: Choices,
        called: bool,
        starts: Sequence[ArrayLike] | None = None,
    ) -> Choices | None:
        """Add a level of skills that go somewhere. If the next level calls them, return their model."""
        routes = shortest_routes(targets, below, self.rng)
        policies, exact, effort = improve(targets, below, routes, self.settings, self.rng)
        self.exact, self.effort = self.exact and exact, self.effort.plus(effort)
        role: np.ndarray | int = VALUED
        if starts is not None and len(policies.state):
            own = np.split(policies.state, policies.first_pair[1:-1])
            can_start = [np.isin(states, allowed) for states, allowed in zip(own, starts, strict=True)]
            role = np.where(np.concatenate(can_start), VALUED, PASSING)
        # A skill may wait very long for a safe way on, or for ever at a door that has shut.
        time_limit = np.ceil(routes.longest) if self.limited else np.empty(0)
        layer = Layer(level, targets.source, targets.target, time_limit, policies, below is self.moves, role)
        return self._add(
            LayerChains(layer, below, partial(enters_target, targets), self.states),
            called and self.nested,
        )

    def _add(self, chains: LayerChains, called: bool) -> Choices | None:
        """Add a layer. If the level above is to call it, and can afford to, return its model."""
        self.layers.append(chains.layer)
        exact, model = self.exact, None
        measure: Callable[[], list[LevelFacts]]
        if called and (unlikely := unlikely_exit(self.settings, self.states, chains.chance_exits())):
            facts, model = chains.model(unlikely)
            measure, self.exact = facts.copy, exact and unlikely == NEGLIGIBLE
        else:
            measure = self._measure_later(chains)
            if called:
                self.exact = self.nested = False
        self.measures.append(lambda: [each._replace(exact=exact) for each in measure()])
        return model

    def _measure_later(self, chains: LayerChains) -> Callable[[], list[LevelFacts]]:
        """How to get the figures of a layer that has no model."""
        is_solved = chains.below.deterministic or is_exact(self.settings, self.states, chains.links)
        # A stream of its own, so that no result depends on when the figures are asked for.
        measure = partial(chains.facts, None if is_solved else new_stream(self.rng.spawn(1)[0]))
        # On top of other skills, waiting would keep their model in memory.
        return measure if chains.below is self.moves else measure().copy
