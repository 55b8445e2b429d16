"""The scores that runs, plots and reports share."""

import numpy as np
lazy from scipy.ndimage import minimum_filter1d

GOOD = 0.9
AT_THE_END = 5  # evaluations that must bear a policy out, where the phase ends before a whole window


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


def recovery_steps(steps: np.ndarray, progress: np.ndarray, change_steps: np.ndarray) -> np.ndarray:
    """[trials, changes]: the training steps from each change until the policy was good again.

    It is infinite if the next change, or the end of the trial, came first. It is NaN if the trial had not
    been good in any earlier phase, and so had nothing to recover. The arguments are as for `steps_to_good`.
    """
    needed = steps_to_good(steps, progress, change_steps)
    had_learned = np.logical_or.accumulate(np.isfinite(needed), axis=1)
    return np.where(had_learned[:, :-1], needed[:, 1:], np.nan)


def median_steps(needed: np.ndarray) -> float:
    """The median of all that are not NaN. It is infinite if half or more are, and NaN if there are none."""
    counted = needed[~np.isnan(needed)]
    return float(np.median(counted)) if len(counted) else np.nan


def steps_to_good(steps: np.ndarray, progress: np.ndarray, change_steps: np.ndarray) -> np.ndarray:
    """[trials, phases]: the training steps from the start of each phase until the policy became good.

    `progress` [trials, evaluations] is 1 − regret, or the share of successes, after each of `steps`. An
    evaluation at the very step of a change comes before it. Each phase is judged on its own evaluations: the
    result is infinite for a trial that was never good in it, and NaN if there were none.
    """
    phase_of = np.searchsorted(change_steps, steps)
    needed = np.full((len(progress), len(change_steps) + 1), np.nan)
    for phase, start in enumerate([0, *change_steps]):
        if (own := phase_of == phase).any():
            good = stays_good(progress[:, own], window_for(progress[:, own]))
            needed[:, phase] = np.where(good.any(axis=1), steps[own][good.argmax(axis=1)] - start, np.inf)
    return needed


def window_for(progress: np.ndarray) -> int:
    """How many evaluations must be averaged for two standard errors to span the gap from good to optimal.

    Noise makes a curve jump and come straight back, and learning does not. So its variance is minus the
    mean product of successive changes, which is 0 for a curve that only rises. It is measured where the
    policy is at least half good. The window is at most half of the evaluations.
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
