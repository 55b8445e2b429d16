"""What actions do, apart from any task."""

from typing import NamedTuple

import numpy as np
from scipy import sparse


class Dynamics(NamedTuple):
    """A move is an action allowed in a state. Moves are grouped by state, and outcomes by move.

    A state without moves is an ending: every outcome that enters it ends the episode.
    """

    first_move: np.ndarray  # int32 [states + 1]
    action: np.ndarray  # int32 [moves], rising within a state
    first_outcome: np.ndarray  # int32 [moves + 1]
    next_state: np.ndarray  # int32 [outcomes]
    probability: np.ndarray  # float64 [outcomes]
    ends: np.ndarray  # bool [outcomes]

    @property
    def states(self) -> int:
        return len(self.first_move) - 1

    @property
    def deterministic(self) -> bool:
        """Whether every move has a single outcome."""
        return len(self.next_state) == len(self.action)

    def move_state(self) -> np.ndarray:
        """The state of each move."""
        return owners(self.first_move)

    def outcome_state(self) -> np.ndarray:
        """The state that each outcome leaves."""
        return owners(self.first_outcome[self.first_move])


def owners(first: np.ndarray) -> np.ndarray:
    """The group of each item, from each group's first item: [0, 2, 2, 3] gives [0, 0, 2]."""
    return np.repeat(np.arange(len(first) - 1, dtype=np.int32), first[1:] - first[:-1])


def offsets(counts: np.ndarray) -> np.ndarray:
    """Each group's first item, and then the total: [2, 0, 1] gives [0, 2, 2, 3]."""
    first = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=first[1:])
    return first


def spans(first: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The items of the given groups, one group after another, and where each group begins among them."""
    firsts = first.take(groups)
    counts = first[1:].take(groups) - firsts
    begins = offsets(counts)
    return np.repeat(firsts - begins[:-1], counts) + np.arange(begins[-1], dtype=np.int32), begins


def lengthened(values: np.ndarray, length: int) -> np.ndarray:
    """`values`, with zeros added if it is shorter than `length`."""
    return (
        values
        if len(values) >= length
        else np.concatenate([values, np.zeros(length - len(values), values.dtype)], dtype=values.dtype)
    )


def edge_matrix(tail: np.ndarray, head: np.ndarray, nodes: int) -> sparse.csr_array:
    """[nodes, nodes]: how many of these edges lead from each node to each other."""
    return sparse.csr_array((np.ones(len(tail)), (tail, head)), shape=(nodes, nodes))
