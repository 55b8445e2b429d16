"""The scores that runs, plots and reports share."""

import numpy as np


def trial_regret(eval_regret: np.ndarray) -> np.ndarray:
    """Each trial's mean regret over its evaluations: 0 is optimal from the start, and 1 never arrives.

    A lucky evaluation can beat the optimum, which is an expectation, so only the mean is held to that range.
    """
    return eval_regret.mean(axis=1).clip(0, 1)


def standard_error(values: np.ndarray) -> np.ndarray:
    """The standard error of the mean over the first axis. One trial has none: NaN, not 0."""
    if len(values) < 2:
        return np.full(values.shape[1:], np.nan)
    return values.std(axis=0, ddof=1) / np.sqrt(len(values))
