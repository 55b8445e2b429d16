"""Where and when a level's skills end, which is the model that the level above plans on.

A *pair* is a skill and a state where it runs. A skill's fixed policy makes a Markov chain of its pairs.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import SuperLU, splu

from skillexp.compiled import hot
from skillexp.mdp.dynamics import offsets, owners
from skillexp.skills.memory import copies_that_fit
from skillexp.skills.model import BYTES_PER_OUTCOME, Choices, Policies, link, onward_chances

NEGLIGIBLE = 1e-12  # less likely ways for a skill to end are left out of its model
SOLVED_AT_ONCE = 2**23  # numbers in one dense block of right-hand sides


class Exits(NamedTuple):
    """For each of some pairs, the states in which its skill can end, with their chances."""

    ways: np.ndarray  # [pairs]: how many it has; the other arrays list them, pair after pair
    next_state: np.ndarray
    probability: np.ndarray
    ends: np.ndarray


class Effects(NamedTuple):
    """What some pairs do when run to their skill's end."""

    duration: np.ndarray  # expected steps
    success: np.ndarray  # the chance of ending at the target
    exits: Exits | None  # only if the level above needs them


def _ones(count: int) -> np.ndarray:
    """A read-only array of ones that takes no memory, however long it is."""
    return np.broadcast_to(1.0, count)


def skills_as_choices(policies: Policies, durations: list[np.ndarray], exits: list[Exits]) -> Choices:
    """A level's skills as choices for the level above, from the durations and exits of each batch."""
    ways, next_states, probabilities, ends = zip(*exits, strict=True)
    next_state = np.concatenate(next_states)
    if len(next_state) == len(policies.state):
        first, probability = np.empty(0, np.int32), _ones(len(next_state))
    else:
        first, probability = offsets(np.concatenate(ways).astype(np.int32)), np.concatenate(probabilities)
    return Choices(
        policies.state, np.concatenate(durations), first, next_state, probability, np.concatenate(ends)
    )


class Chains:
    """The Markov chains of some skills' policies, held as one chain over all their pairs."""

    def __init__(self, below: Choices, policies: Policies, states: int) -> None:
        self.below, self.policies = below, policies
        self.links = link(below, policies, policies.choice, policies.first_pair, states)

    def can_take(self, wanted: np.ndarray) -> np.ndarray:
        """Whether each pair can lead to one of the links marked in `wanted`."""
        last = np.unique(owners(self.links.first_link)[wanted])
        if len(last) == 0:
            return np.zeros(len(self.policies.state), np.bool_)
        return np.isfinite(dijkstra(self._steps().T, indices=last, unweighted=True, min_only=True))

    def run(self, succeeds: np.ndarray, exits: bool) -> Effects:
        """What each pair does until its skill ends, as it surely must. `succeeds` marks the winning links."""
        below, links, pairs = self.below, self.links, len(self.policies.state)
        duration = below.duration[self.policies.choice]
        if not links.deterministic:
            # Solving turns what each pair yields at once into what it yields until the skill ends.
            factors = splu((sparse.eye_array(pairs) - self._steps()).tocsc())
            success = np.add.reduceat(below.probability[links.outcome] * succeeds, links.first_link[:-1])
            return Effects(
                factors.solve(duration), factors.solve(success), self._exits(factors) if exits else None
            )
        last = np.full(pairs, -1, np.int32)
        _follow(links.next_pair, duration, last)
        outcome, ones = links.outcome[last], _ones(pairs)
        ways = Exits(ones, below.next_state[outcome], ones, below.ends[outcome]) if exits else None
        return Effects(duration, succeeds[last], ways)

    def _steps(self) -> sparse.csr_array:
        links, probability = self.links, self.below.probability[self.links.outcome]
        return onward_chances(links.first_link, links.next_pair, probability, len(self.policies.state))

    def _exits(self, factors: SuperLU) -> Exits:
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
        return Exits(np.diff(chance.indptr), (way >> 1).astype(np.int32), probability, way & 1 == 1)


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
