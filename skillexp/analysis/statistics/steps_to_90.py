"""When each trial's policy became good, judged from evaluations that may be noisy."""

import numpy as np
from scipy.ndimage import minimum_filter1d

from skillexp.analysis.runs.configurations import Configuration

GOOD = 0.9
AT_THE_END = 5  # evaluations that must bear a policy out, where the trial ends before a whole window


def steps_to_90(configuration: Configuration) -> np.ndarray | None:
    """Each trial's training steps before its policy became good, or infinity.

    None where there is neither an optimum nor success to say what is good.
    """
    if (progress := _progress(configuration)) is None:
        return None
    good = stays_good(progress, window_for(progress))
    return np.where(good.any(axis=1), configuration.arrays["steps"][good.argmax(axis=1)], np.inf)


def _progress(configuration: Configuration) -> np.ndarray | None:
    """[trials, evaluations]: 1 − regret, or the share of successes where no optimum is known."""
    arrays = configuration.arrays
    if configuration.format > 1:
        return 1 - arrays["eval_regret"] if "eval_regret" in arrays else arrays.get("eval_success")
    # Format 1's regret is against the worst policy, which may be so bad that every other looks good.
    optimal, span = arrays["eval_optimal"], (arrays["optimal_return"] - arrays["worst_return"])[:, None]
    return 1 - (optimal - arrays["eval_return"]) / np.clip(np.abs(optimal), 1e-8 * span, span)


def window_for(progress: np.ndarray) -> int:
    """How many evaluations must be averaged for two standard errors to span the gap from good to optimal.

    Noise makes a curve jump and come straight back, and learning does not. So its variance is minus the
    mean product of successive changes, which is 0 for a curve that only rises. It is measured where the
    policy is at least half good. The window is at most half of a trial.
    """
    changes = np.diff(progress, axis=1)
    relevant = np.maximum(np.maximum(progress[:, :-2], progress[:, 2:]), progress[:, 1:-1]) > 0.5
    products = (changes[:, :-1] * changes[:, 1:])[relevant]
    variance = max(0, -products.mean()) if len(products) else 0
    return int(min(1 + np.ceil(round(4 * variance / (1 - GOOD) ** 2, 6)), (progress.shape[1] + 1) // 2))


def stays_good(progress: np.ndarray, window: int) -> np.ndarray:
    """Whether the running mean that starts at each evaluation stays at 90% for `window` evaluations."""
    surplus = progress - GOOD + 1e-9
    total = surplus.cumsum(axis=1)
    lowest_ahead = minimum_filter1d(total, window, axis=1, mode="nearest", origin=-(window // 2))
    left = np.arange(progress.shape[1], 0, -1)
    return (lowest_ahead >= total - surplus) & (surplus >= 0) & (left >= min(window, AT_THE_END))
