"""What a layer of skills does when run to its end: its figures, and its model for the level above."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from skillexp.mdp.dynamics import offsets
from skillexp.skills.chains import Chains, Effects, skills_as_choices
from skillexp.skills.model import BATCH, Choices, Links
from skillexp.skills.table import PASSING, Layer

# The chains of a batch are solved for as many exits as any of them has, and best within the cache.
SOLVED_LINKS = 2**16


class LevelFacts(NamedTuple):
    """The figures of one level's skills in one trial."""

    level: int
    skills: int
    duration: float  # means over every skill and state where it can start
    success: float
    exact: bool = True  # false if the level's size, or that of one below, forced an approximation


class LayerChains(NamedTuple):
    layer: Layer
    below: Choices
    succeeds: Callable[[Links, slice], np.ndarray]  # which links of these skills reach their targets
    states: int

    @property
    def links(self) -> float:
        """About how many its chains have."""
        return len(self.layer.policies.state) * len(self.below.next_state) / max(len(self.below.state), 1)

    def chance_exits(self) -> int:
        """A bound on the size of its model under chance, and 0 without."""
        return 0 if self.below.deterministic else sum(chains.most_exits() for _, chains in self._chains())

    def facts(self, stream: np.ndarray | None) -> list[LevelFacts]:
        """Its figures, if it has skills. With a `stream`, chance is sampled and not solved for."""
        return self._facts(
            chains.solve(succeeds) if stream is None else chains.sample(succeeds, stream)
            for succeeds, chains in self._batches()
        )

    def model(self, unlikely: float) -> tuple[list[LevelFacts], Choices]:
        """Its figures, and its skills as choices, without the exits that are `unlikely` or less."""
        effects = [chains.solve(succeeds, unlikely) for succeeds, chains in self._batches()]
        return self._facts(iter(effects)), skills_as_choices(self.layer.policies, effects)

    def _batches(self) -> Iterator[tuple[np.ndarray, Chains]]:
        """Each batch's winning links, and its chains."""
        return ((self.succeeds(chains.links, skills), chains) for skills, chains in self._chains())

    def _chains(self) -> Iterator[tuple[slice, Chains]]:
        policies = self.layer.policies
        size = BATCH if self.below.deterministic else SOLVED_LINKS * len(policies.state) / (self.links or 1)
        for skills, own in policies.batches(max(size, 1)):
            yield skills, Chains(self.below, own, self.states)

    def _facts(self, effects: Iterator[Effects]) -> list[LevelFacts]:
        policies, role = self.layer.policies, self.layer.role
        can_start, totals, done = np.broadcast_to(role != PASSING, policies.state.shape), np.zeros(3), 0
        for duration, success, _ in effects:
            starts, done = can_start[done : done + len(duration)], done + len(duration)
            totals += starts.sum(), duration.sum(where=starts), success.sum(where=starts)
        first_start = offsets(can_start)[policies.first_pair] if np.ndim(role) else policies.first_pair
        skills = int(np.count_nonzero(np.diff(first_start)))
        return [LevelFacts(self.layer.level, skills, *(totals[1:] / totals[0]).tolist())] if skills else []
