"""The scores that runs, plots and reports share."""

import numpy as np


def trial_regret(eval_return: np.ndarray, optimal: np.ndarray, worst: np.ndarray) -> np.ndarray:
    """Each trial's mean of (optimal − return) / (optimal − worst): 0 is perfect, 1 never learns."""
    return (optimal - eval_return.mean(axis=1)) / (optimal - worst)


def standard_error(values: np.ndarray) -> np.ndarray:
    """The standard error of the mean over the first axis. One trial has none: NaN, not 0."""
    if len(values) < 2:
        return np.full(values.shape[1:], np.nan)
    return values.std(axis=0, ddof=1) / np.sqrt(len(values))
