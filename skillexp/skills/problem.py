"""All skills of a level as one decision problem over pairs."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index
from skillexp.mdp.dynamics import spans
from skillexp.mdp.grouping import group_by
from skillexp.memory_limit import copies_that_fit
from skillexp.skills.model import BYTES_PER_OUTCOME, BYTES_TO_SOLVE, Choices, Links, Policies, link
from skillexp.skills.routes import Routes
from skillexp.skills.targets import SkillTargets

SKILL_STEP_COST = 0.001


class Problem(NamedTuple):
    """An MDP whose states are pairs. Its actions are the *candidates*: what each pair could choose."""

    first_candidate: np.ndarray  # int32 [pairs + 1]
    choice: np.ndarray  # int32 [candidates]
    duration: np.ndarray  # float64 [candidates]
    first_link: np.ndarray  # int32 [candidates + 1]
    next_pair: np.ndarray  # int32 [links]
    probability: np.ndarray  # float64 [links]
    reward: np.ndarray  # float64 [links]
    step_cost: np.ndarray = np.empty(0)  # float64 [skills], if they go to targets

    @property
    def deterministic(self) -> bool:
        """Whether each candidate has a single outcome."""
        return len(self.next_pair) == len(self.choice)

    def best(self, values: np.ndarray) -> np.ndarray:
        """For each candidate, the highest of the candidates' values in its pair."""
        return np.repeat(
            np.maximum.reduceat(values, self.first_candidate[:-1]), np.diff(self.first_candidate)
        )

    def draw(self, allowed: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One of each pair's allowed candidates, uniformly."""
        counts = np.add.reduceat(allowed, self.first_candidate[:-1], dtype=np.int64)
        return np.flatnonzero(allowed)[np.cumsum(counts) - counts + rng.integers(counts)]

    def expected_reward(self) -> np.ndarray:
        return np.add.reduceat(self.probability * self.reward, self.first_link[:-1])


class Candidates:
    """The choices of the level below, by the state where they can be made."""

    def __init__(self, below: Choices, states: int) -> None:
        self.below, self.states = below, states
        self._by_state, self._first = group_by(below.state, states)

    def problem(self, policies: Policies) -> tuple[Problem, Links]:
        """The problem over the pairs of `policies`, with every reward still 0."""
        below = self.below
        places, first_candidate = spans(self._first, policies.state)
        choice = self._by_state.take(places)
        links = link(below, policies, choice, first_candidate[policies.first_pair], self.states)
        per_link = links.next_pair, below.probability.take(links.outcome), np.zeros(len(links.outcome))
        return Problem(
            first_candidate, choice, below.duration.take(choice), links.first_link, *per_link
        ), links


def enters_target(targets: SkillTargets, links: Links, skills: slice) -> np.ndarray:
    """Whether each link of these skills reaches its skill's target."""
    return _verdicts(targets, links, skills) > 0


def _verdicts(targets: SkillTargets, links: Links, skills: slice) -> np.ndarray:
    """For each link, +1 if it enters its skill's target, −1 if it leaves the source otherwise, or else 0.

    Ending the episode is leaving. In the target, as by falling into a hole there, it is entering only if the
    target holds nothing but endings.
    """
    verdicts = np.zeros(len(links.outcome), np.int8)
    own = targets._replace(source=targets.source[skills], target=targets.target[skills])
    _judge(own, links, verdicts)
    return verdicts


@hot
def _judge(targets: SkillTargets, links: Links, verdicts: np.ndarray) -> None:
    for skill, target in enumerate(targets.target):
        source, may_end = targets.source[skill], targets.only_endings[target]
        for each in range(index(links.first_of_skill[skill]), index(links.first_of_skill[skill + 1])):
            if links.next_pair[each] < 0:
                cluster, ends = targets.cluster[index(links.next_state[each])], links.ends[each]
                enters = (cluster == target) & (may_end | ~ends)
                verdicts[each] = 2 * enters - (enters | ends | (cluster != source))


class CrossingProblems:
    """+1 for entering the target, −1 for entering another cluster or ending elsewhere; other steps cost."""

    def __init__(self, targets: SkillTargets, below: Choices, routes: Routes) -> None:
        self._targets, self._candidates = targets, Candidates(below, len(targets.cluster))
        ways = None if below.deterministic else np.diff(below.first_outcome)
        self._links_from = np.bincount(below.state, ways, len(targets.cluster))
        # How many links the problems of all the skills have.
        self.links = self._count_links(routes.policies)
        # The whole way may cost at most 1, or a long skill would rather fail at once than arrive.
        self._step_cost = 1 / np.maximum(routes.longest, 1 / SKILL_STEP_COST)

    def of(self, skills: slice, policies: Policies, exact: bool) -> Problem:
        """The problem of these skills, whose pairs `policies` holds. An `exact` solution needs more room."""
        copies_that_fit(
            self._count_links(policies),
            BYTES_TO_SOLVE if exact else BYTES_PER_OUTCOME,
            "One skill has too many choices to weigh. Try skills.structure=flat, without skills.exact.",
        )
        problem, links = self._candidates.problem(policies)
        problem = problem._replace(step_cost=self._step_cost[skills])
        verdicts = _verdicts(self._targets, links, skills)
        _reward(problem, problem.first_candidate[policies.first_pair], verdicts)
        return problem

    def _count_links(self, policies: Policies) -> float:
        return float(self._links_from.take(policies.state).sum())


@hot
def _reward(problem: Problem, first_of_skill: np.ndarray, verdicts: np.ndarray) -> None:
    """A verdict takes the place of the last step's cost."""
    link = 0
    for skill, cost in enumerate(problem.step_cost):
        for candidate in range(index(first_of_skill[skill]), index(first_of_skill[skill + 1])):
            earlier_steps = cost * (problem.duration[candidate] - 1)
            while link < problem.first_link[candidate + 1]:
                problem.reward[link] = verdicts[link] - cost * (verdicts[link] == 0) - earlier_steps
                link = index(link + 1)
