"""The decision problem of skills that cross into a target.

It pays +1 for entering the target, and −1 for entering another cluster or ending elsewhere. Other steps cost.
"""

from typing import Any, NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable, record
from skillexp.mdp.dynamics import offsets
from skillexp.memory_limit import copies_that_fit
from skillexp.prefetch import prefetch
from skillexp.skills.model import (
    BYTES_PER_OUTCOME,
    BYTES_TO_SOLVE,
    Choices,
    Links,
    Policies,
    mark_pairs,
    onward_pair,
    outcomes_of,
)
from skillexp.skills.problem import Problem
from skillexp.skills.routes import Routes
from skillexp.skills.targets import SkillTargets

SKILL_STEP_COST = 0.001

_CHOICE = record(duration="f8", choice="i4", ways="i4")
# `cluster` is that of the next state, or its complement ~cluster if the episode ends.
_OUTCOME = record(probability="f8", next_state="i4", cluster="i4")
_AHEAD = 4  # pairs between asking for memory and reading it


class _Offers(NamedTuple):
    """The choices of the level below and their outcomes, by state, which is how a pair reads them."""

    first_choice: np.ndarray  # int32 [states + 1]
    first_outcome: np.ndarray  # int32 [states + 1]
    choices: Any  # _CHOICE
    outcomes: Any  # _OUTCOME


class CrossingProblems:
    def __init__(self, targets: SkillTargets, below: Choices, routes: Routes) -> None:
        self._targets, self._after_pair = targets, np.zeros(len(targets.cluster), np.int32)
        ways = None if below.deterministic else np.diff(below.first_outcome)
        self._choices_in = np.bincount(below.state, minlength=len(targets.cluster)).astype(np.int32)
        self._links_from = np.bincount(below.state, ways, len(targets.cluster)).astype(np.int32)
        room = np.empty(len(below.state), _CHOICE), np.empty(len(below.next_state), _OUTCOME)
        self._offers = _Offers(offsets(self._choices_in), offsets(self._links_from), *room)
        free = self._offers.first_choice.copy(), self._offers.first_outcome.copy()
        _list_offers(below, targets.cluster, _Offers(*free, *room))
        # How many links the problems of all the skills have.
        self.links = self._count_links(routes.policies)
        # The whole way may cost at most 1, or a long skill would rather fail at once than arrive.
        self._step_cost = 1 / np.maximum(routes.longest, 1 / SKILL_STEP_COST)

    def of(self, skills: slice, policies: Policies, exact: bool) -> Problem:
        """The problem of these skills, whose pairs `policies` holds. An `exact` solution needs more room."""
        copies_that_fit(
            links := self._count_links(policies),
            BYTES_TO_SOLVE if exact else BYTES_PER_OUTCOME,
            "One skill has too many choices to weigh. Try skills.structure=flat, without skills.exact.",
        )
        first_candidate = offsets(self._choices_in.take(policies.state))
        candidates = first_candidate[-1]
        problem = Problem(
            first_candidate,
            choice=np.empty(candidates, np.int32),
            duration=np.empty(candidates),
            first_link=np.empty(candidates + 1, np.int32),
            next_pair=np.empty(links, np.int32),
            probability=np.empty(links),
            reward=np.empty(links),
            step_cost=self._step_cost[skills],
        )
        _pose(_of_skills(self._targets, skills), self._offers, policies, self._after_pair, problem)
        return problem

    def _count_links(self, policies: Policies) -> int:
        return int(self._links_from.take(policies.state).sum(dtype=np.int64))


def enters_target(targets: SkillTargets, links: Links, skills: slice) -> np.ndarray:
    """Whether each link of these skills reaches its skill's target."""
    enters = np.empty(len(links.outcome), np.bool_)
    _find_entering(_of_skills(targets, skills), links, enters)
    return enters


def _of_skills(targets: SkillTargets, skills: slice) -> SkillTargets:
    return targets._replace(source=targets.source[skills], target=targets.target[skills])


@portable
def _enters(cluster: int, ends: bool, target: int, only_endings: bool) -> bool:
    """To end the episode in the target, as in a hole there, counts only if it holds nothing but endings."""
    return (cluster == target) & (only_endings | (not ends))


@hot
def _find_entering(targets: SkillTargets, links: Links, enters: np.ndarray) -> None:
    for skill, target in enumerate(targets.target):
        only_endings, link = targets.only_endings[target], index(links.first_of_skill[skill])
        while link < links.first_of_skill[skill + 1]:
            cluster = targets.cluster[index(links.next_state[link])]
            enters[link], link = _enters(cluster, links.ends[link], target, only_endings), index(link + 1)


@hot
def _list_offers(below: Choices, cluster: np.ndarray, free: _Offers) -> None:
    """Each state's first choice and first outcome in `free` move on as they are filled."""
    for choice, state in enumerate(below.state):
        outcome, stop = outcomes_of(below, choice)
        offer, place = free.choices[index(free.first_choice[state])], index(free.first_outcome[state])
        offer.duration, offer.choice, offer.ways = below.duration[choice], choice, stop - outcome
        while outcome < stop:
            way, entered = free.outcomes[place], index(below.next_state[outcome])
            way.probability, way.next_state = below.probability[outcome], entered
            way.cluster = ~cluster[entered] if below.ends[outcome] else cluster[entered]
            outcome, place = index(outcome + 1), index(place + 1)
        free.first_choice[state], free.first_outcome[state] = free.first_choice[state] + 1, place


@hot
def _pose(
    targets: SkillTargets, offers: _Offers, policies: Policies, after_pair: np.ndarray, problem: Problem
) -> None:
    """Fill in the problem's candidates and links. A verdict of ±1 takes the place of the last step's cost."""
    candidate = link = problem.first_link[0] = index(0)
    for skill, cost in enumerate(problem.step_cost):
        source, target = targets.source[skill], targets.target[skill]
        only_endings = targets.only_endings[target]
        mark_pairs(policies, skill, after_pair, True)
        for pair in range(index(policies.first_pair[skill]), index(policies.first_pair[skill + 1])):
            _prefetch_offers(offers, policies.state, pair)
            state = index(policies.state[pair])
            place, outcome = index(offers.first_choice[state]), index(offers.first_outcome[state])
            while candidate < problem.first_candidate[pair + 1]:
                offer = offers.choices[place]
                problem.choice[candidate], problem.duration[candidate] = offer.choice, offer.duration
                earlier_steps, stop = cost * (offer.duration - 1), link + offer.ways
                while link < stop:
                    way = offers.outcomes[outcome]
                    cluster, ends = max(way.cluster, ~way.cluster), way.cluster < 0
                    onward = problem.next_pair[link] = onward_pair(after_pair, way.next_state, ends)
                    enters = _enters(cluster, ends, target, only_endings)
                    verdict = (onward < 0) * (2 * enters - (enters | ends | (cluster != source)))
                    problem.probability[link] = way.probability
                    problem.reward[link] = verdict - cost * (verdict == 0) - earlier_steps
                    link, outcome = index(link + 1), index(outcome + 1)
                place, candidate = index(place + 1), index(candidate + 1)
                problem.first_link[candidate] = link
        mark_pairs(policies, skill, after_pair, False)


@portable
def _prefetch_offers(offers: _Offers, states: np.ndarray, pair: int) -> None:
    """The states of the pairs to come are known, and may lie anywhere in memory."""
    if pair + 2 * _AHEAD < len(states):
        later, soon = index(states[index(pair + 2 * _AHEAD)]), index(states[index(pair + _AHEAD)])
        prefetch(offers.first_choice, later, 1)
        prefetch(offers.first_outcome, later, 1)
        prefetch(offers.choices, index(offers.first_choice[soon]), 2)
        prefetch(offers.outcomes, index(offers.first_outcome[soon]), 4)
