"""Counting the outcomes of choices, and forgetting those that have stopped happening."""

import math
from typing import Any, NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable, record
from skillexp.mdp.dynamics import lengthened

# An outcome that has happened n times is forgotten once its absence since has a chance below UNLIKELY / n².
# However long a world stays the same, bad luck then seldom wipes out a true outcome.
UNLIKELY = 1e-4
# Forgetting the usual outcome of a choice contradicts the model, if it happened at least this often.
ESTABLISHED = 3
# An outcome's reward and length are means over about so many of its latest occurrences. A length is in steps
# for a model, and is the discount γᵏ for a planner.
RECENT = 10

# `count` is 0 once it is forgotten, `misses` counts the tries of its choice since it last happened, and
# `next` is the same state's next outcome, or −1. `confirmed` says that it has happened since the last doubt.
OUTCOME = record(
    state="i4",
    choice="i4",
    next_state="i4",
    next="i4",
    count="i8",
    misses="i4",
    ends="?",
    confirmed="?",
    reward="f8",
    length="f8",
)


class Tally(NamedTuple):
    first: np.ndarray  # int32 [room for states]: each state's latest outcome, or −1
    outcomes: np.ndarray  # OUTCOME [room for outcomes]
    size: np.ndarray  # int64 [1]: how many of those are in use

    def with_states(self, states: int) -> Tally:
        more = np.full(states - len(self.first), -1, np.int32)
        return self._replace(first=np.concatenate([self.first, more]))

    def doubt(self) -> np.ndarray:
        """Leave no outcome confirmed, and forget those that have only just begun to fail. Return them all."""
        outcomes = self.outcomes[: self.size[0]]
        choice = np.unique(
            outcomes["state"].astype(np.int64) << 32 | outcomes["choice"], return_inverse=True
        )[1]
        others = np.bincount(choice, outcomes["count"])[choice] - outcomes["count"]
        outcomes["count"][(others > 0) & (others == outcomes["misses"])] = 0
        outcomes["confirmed"] = False
        return outcomes

    def with_room(self, more: int) -> Tally:
        """The same tally, with room for so many more outcomes."""
        if self.size[0] + more <= len(self.outcomes):
            return self
        return self._replace(outcomes=lengthened(self.outcomes, max(self.size[0] + more, 2 * self.size[0])))


def regrouped(tally: Tally, number: np.ndarray, states: int) -> Tally:
    """The tally with state s as `number[s]`, of `states` in all, without those whose number is −1."""
    old = tally.outcomes[: tally.size[0]]
    kept = number[old["state"]] >= 0
    # Lists never leave a state, so each is kept or dropped whole. The last place stands for −1.
    place = np.append(np.cumsum(kept) - 1, -1)
    new = new_tally(states).with_room(len(tally.outcomes))
    own = new.outcomes[: np.count_nonzero(kept)]
    own[:], new.size[0] = old[kept], len(own)
    own["state"], own["next"] = number[own["state"]], place[own["next"]]
    new.first[number[number >= 0]] = place[tally.first[number >= 0]]
    return new


def new_tally(states: int) -> Tally:
    return Tally(np.full(states, -1, np.int32), np.zeros(2048, OUTCOME), np.zeros(1, np.int64))


@hot
def count_outcome(
    tally: Tally, state: int, choice: int, next_state: int, ends: bool, reward: float, length: float
) -> tuple[int, bool]:
    """Count one try of a choice.

    Return how many outcomes this confirmed or made it forget, and whether it contradicted the model.
    """
    found, tries, rivals = -1, 0, 0
    at: Any = np.int64(tally.first[state])
    while at >= 0:
        outcome = tally.outcomes[index(at)]
        if outcome.choice == choice:
            tries += outcome.count
            if outcome.next_state == next_state and outcome.ends == ends:
                found = at
            else:
                rivals += outcome.count > 0
        at = outcome.next
    if found < 0:
        found, tally.size[0] = tally.size[0], tally.size[0] + 1
        new = tally.outcomes[found]
        new.state, new.choice, new.next_state, new.ends = state, choice, next_state, ends
        new.next, tally.first[state] = tally.first[state], found
    seen = tally.outcomes[index(found)]
    is_news = not seen.confirmed
    seen.count, seen.misses, seen.confirmed = seen.count + 1, 0, True
    seen.reward += (reward - seen.reward) / min(seen.count, RECENT)
    seen.length += (length - seen.length) / min(seen.count, RECENT)
    forgotten, contradicted = _count_misses(tally, state, choice, found, tries + 1) if rivals else (0, False)
    return forgotten + is_news, contradicted


@portable
def _count_misses(tally: Tally, state: int, choice: int, happened: int, tries: int) -> tuple[int, bool]:
    """Note that the choice's other outcomes did not happen, and forget those that are overdue."""
    forgotten, contradicted = 0, False
    at: Any = np.int64(tally.first[state])
    while at >= 0:
        outcome = tally.outcomes[index(at)]
        if outcome.choice == choice and outcome.count and at != happened:
            outcome.misses += 1
            # Its chance, as it seemed when it last happened. One miss is assumed, so that it is below 1.
            chance = outcome.count / (max(tries - outcome.misses, outcome.count) + 1)
            # The first test is a cheap bound on the second.
            overdue = outcome.misses * chance > (1 - chance) * -math.log(UNLIKELY)
            overdue = overdue and (1 - chance) ** outcome.misses * float(outcome.count) ** 2 < UNLIKELY
            # What is in doubt, and had never failed before, goes at its first miss.
            if overdue or (not outcome.confirmed and outcome.count == tries - 1):
                forgotten += 1
                contradicted |= outcome.confirmed and outcome.count >= ESTABLISHED and chance > 0.5
                outcome.count, outcome.confirmed = 0, False
        at = outcome.next
    return forgotten, contradicted
