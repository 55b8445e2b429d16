"""A level's skills, what they choose among, and where those choices lead."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from skillexp.compiled import hot, index, portable
from skillexp.mdp.dynamics import Dynamics, edge_matrix, offsets, owners
from skillexp.mdp.task import MDP
from skillexp.memory_limit import copies_that_fit

BYTES_PER_OUTCOME = 80
BYTES_TO_SOLVE = 400  # for each link of a linear system, with its factors. SuperLU crashes if they do not fit
LINKS_AT_ONCE = 2**20
BATCH = 2**24  # large enough that a batch's arrays go back to the system when freed


class Choices(NamedTuple):
    """A semi-MDP. A choice is a move, or a skill started in one state."""

    state: np.ndarray  # int32 [choices]
    duration: np.ndarray  # float64 [choices]: expected steps
    first_outcome: np.ndarray  # int32 [choices + 1]; may be empty if each choice has one outcome
    next_state: np.ndarray  # int32 [outcomes]
    probability: np.ndarray  # float64 [outcomes]
    ends: np.ndarray  # bool [outcomes]

    @property
    def deterministic(self) -> bool:
        """Whether each choice has a single outcome."""
        return len(self.next_state) == len(self.state)


class Policies(NamedTuple):
    """A level's skills. A pair is a skill and a state where it runs; pairs are grouped by skill."""

    first_pair: np.ndarray  # int32 [skills + 1]
    state: np.ndarray  # int32 [pairs]
    choice: np.ndarray  # int32 [pairs]: what the skill chooses there

    def keep(self, kept: np.ndarray) -> Policies:
        """The same skills, with only the pairs that are marked in `kept`."""
        return Policies(offsets(kept)[self.first_pair], self.state[kept], self.choice[kept])

    def batches(self, size: float) -> Iterator[tuple[slice, Policies]]:
        """Views of whole skills, of about `size` pairs each, so that working on one takes little memory."""
        later = np.flatnonzero(np.diff(self.first_pair[:-1] // np.ceil(size))) + 1
        for first, stop in pairwise([0, *later.tolist(), len(self.first_pair) - 1]):
            pairs = slice(self.first_pair[first], self.first_pair[stop])
            own = self.first_pair[first : stop + 1] - pairs.start
            yield slice(first, stop), Policies(own, self.state[pairs], self.choice[pairs])


class Links(NamedTuple):
    """Where some choices lead, each made by a skill. A link is one outcome of one of them."""

    first_link: np.ndarray  # int32 [choices + 1]
    first_of_skill: np.ndarray  # int32 [skills + 1]: each skill's first link
    outcome: np.ndarray  # int32 [links]
    # These two are the outcome's. A large level's outcomes lie all over memory, so they are fetched once.
    next_state: np.ndarray
    ends: np.ndarray
    next_pair: np.ndarray  # int32 [links]; −1 where the skill ends

    @property
    def deterministic(self) -> bool:
        """Whether each of the choices has a single outcome."""
        return len(self.outcome) == len(self.first_link) - 1


def onward_chances(
    first_link: np.ndarray, next_pair: np.ndarray, probability: np.ndarray, pairs: int
) -> sparse.csr_array:
    """[choices, pairs]: the chance of going on to each pair, from the choices' links."""
    going = next_pair >= 0
    edges = owners(first_link)[going], next_pair[going]
    return sparse.csr_array((probability[going], edges), shape=(len(first_link) - 1, pairs))


def can_take(first_link: np.ndarray, next_pair: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Whether each pair can lead to one of the links marked in `wanted`. Links are grouped by pair."""
    pairs, followed = len(first_link) - 1, wanted | (next_pair >= 0)
    # One more node stands for having taken one.
    back = edge_matrix(np.where(wanted, pairs, next_pair)[followed], owners(first_link)[followed], pairs + 1)
    return np.isfinite(dijkstra(back, indices=pairs, unweighted=True)[:pairs])


def moves_as_choices(dynamics: Dynamics | MDP) -> Choices:
    """The actions, as the choices that level 1 is built on."""
    outcomes = dynamics.first_outcome, dynamics.next_state, dynamics.probability, dynamics.ends
    return Choices(owners(dynamics.first_move), np.ones(len(dynamics.action)), *outcomes)


def link(below: Choices, policies: Policies, made: np.ndarray, first_made: np.ndarray, states: int) -> Links:
    """For each outcome of the choices `made`, the pair of the same skill that it leads to.

    `made` is grouped by skill, and `first_made` gives each skill's first.
    """
    if below.deterministic:
        outcome, first_link = made, np.arange(len(made) + 1, dtype=np.int32)
    else:
        first_outcome = below.first_outcome.take(made)
        ways = below.first_outcome[1:].take(made) - first_outcome
        cure = "Chance gives each many ways to end. Try skills.structure=flat."
        copies_that_fit(ways.sum(dtype=np.int64), BYTES_PER_OUTCOME, cure)
        first_link = offsets(ways)
        outcome = np.empty(first_link[-1], np.int32)
        _list_outcomes(first_outcome, first_link, outcome)
    room = (np.empty(len(outcome), dtype) for dtype in (np.int32, np.bool_, np.int32))
    links = Links(first_link, first_link[first_made], outcome, *room)
    _follow_links(below.next_state, below.ends, policies, links, np.zeros(states, np.int32))
    return links


@hot
def _list_outcomes(first_outcome: np.ndarray, first_link: np.ndarray, outcome: np.ndarray) -> None:
    for place, each in enumerate(first_outcome):
        link = index(first_link[place])
        while link < first_link[place + 1]:
            outcome[link], link, each = each, index(link + 1), each + 1


@hot
def _follow_links(
    next_state: np.ndarray, ends: np.ndarray, policies: Policies, links: Links, after_pair: np.ndarray
) -> None:
    for each, outcome in enumerate(links.outcome):
        links.next_state[each], links.ends[each] = next_state[index(outcome)], ends[index(outcome)]
    for skill in range(len(policies.first_pair) - 1):
        mark_pairs(policies, skill, after_pair, True)
        link = index(links.first_of_skill[skill])
        while link < links.first_of_skill[skill + 1]:
            links.next_pair[link] = onward_pair(after_pair, links.next_state[link], links.ends[link])
            link = index(link + 1)
        mark_pairs(policies, skill, after_pair, False)


@portable
def mark_pairs(policies: Policies, skill: int, after_pair: np.ndarray, marked: bool) -> None:
    """Put one more than the skill's pair at each state where it runs, or else take those marks off again."""
    pair = index(policies.first_pair[skill])
    while pair < policies.first_pair[skill + 1]:
        after_pair[index(policies.state[pair])], pair = (pair + 1) * marked, index(pair + 1)


@portable
def onward_pair(after_pair: np.ndarray, next_state: int, ends: bool) -> int:
    """The pair by which the marked skill goes on after an outcome, or −1."""
    return after_pair[index(next_state)] * (not ends) - 1


@portable
def outcomes_of(choices: Choices, choice: int) -> tuple[int, int]:
    """A choice's first outcome, and the one after its last."""
    if len(choices.next_state) == len(choices.state):
        return index(choice), index(choice + 1)
    return index(choices.first_outcome[choice]), index(choices.first_outcome[choice + 1])
