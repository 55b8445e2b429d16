"""All skills of a level as one decision problem over pairs, and its exact solution."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from skillexp.mdp.dynamics import owners, spans
from skillexp.mdp.grouping import group_by
from skillexp.skills.memory import copies_that_fit
from skillexp.skills.model import BYTES_PER_OUTCOME, Choices, Links, Policies, link, onward_chances
from skillexp.skills.routes import SkillTargets

SKILL_STEP_COST = 0.001
TIE = 1e-9  # far below the cost of a step, so that tied choices never form a loop


class Problem(NamedTuple):
    """An MDP whose states are pairs. Its actions are the *candidates*: what each pair could choose."""

    first_candidate: np.ndarray  # int32 [pairs + 1]
    choice: np.ndarray  # int32 [candidates]
    duration: np.ndarray  # float64 [candidates]
    first_link: np.ndarray  # int32 [candidates + 1]
    next_pair: np.ndarray  # int32 [links]
    probability: np.ndarray  # float64 [links]
    reward: np.ndarray  # float64 [links]

    @property
    def deterministic(self) -> bool:
        """Whether each candidate has a single outcome."""
        return len(self.next_pair) == len(self.choice)

    def best(self, values: np.ndarray) -> np.ndarray:
        """For each candidate, the highest of the candidates' values in its pair."""
        return np.maximum.reduceat(values, self.first_candidate[:-1])[owners(self.first_candidate)]

    def draw(self, allowed: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One of each pair's allowed candidates, uniformly."""
        counts = np.add.reduceat(allowed, self.first_candidate[:-1], dtype=np.int64)
        return np.flatnonzero(allowed)[np.cumsum(counts) - counts + rng.integers(counts)]

    def expected_reward(self) -> np.ndarray:
        return np.add.reduceat(self.probability * self.reward, self.first_link[:-1])


def candidates(below: Choices, policies: Policies, states: int) -> tuple[Problem, Links]:
    """The problem over the pairs of `policies`, with every reward still 0."""
    by_state, first_of_state = group_by(below.state, states)
    count = np.diff(first_of_state)[policies.state].sum(dtype=np.int64)
    copies_that_fit(
        count, BYTES_PER_OUTCOME, "Each has too many choices to weigh. Try skills.structure=flat."
    )
    places, first_candidate = spans(first_of_state, policies.state)
    choice = by_state[places]
    links = link(below, policies, choice, first_candidate[policies.first_pair], states)
    per_link = links.next_pair, below.probability[links.outcome], np.zeros(len(links.outcome))
    return Problem(first_candidate, choice, below.duration[choice], links.first_link, *per_link), links


def enters_target(
    targets: SkillTargets, below: Choices, links: Links, skills: slice = slice(None)
) -> np.ndarray:
    """Whether each link of these skills reaches its skill's target.

    Ending the episode there, as by falling into a hole, counts only if the target holds nothing but endings.
    """
    target = np.repeat(targets.target[skills], np.diff(links.first_of_skill))
    inside = targets.cluster[below.next_state[links.outcome]] == target
    return inside & (targets.only_endings[target] | ~below.ends[links.outcome])


def crossing_problem(targets: SkillTargets, below: Choices, policies: Policies) -> Problem:
    """+1 for entering the target, −1 for entering another cluster or ending elsewhere; other steps cost."""
    problem, links = candidates(below, policies, len(targets.cluster))
    source = np.repeat(targets.source, np.diff(links.first_of_skill))
    strays = below.ends[links.outcome] | (targets.cluster[below.next_state[links.outcome]] != source)
    last_step = np.select(
        [enters_target(targets, below, links), strays & (links.next_pair < 0)], [1, -1], -SKILL_STEP_COST
    )
    return problem._replace(
        reward=last_step - SKILL_STEP_COST * (problem.duration[owners(links.first_link)] - 1)
    )


def optimality_gaps(problem: Problem, policies: Policies) -> np.ndarray:
    """V*(s) − Q*(s, c) for each candidate c, by policy iteration from `policies`, which must be sure to end.

    Value iteration has no bound on its sweeps when progress is unlikely; this takes a few solves.
    """
    pair = owners(problem.first_candidate)
    chosen = np.flatnonzero(problem.choice == policies.choice[pair])
    steps = onward_chances(problem.first_link, problem.next_pair, problem.probability, len(chosen))
    reward, identity = problem.expected_reward(), sparse.eye_array(len(chosen), format="csr")
    total = -np.inf
    while True:
        pair_values = spsolve(identity - steps[chosen], reward[chosen], use_umfpack=False)
        values = reward + steps @ pair_values
        best = problem.best(values)
        better = np.flatnonzero((values == best) & (values > values[chosen][pair] + TIE / 10))
        # Each round raises the total, unless rounding is all that is left.
        if len(better) == 0 or not pair_values.sum() > total:
            return np.where(values >= best - TIE, 0, best - values)
        chosen[pair[better]], total = better, pair_values.sum()
