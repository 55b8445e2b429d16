"""Making the skill table, level by level, of whatever a method found."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from skillexp.discovery.kinds import Discovery, Hierarchy, Rewards, Subgoals
from skillexp.mdp.domain import Domain
from skillexp.mdp.dynamics import offsets, owners
from skillexp.progress import progress_bar
from skillexp.settings import Skills
from skillexp.skills import macro_q
from skillexp.skills.chains import Chains, skills_as_choices
from skillexp.skills.model import Choices, Links, Policies, moves_as_choices
from skillexp.skills.problem import crossing_problem, enters_target, optimality_gaps
from skillexp.skills.rewarded import plan_rewards
from skillexp.skills.routes import SkillTargets, crossings, shortest_routes, subgoal_targets
from skillexp.skills.sizing import Known, kept_levels, subgoal_reach, tables_that_fit
from skillexp.skills.table import EXPLORING, PASSING, VALUED, Layer, SkillTable, assemble

MEASURED_PAIRS = 20_000  # about so many are solved for the figures of a level of routes


class LevelFacts(NamedTuple):
    """The figures of one level's skills in one trial."""

    level: int
    skills: int
    duration: float  # means over every skill and state where it can start
    success: float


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
        self.moves = moves_as_choices(domain.dynamics)
        self.acting = np.diff(domain.dynamics.first_move) > 0
        self.layers: list[Layer] = []
        self.measures: list[Callable[[], list[LevelFacts]]] = []
        self.effort = Effort()

    def add_hierarchy(self, hierarchy: Hierarchy) -> None:
        levels, below = kept_levels(hierarchy, self.settings), self.moves
        with progress_bar("skills", len(levels), "levels") as bar:
            for level in levels:
                targets = crossings(hierarchy.labels[level - 1], self.acting, below)
                called = self.settings.structure != "flat" and level < levels[-1]
                if len(targets.target) == 0:
                    break
                below = self._add_routes(level, targets, below, called) or self.moves
                bar.update()

    def add_subgoals(self, subgoals: Subgoals) -> None:
        states, reach, below = (
            np.asarray(subgoals.states),
            subgoal_reach(subgoals, self.domain.dynamics.states),
            self.moves,
        )
        levels = np.broadcast_to(1 if subgoals.level is None else subgoals.level, states.shape)
        top = int(levels.max(initial=0))
        for level in range(1, top + 1):
            targets = subgoal_targets(states[levels == level], reach[levels == level], self.acting)
            below = self._add_routes(level, targets, below, level < top, subgoals.starts) or self.moves

    def add_rewards(self, rewards: Rewards) -> None:
        policies = plan_rewards(rewards, self.moves, self.domain.state_names, self.rng)
        none = np.full(len(rewards.functions), -1)
        # No way that visits no state twice is longer than this.
        time_limit = np.diff(policies.first_pair) if self.limited else np.empty(0)
        layer = Layer(
            1, none, none, time_limit, policies, True, EXPLORING if rewards.exploration_only else VALUED
        )
        self._add(
            layer, self.moves, lambda links, _: (links.next_pair < 0) & ~self.moves.ends[links.outcome], False
        )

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
        policies = self._solve(targets, below, routes.policies)
        role: np.ndarray | int = VALUED
        if starts is not None and len(policies.state):
            own = np.split(policies.state, policies.first_pair[1:-1])
            can_start = [np.isin(states, allowed) for states, allowed in zip(own, starts, strict=True)]
            role = np.where(np.concatenate(can_start), VALUED, PASSING)
        # A skill may wait very long for a safe way on, or for ever at a door that has shut.
        time_limit = np.ceil(routes.longest) if self.limited else np.empty(0)
        layer = Layer(level, targets.source, targets.target, time_limit, policies, below is self.moves, role)
        return self._add(layer, below, partial(enters_target, targets, below), called)

    def _solve(self, targets: SkillTargets, below: Choices, policies: Policies) -> Policies:
        """Improve on the shortest routes, or learn the skills anew."""
        name = self.settings.name
        if len(policies.state) == 0 or name == "routes" or (name != "macro_q" and below.deterministic):
            return policies
        problem = crossing_problem(targets, below, policies)
        gaps = optimality_gaps(problem, policies)
        if name != "macro_q":
            return policies._replace(choice=problem.choice[problem.draw(gaps == 0, self.rng)])
        learned = macro_q.learn(problem, policies, gaps, self.settings.budget, self.rng)
        # A skill that has not converged is dropped where it would miss its target, so it cannot loop.
        chains = Chains(below, learned.policies, self.domain.dynamics.states)
        arrives = chains.can_take(enters_target(targets, below, chains.links))
        self.effort = self.effort.plus(Effort(learned.steps, learned.unconverged))
        return learned.policies.keep(arrives)

    def _add(
        self, layer: Layer, below: Choices, succeeds: Callable[[Links, slice], np.ndarray], called: bool
    ) -> Choices | None:
        self.layers.append(layer)
        if self.settings.name == "routes" and not called and not below.deterministic:
            self.measures.append(partial(_estimate, layer, below, succeeds, self.domain.dynamics.states))
            return None
        run = partial(_run_to_end, layer, below, succeeds, self.domain.dynamics.states, called)
        if not called and below is self.moves:
            self.measures.append(lambda: run()[0])
            return None
        facts, choices = run()
        self.measures.append(lambda: facts)
        return choices


def _estimate(
    layer: Layer, below: Choices, succeeds: Callable[[Links, slice], np.ndarray], states: int
) -> list[LevelFacts]:
    """The figures of a large layer from some of its skills, as solving all costs more than routing."""
    policies = layer.policies
    kept = owners(policies.first_pair) % (len(policies.state) // MEASURED_PAIRS + 1) == 0
    role = np.broadcast_to(layer.role, kept.shape)
    some = layer._replace(policies=policies.keep(kept), role=role[kept])
    skills = _count_skills(policies, role != PASSING)
    return [each._replace(skills=skills) for each in _run_to_end(some, below, succeeds, states, False)[0]]


def _count_skills(policies: Policies, can_start: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(offsets(can_start)[policies.first_pair])))


def _run_to_end(
    layer: Layer, below: Choices, succeeds: Callable[[Links, slice], np.ndarray], states: int, called: bool
) -> tuple[list[LevelFacts], Choices | None]:
    """The layer's figures if it has skills, and its model if the next level calls it."""
    can_start = np.broadcast_to(layer.role != PASSING, layer.policies.state.shape)
    durations, exits, skills, totals = [], [], 0, np.zeros(3)
    for part, policies in layer.policies.batches():
        chains = Chains(below, policies, states)
        effects = chains.run(succeeds(chains.links, part), called)
        starts = can_start[layer.policies.first_pair[part.start] :][: len(policies.state)]
        skills += _count_skills(policies, starts)
        totals += starts.sum(), effects.duration.sum(where=starts), effects.success.sum(where=starts)
        if effects.exits is not None:
            durations.append(effects.duration)
            exits.append(effects.exits)
    facts = [LevelFacts(layer.level, skills, *(totals[1:] / totals[0]).tolist())] if skills else []
    return facts, skills_as_choices(layer.policies, durations, exits) if called else None
