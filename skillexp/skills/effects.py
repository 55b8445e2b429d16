"""What a layer of skills does when run to its end: its figures, and its model for the level above."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from skillexp.mdp.dynamics import offsets
from skillexp.skills.chains import Chains, skills_as_choices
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
        """Its figures, if it has skills. With a `stream`, they are estimated and not solved for."""
        return self._facts(
            chains.solve(wins).totals(starts) if stream is None else chains.estimate(wins, starts, stream)
            for chains, wins, starts in self._batches()
        )

    def model(self, unlikely: float) -> tuple[list[LevelFacts], Choices]:
        """Its figures, and its skills as choices, without the exits that are `unlikely` or less."""
        solved = [(chains.solve(wins, unlikely), starts) for chains, wins, starts in self._batches()]
        facts = self._facts(effects.totals(starts) for effects, starts in solved)
        return facts, skills_as_choices(self.layer.policies, [effects for effects, _ in solved])

    def _can_start(self) -> np.ndarray:
        return np.broadcast_to(self.layer.role != PASSING, self.layer.policies.state.shape)

    def _batches(self) -> Iterator[tuple[Chains, np.ndarray, np.ndarray]]:
        """Each batch's chains, which of its links win, and in which of its pairs a skill can start."""
        can_start, first_pair = self._can_start(), self.layer.policies.first_pair
        for skills, chains in self._chains():
            pairs = slice(first_pair[skills.start], first_pair[skills.stop])
            yield chains, self.succeeds(chains.links, skills), can_start[pairs]

    def _chains(self) -> Iterator[tuple[slice, Chains]]:
        policies = self.layer.policies
        size = BATCH if self.below.deterministic else SOLVED_LINKS * len(policies.state) / (self.links or 1)
        for skills, own in policies.batches(max(size, 1)):
            yield skills, Chains(self.below, own, self.states)

    def _facts(self, totals: Iterator[tuple[float, float]]) -> list[LevelFacts]:
        """From each batch's total duration and success."""
        first_pair = self.layer.policies.first_pair
        first_start = offsets(self._can_start())[first_pair] if np.ndim(self.layer.role) else first_pair
        if first_start[-1] == 0:
            return []
        duration, success = (np.sum(list(totals), axis=0) / first_start[-1]).tolist()
        skills = int(np.count_nonzero(np.diff(first_start)))
        return [LevelFacts(self.layer.level, skills, duration, min(success, 1.0))]
