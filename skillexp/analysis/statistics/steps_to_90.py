"""When each trial's policy became good: at first, and again after each change of the world."""

import numpy as np

from skillexp.analysis.runs.configurations import Configuration
from skillexp.scores import recovery_steps, steps_to_good


def steps_to_90(configuration: Configuration) -> np.ndarray | None:
    """Each trial's training steps before its policy became good; infinity if a change or the end came first.

    None where there is neither an optimum nor success to say what is good.
    """
    if (progress := _progress(configuration)) is None:
        return None
    return steps_to_good(configuration.arrays["steps"], progress, configuration.change_steps)[:, 0]


def steps_to_recover(configuration: Configuration) -> np.ndarray | None:
    """[trials, changes], as from `recovery_steps`. None without a change, or a way to say what is good."""
    if len(configuration.change_steps) == 0 or (progress := _progress(configuration)) is None:
        return None
    return recovery_steps(configuration.arrays["steps"], progress, configuration.change_steps)


def _progress(configuration: Configuration) -> np.ndarray | None:
    """[trials, evaluations]: 1 − regret, or the share of successes where no optimum is known."""
    arrays = configuration.arrays
    if configuration.format > 1:
        return 1 - arrays["eval_regret"] if "eval_regret" in arrays else arrays.get("eval_success")
    # Format 1's regret is against the worst policy, which may be so bad that every other looks good.
    optimal, span = arrays["eval_optimal"], (arrays["optimal_return"] - arrays["worst_return"])[:, None]
    return 1 - (optimal - arrays["eval_return"]) / np.clip(np.abs(optimal), 1e-8 * span, span)
