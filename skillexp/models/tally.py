"""Counting the outcomes of choices, and forgetting those that have stopped happening."""

import math
from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index, record

# An outcome is forgotten once its absence has become this unlikely, given how often it used to happen.
UNLIKELY = 1e-3
# Forgetting an outcome that happened at least this often contradicts the model. A rarer one was just luck.
ESTABLISHED = 3
# An outcome's reward and discount are means over about so many of its latest occurrences.
RECENT = 10

# `count` is 0 once it is forgotten, `misses` counts the tries of its choice since it last happened, and
# `next` is the same state's next outcome, or −1.
OUTCOME = record(
    state="i4",
    choice="i4",
    next_state="i4",
    next="i4",
    count="i8",
    misses="i4",
    ends="?",
    reward="f8",
    discount="f8",
)


class Tally(NamedTuple):
    first: np.ndarray  # int32 [room for states]: each state's latest outcome, or −1
    outcomes: np.ndarray  # OUTCOME [room for outcomes]
    size: np.ndarray  # int64 [1]: how many of those are in use

    def with_states(self, states: int) -> "Tally":
        more = np.full(states - len(self.first), -1, np.int32)
        return self._replace(first=np.concatenate([self.first, more]))

    def grown(self) -> "Tally":
        """The same tally, with room for another outcome."""
        if self.size[0] < len(self.outcomes):
            return self
        return self._replace(outcomes=np.concatenate([self.outcomes, np.zeros(len(self.outcomes), OUTCOME)]))


def new_tally(states: int) -> Tally:
    return Tally(np.full(states, -1, np.int32), np.zeros(2048, OUTCOME), np.zeros(1, np.int64))


@hot
def count_outcome(
    tally: Tally, state: int, choice: int, next_state: int, ends: bool, reward: float, discount: float
) -> tuple[int, bool]:
    """Count one try of a choice.

    Return how many outcomes this brought into the tally or out of it, and whether an established one went.
    """
    found, tries, rivals = -1, 0, 0
    at = np.int64(tally.first[state])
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
    seen.count, seen.misses = seen.count + 1, 0
    seen.reward += (reward - seen.reward) / min(seen.count, RECENT)
    seen.discount += (discount - seen.discount) / min(seen.count, RECENT)
    forgotten, contradicted = _count_misses(tally, state, choice, found, tries + 1) if rivals else (0, False)
    return forgotten + (seen.count == 1), contradicted


@hot
def _count_misses(tally: Tally, state: int, choice: int, happened: int, tries: int) -> tuple[int, bool]:
    """Note that the choice's other outcomes did not happen, and forget those that are overdue."""
    forgotten, contradicted = 0, False
    at = np.int64(tally.first[state])
    while at >= 0:
        outcome = tally.outcomes[index(at)]
        if outcome.choice == choice and outcome.count and at != happened:
            outcome.misses += 1
            # Its chance, as it seemed when it last happened. One miss is assumed, so that it is below 1.
            chance = outcome.count / (max(tries - outcome.misses, outcome.count) + 1)
            # The first test is a cheap bound on the second.
            overdue = outcome.misses * chance > (1 - chance) * -math.log(UNLIKELY)
            if overdue and outcome.misses * math.log1p(-chance) < math.log(UNLIKELY):
                forgotten, contradicted = forgotten + 1, contradicted or outcome.count >= ESTABLISHED
                outcome.count = 0
        at = outcome.next
    return forgotten, contradicted
