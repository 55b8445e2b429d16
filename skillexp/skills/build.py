"""Making the skill table, level by level, of whatever a method found."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from skillexp.compiled import new_stream
from skillexp.discovery.kinds import Discovery, Hierarchy, Rewards, Subgoals
from skillexp.mdp.domain import Domain
from skillexp.progress import progress_bar
from skillexp.settings import Skills
from skillexp.skills import macro_q
from skillexp.skills.chains import Chains
from skillexp.skills.effects import LayerChains, LevelFacts
from skillexp.skills.model import LINKS_AT_ONCE, Choices, Links, Policies, moves_as_choices
from skillexp.skills.problem import CrossingProblems, enters_target
from skillexp.skills.rewarded import plan_rewards
from skillexp.skills.routes import Routes, SkillTargets, crossings, shortest_routes, subgoal_targets
from skillexp.skills.sizing import (
    NEGLIGIBLE,
    Known,
    is_exact,
    kept_levels,
    narrowed,
    subgoal_reach,
    tables_that_fit,
    unlikely_exit,
)
from skillexp.skills.solving import best_choices, optimality_gaps
from skillexp.skills.table import EXPLORING, PASSING, VALUED, Layer, SkillTable, assemble


class Effort(NamedTuple):
    """What `macro_q` spent on some skills, and how many of them it did not finish."""

    steps: float = 0.0
    unconverged: int = 0

    def plus(self, other: "Effort") -> "Effort":
        return Effort(self.steps + other.steps, self.unconverged + other.unconverged)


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
    layers, facts, effort = plan_skills(domain, found, settings, rng, limited)
    levels = facts()
    return Built(assemble(domain.dynamics, len(domain.action_names), layers), levels, effort)


def plan_skills(
    known: Known, found: Discovery, settings: Skills, rng: np.random.Generator, limited: bool
) -> Planned:
    """Skills get time limits under chance, and with `limited`, for dynamics that may prove wrong."""
    tables_that_fit(known, found, settings)
    builder = _Builder(known, settings, rng, limited or not known.dynamics.deterministic)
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

    def __init__(self, domain: Known, settings: Skills, rng: np.random.Generator, limited: bool) -> None:
        self.domain, self.settings, self.rng, self.limited = domain, settings, rng, limited
        self.moves, self.states = moves_as_choices(domain.dynamics), domain.dynamics.states
        self.acting = np.diff(domain.dynamics.first_move) > 0
        self.layers: list[Layer] = []
        self.measures: list[Callable[[], list[LevelFacts]]] = []
        self.effort = Effort()
        # Once a level has had too many exits to plan on, all above it are built on actions.
        self.exact, self.nested = True, True

    def add_hierarchy(self, hierarchy: Hierarchy) -> None:
        levels, below = kept_levels(hierarchy, self.settings), self.moves
        with progress_bar("skills", len(levels), "levels") as bar:
            for level in levels:
                whole = crossings(hierarchy.labels[level - 1], self.acting, below)
                if len(whole.target) == 0:
                    break
                targets = narrowed(whole, self.settings)
                self.exact &= targets is whole
                called = self.settings.structure != "flat" and level < levels[-1]
                below = self._add_routes(level, targets, below, called) or self.moves
                bar.update()

    def add_subgoals(self, subgoals: Subgoals) -> None:
        states, reach, below = np.asarray(subgoals.states), subgoal_reach(subgoals, self.states), self.moves
        levels = np.broadcast_to(1 if subgoals.level is None else subgoals.level, states.shape)
        top = int(levels.max(initial=0))
        for level in range(1, top + 1):
            targets = subgoal_targets(states[levels == level], reach[levels == level], self.acting)
            below = self._add_routes(level, targets, below, level < top, subgoals.starts) or self.moves

    def add_rewards(self, rewards: Rewards) -> None:
        moves = self.moves
        policies = plan_rewards(rewards, moves, self.domain.state_names, self.rng)
        none = np.full(len(rewards.functions), -1)
        # No way that visits no state twice is longer than this.
        time_limit = np.diff(policies.first_pair) if self.limited else np.empty(0)
        layer = Layer(
            1, none, none, time_limit, policies, True, EXPLORING if rewards.exploration_only else VALUED
        )

        def stops(links: Links, skills: slice) -> np.ndarray:
            return (links.next_pair < 0) & ~moves.ends[links.outcome]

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
        policies = self._solve(targets, below, routes)
        role: np.ndarray | int = VALUED
        if starts is not None and len(policies.state):
            own = np.split(policies.state, policies.first_pair[1:-1])
            can_start = [np.isin(states, allowed) for states, allowed in zip(own, starts, strict=True)]
            role = np.where(np.concatenate(can_start), VALUED, PASSING)
        # A skill may wait very long for a safe way on, or for ever at a door that has shut.
        time_limit = np.ceil(routes.longest) if self.limited else np.empty(0)
        layer = Layer(level, targets.source, targets.target, time_limit, policies, below is self.moves, role)
        return self._add(
            LayerChains(layer, below, partial(enters_target, targets, below), self.states),
            called and self.nested,
        )

    def _solve(self, targets: SkillTargets, below: Choices, routes: Routes) -> Policies:
        """Improve on the shortest routes, or learn the skills anew."""
        name, policies = self.settings.name, routes.policies
        if len(policies.state) == 0 or name == "routes" or (name != "macro_q" and below.deterministic):
            return policies
        problems = CrossingProblems(targets, below, routes)
        exact = is_exact(self.settings, self.states, problems.links)
        self.exact &= exact or below.deterministic
        kept, done = np.ones(len(policies.state), np.bool_), 0
        with progress_bar("planning", len(kept), "entries") as bar:
            for skills, own in policies.batches(LINKS_AT_ONCE * len(kept) / problems.links):
                problem = problems.of(skills, own, exact)
                gaps = optimality_gaps(problem, own, exact)
                if name == "macro_q":
                    budget = macro_q.budget_for(len(kept), self.settings.budget)
                    learned = macro_q.learn(problem, own, gaps, budget, self.rng)
                    own.choice[:] = learned.policies.choice
                    # An unconverged skill is dropped where it would miss its target, so it cannot loop.
                    chains = Chains(below, own, self.states)
                    arrives = chains.can_take(enters_target(targets, below, chains.links, skills))
                    kept[done : done + len(arrives)] = arrives
                    self.effort = self.effort.plus(Effort(learned.steps, learned.unconverged))
                else:
                    own.choice[:] = best_choices(problem, own, gaps, self.rng)
                done += len(own.state)
                bar.update(len(own.state))
        return policies if kept.all() else policies.keep(kept)

    def _add(self, chains: LayerChains, called: bool) -> Choices | None:
        """Add a layer. If the level above is to call it, and can afford to, return its model."""
        self.layers.append(chains.layer)
        settings, chance, exact = self.settings, not chains.below.deterministic, self.exact
        measure: Callable[[], list[LevelFacts]]
        if called and (unlikely := unlikely_exit(settings, self.states, chance and chains.most_exits())):
            facts, model = chains.model(unlikely)
            measure, self.exact = facts.copy, exact and unlikely == NEGLIGIBLE
        else:
            # A stream of its own, so that no result depends on when the figures are asked for.
            sampled = chance and not is_exact(settings, self.states, chains.links)
            measure, model = (
                partial(chains.facts, new_stream(self.rng.spawn(1)[0]) if sampled else None),
                None,
            )
            if chains.below is not self.moves:  # Waiting would keep the model below in memory.
                measure = measure().copy
            if called:
                self.exact = self.nested = False
        self.measures.append(lambda: [each._replace(exact=exact) for each in measure()])
        return model
