"""Drawing starts and outcomes inside kernels. What is certain draws nothing from the stream."""

import numpy as np

from skillexp.compiled import portable, uniform


@portable
def draw(probability: np.ndarray, first: int, stop: int, stream: np.ndarray) -> int:
    """An index from `first` to `stop` − 1, whose probabilities sum to 1."""
    if stop - first > 1:
        left = uniform(stream) - probability[first]
        while left >= 0 and first < stop - 1:
            first += 1
            left -= probability[first]
    return first
