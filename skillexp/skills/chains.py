"""Where and when a level's skills end, which is the model that the level above plans on.

A *pair* is a skill and a state where it runs. A skill's fixed policy makes a Markov chain of its pairs.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU

from skillexp.compiled import hot, index, record
from skillexp.mdp.dynamics import offsets, owners
from skillexp.mdp.grouping import distinct, group_by
from skillexp.memory_limit import copies_that_fit
from skillexp.skills.absorption import GIVING_UP, expected_visits, factorised
from skillexp.skills.model import BYTES_PER_OUTCOME, BYTES_TO_SOLVE, Choices, Policies, link, onward_chances
from skillexp.skills.sampled import sample_runs

TOO_EXACT = "Leave out skills.exact, or set skills.structure=flat."
MOST_LEFT_OUT = 0.05  # of a pair's chances, however many ways it has to end
HOPELESS_STEPS = 0.1 / GIVING_UP
SOLVED_AT_ONCE = 2**18  # numbers in one dense block of right-hand sides

_EXIT = record(chance="f8", pair="i4", way="i4")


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

    def totals(self, starts: np.ndarray) -> tuple[float, float]:
        """The duration and the success, each added up over the pairs marked in `starts`."""
        return self.duration.sum(where=starts), self.success.sum(where=starts)


def _ones(count: int) -> np.ndarray:
    """A read-only array of ones that takes no memory, however long it is."""
    return np.broadcast_to(1.0, count)


def skills_as_choices(policies: Policies, effects: list[Effects]) -> Choices:
    """A level's skills as choices for the level above, from the effects of each batch."""
    durations, _, exits = zip(*effects, strict=True)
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

    @cached_property
    def _chances(self) -> np.ndarray:
        """Each link's."""
        return self.below.probability.take(self.links.outcome)

    @cached_property
    def _leaving(self) -> np.ndarray:
        """The links that end a skill."""
        return np.flatnonzero(self.links.next_pair < 0)

    def most_exits(self) -> int:
        """A bound on the exits of all pairs: each may reach every way in which its skill ends."""
        return int(np.diff(self.policies.first_pair)[distinct(self._ways_out()) >> 32].sum(dtype=np.int64))

    def estimate(self, succeeds: np.ndarray, starts: np.ndarray, stream: np.ndarray) -> tuple[float, float]:
        """Nearly the `totals` of what `solve` gives, for chains that may be too large for it."""
        steps = self.below.duration.take(self.policies.choice)
        if sampled := sample_runs(self.links, self._chances, succeeds, steps, stream):
            return Effects(*sampled, None).totals(starts)
        visits = expected_visits(self._steps(), starts)
        return (visits * steps).sum(), (visits * self._at_once(succeeds)).sum()

    def solve(self, succeeds: np.ndarray, unlikely: float | None = None) -> Effects:
        """What each pair does until its skill ends, as it surely must. `succeeds` marks the winning links.

        Given the chance at which an exit is too `unlikely` to keep, it finds the exits too.
        """
        below, links, pairs = self.below, self.links, len(self.policies.state)
        duration = below.duration[self.policies.choice]
        if not links.deterministic:
            copies_that_fit(len(links.outcome), BYTES_TO_SOLVE, TOO_EXACT)
            # Solving turns what each pair yields at once into what it yields until the skill ends.
            factors = factorised(self._steps())
            duration, success = factors.solve(duration), factors.solve(self._at_once(succeeds))
            exits = self._exits(factors, unlikely, duration > HOPELESS_STEPS) if unlikely else None
            return Effects(duration, success, exits)
        last = np.full(pairs, -1, np.int32)
        _follow(links.next_pair, duration, last)
        ones = _ones(pairs)
        ways = Exits(ones, links.next_state[last], ones, links.ends[last]) if unlikely else None
        return Effects(duration, succeeds[last], ways)

    def _at_once(self, marked: np.ndarray) -> np.ndarray:
        """Each pair's chance of taking one of the marked links."""
        return np.add.reduceat(self._chances * marked, self.links.first_link[:-1])

    def _steps(self) -> sparse.csr_array:
        links = self.links
        return onward_chances(links.first_link, links.next_pair, self._chances, len(self.policies.state))

    def _ways_out(self) -> np.ndarray:
        """One number for each link that ends a skill: its skill, its next state, and `ends`."""
        links, leaving = self.links, self._leaving
        skill = owners(links.first_of_skill)[leaving].astype(np.int64)
        return skill << 32 | links.next_state[leaving] << 1 | links.ends[leaving]

    def _exits(self, factors: SuperLU, unlikely: float, hopeless: np.ndarray) -> Exits:
        """A `hopeless` pair may give up before any exit is likely. It gets all its skill's, alike."""
        links, first_pair, pairs = self.links, self.policies.first_pair, len(self.policies.state)
        leaving = self._leaving
        ways, way = np.unique(self._ways_out(), return_inverse=True)
        first_way = np.searchsorted(ways >> 32, np.arange(len(first_pair)))
        # The chains do not touch, so the k-th exits of all skills share one right-hand side.
        places = owners(links.first_link).take(leaving), way - first_way.take(ways >> 32).take(way)
        at_once = sparse.csc_array((self._chances.take(leaving), places), shape=(pairs, places[1].max() + 1))
        ways_of_skill, width, found = np.diff(first_way), max(1, SOLVED_AT_ONCE // pairs), []
        least = np.minimum(unlikely, MOST_LEFT_OUT / ways_of_skill.clip(1))
        for start in range(0, at_once.shape[1], width):
            block = factors.solve(at_once[:, start : start + width].toarray())
            block[hopeless] = 1
            columns = (ways_of_skill - start).clip(0, width)
            room = np.empty(columns @ np.diff(first_pair), _EXIT)
            kept = _keep_likely(block, first_pair, first_way + start, columns, least, room)
            found.append(room[:kept].copy())
            copies_that_fit(sum(map(len, found)), BYTES_PER_OUTCOME, TOO_EXACT)
        exits = np.concatenate(found)
        order, first_exit = group_by(exits["pair"], pairs)
        way, chance = ways.take(exits["way"].take(order)).astype(np.uint32), exits["chance"].take(order)
        count = np.diff(first_exit)
        chance /= np.repeat(np.add.reduceat(chance, first_exit[:-1]), count)
        return Exits(count, (way >> 1).astype(np.int32), chance, way & 1 == 1)


@hot
def _keep_likely(
    block: np.ndarray,
    first_pair: np.ndarray,
    first_way: np.ndarray,
    columns: np.ndarray,
    least: np.ndarray,
    exits: Any,
) -> int:
    """List the chances in `block` [pairs, ways] that exceed their skill's `least`, and return how many.

    A skill has only so many `columns` of it, which begin with its `first_way`.
    """
    count = 0
    for skill in range(len(columns)):
        for pair in range(index(first_pair[skill]), index(first_pair[skill + 1])):
            for column in range(index(columns[skill])):
                each = exits[index(count)]
                each.chance, each.pair, each.way = block[pair, column], pair, first_way[skill] + column
                count += each.chance > least[skill]
    return count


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
