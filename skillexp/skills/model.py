"""What a level's skills do when run to their end. The level above plans on that, as level 1 does on moves."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import SuperLU, splu

from skillexp.compiled import hot
from skillexp.mdp.dynamics import Dynamics, offsets, owners, spans
from skillexp.skills.memory import copies_that_fit

NEGLIGIBLE = 1e-12  # less likely ways for a skill to end are left out of its model
SOLVED_AT_ONCE = 2**23  # numbers in one dense block of right-hand sides
BYTES_PER_OUTCOME = 80


class Choices(NamedTuple):
    """A semi-MDP. A choice is a move, or a skill started in one state."""

    state: np.ndarray  # int32 [choices]
    duration: np.ndarray  # float64 [choices]: expected steps
    first_outcome: np.ndarray  # int32 [choices + 1]
    next_state: np.ndarray  # int32 [outcomes]
    probability: np.ndarray  # float64 [outcomes]
    ends: np.ndarray  # bool [outcomes]

    @property
    def certain(self) -> bool:
        return len(self.next_state) == len(self.state)


class Policies(NamedTuple):
    """A level's skills. A pair is a skill and a state where it runs; pairs are grouped by skill."""

    first_pair: np.ndarray  # int32 [skills + 1]
    state: np.ndarray  # int32 [pairs]
    choice: np.ndarray  # int32 [pairs]: what the skill chooses there

    def keep(self, kept: np.ndarray) -> "Policies":
        return Policies(offsets(kept)[self.first_pair], self.state[kept], self.choice[kept])


class Links(NamedTuple):
    """Where some choices lead, each made by a skill. A link is one outcome of one of them."""

    first_link: np.ndarray  # int32 [choices + 1]
    first_of_skill: np.ndarray  # int32 [skills + 1]: each skill's first link
    outcome: np.ndarray  # int32 [links]
    next_pair: np.ndarray  # int32 [links]; −1 where the skill ends


def moves_as_choices(dynamics: Dynamics) -> Choices:
    outcomes = dynamics.first_outcome, dynamics.next_state, dynamics.probability, dynamics.ends
    return Choices(dynamics.move_state(), np.ones(len(dynamics.action)), *outcomes)


def link(below: Choices, policies: Policies, made: np.ndarray, first_made: np.ndarray, states: int) -> Links:
    """Follow the choices `made`, which are grouped by skill, into the pairs of `policies`."""
    if below.certain:
        outcome, first_link = made, np.arange(len(made) + 1, dtype=np.int32)
    else:
        count = np.diff(below.first_outcome)[made].sum(dtype=np.int64)
        copies_that_fit(
            count, BYTES_PER_OUTCOME, "Chance gives each many ways to end. Try skills.structure=flat."
        )
        outcome, first_link = spans(below.first_outcome, made)
    links = Links(first_link, first_link[first_made], outcome, np.empty(len(outcome), np.int32))
    _find_next_pairs(below, policies, links, np.full(states, -1, np.int32))
    return links


@hot
def _find_next_pairs(below: Choices, policies: Policies, links: Links, pair_in: np.ndarray) -> None:
    for skill in range(len(policies.first_pair) - 1):
        first = policies.first_pair[skill]
        for pair in range(first, policies.first_pair[skill + 1]):
            pair_in[policies.state[pair]] = pair
        for index in range(links.first_of_skill[skill], links.first_of_skill[skill + 1]):
            pair = pair_in[below.next_state[links.outcome[index]]]
            links.next_pair[index] = -1 if pair < first or below.ends[links.outcome[index]] else pair


class Chains:
    """The Markov chain of each skill's policy, all in one."""

    def __init__(self, below: Choices, policies: Policies, states: int) -> None:
        self.below, self.policies = below, policies
        self.links = link(below, policies, policies.choice, policies.first_pair, states)

    def can_take(self, wanted: np.ndarray) -> np.ndarray:
        """Whether each pair can lead to one of the links marked in `wanted`."""
        last = np.unique(owners(self.links.first_link)[wanted])
        if len(last) == 0:
            return np.zeros(len(self.policies.state), np.bool_)
        return np.isfinite(dijkstra(self._steps().T, indices=last, unweighted=True, min_only=True))

    def factor(self) -> SuperLU:
        """Its `solve` turns what each pair yields at once into what it yields until the skill ends."""
        return splu((sparse.eye_array(len(self.policies.state)) - self._steps()).tocsc())

    def expected(self, per_link: np.ndarray) -> np.ndarray:
        """Each pair's expectation of a quantity over its own links."""
        return np.add.reduceat(
            self.below.probability[self.links.outcome] * per_link, self.links.first_link[:-1]
        )

    def run(self, succeeds: np.ndarray, exits: bool) -> tuple[np.ndarray, np.ndarray, Choices | None]:
        """Each pair's expected duration, its chance of ending by a link that `succeeds`, and its model.

        The model is worked out only if `exits` asks for it. Every skill must be sure to end.
        """
        below, links, pairs = self.below, self.links, len(self.policies.state)
        duration = below.duration[self.policies.choice]
        if len(links.outcome) > pairs:
            factors = self.factor()
            duration = factors.solve(duration)
            model = Choices(self.policies.state, duration, *self._exits(factors)) if exits else None
            return duration, factors.solve(self.expected(succeeds)), model
        last = np.full(pairs, -1, np.int32)
        _follow(links.next_pair, duration, last)
        if not exits:
            return duration, succeeds[last], None
        outcome = links.outcome[last]
        ways = links.first_link, below.next_state[outcome], np.ones(pairs), below.ends[outcome]
        return duration, succeeds[last], Choices(self.policies.state, duration, *ways)

    def _steps(self) -> sparse.csr_array:
        going = self.links.next_pair >= 0
        edges = owners(self.links.first_link)[going], self.links.next_pair[going]
        probability = self.below.probability[self.links.outcome[going]]
        return sparse.csr_array((probability, edges), shape=(len(self.policies.state),) * 2)

    def _exits(self, factors: SuperLU) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The ways in which each pair can end, as the outcome arrays of `Choices`."""
        below, links, pairs = self.below, self.links, len(self.policies.state)
        leaving = links.next_pair < 0
        outcome, skill = links.outcome[leaving], owners(links.first_of_skill)[leaving].astype(np.int64)
        ways, way = np.unique(
            skill << 32 | below.next_state[outcome] << 1 | below.ends[outcome], return_inverse=True
        )
        # The chains do not touch, so the k-th exits of all skills share one right-hand side.
        first_way = np.searchsorted(ways >> 32, np.arange(len(links.first_of_skill) - 1))
        places = owners(links.first_link)[leaving], way - first_way[skill]
        at_once = sparse.csc_array((below.probability[outcome], places), shape=(pairs, places[1].max() + 1))
        width, blocks = max(1, SOLVED_AT_ONCE // pairs), []
        for start in range(0, at_once.shape[1], width):
            block = factors.solve(at_once[:, start : start + width].toarray())
            blocks.append(sparse.csr_array(block * (block > NEGLIGIBLE)))
            copies_that_fit(sum(b.nnz for b in blocks), BYTES_PER_OUTCOME, "Try skills.structure=flat.")
        chance = sparse.hstack(blocks, format="csr")
        pair = owners(chance.indptr)
        way = ways[first_way[owners(self.policies.first_pair)[pair]] + chance.indices] & 0xFFFFFFFF
        probability = chance.data / chance.sum(axis=1)[pair]
        return chance.indptr.astype(np.int32), (way >> 1).astype(np.int32), probability, way & 1 == 1


@hot
def _follow(next_pair: np.ndarray, duration: np.ndarray, last: np.ndarray) -> None:
    """Along chains without chance, find each pair's last pair, and add up the durations on the way."""
    for start in range(len(next_pair)):
        pair, total = start, 0.0
        while last[pair] < 0 and next_pair[pair] >= 0:
            total += duration[pair]
            pair = next_pair[pair]
        if last[pair] < 0:
            last[pair] = pair
        final, total, pair = last[pair], total + duration[pair], start
        while last[pair] < 0:
            last[pair] = final
            duration[pair], total = total, total - duration[pair]
            pair = next_pair[pair]
