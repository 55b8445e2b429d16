"""A trial of a stored run, computed again."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from skillexp.experiment.policy import Episode
from skillexp.experiment.result import Trial


class Progress(NamedTuple):
    """The evaluations of a replay, beside those that its run stored."""

    steps: np.ndarray  # [evaluations]
    own: np.ndarray  # [evaluations]
    stored: np.ndarray  # [trials, evaluations]
    optimal: np.ndarray | None  # [evaluations]
    change_steps: np.ndarray | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Replay(Trial):
    run_id: str
    run_name: str
    number: int  # of the trial, from 0
    progress: Progress = field(repr=False)
    episode: Episode = field(repr=False)  # a greedy one, of at most an evaluation's steps
    changes: tuple[str, ...]  # to the code and the inputs, since the run
    same_curves: bool  # whether it earned what the stored trial did, in every epoch and evaluation

    @property
    def original(self) -> bool:
        """Whether this is the stored trial: the same code and inputs gave the same curves."""
        return self.same_curves and not self.changes

    @property
    def title(self) -> str:
        return f"{self.run_name}: trial {self.number} of run {self.run_id[:8]}"

    @property
    def warning(self) -> str:
        """Why this may not be the stored trial; empty if it is."""
        changes = "; ".join(self.changes)
        if self.same_curves:
            return changes and f"This may not be the original trial: {changes}. Its curves are the same."
        reason = (
            changes or "no change was found, so the code draws or reads something that the seed does not fix"
        )
        return f"This is not the original trial: {reason}. Its curves differ from the stored ones."

    def __repr__(self) -> str:
        return f"<Replay of {self.title}. {self.warning or 'It is the original.'}>"
