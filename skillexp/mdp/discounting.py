"""Discounting an action that lasts several steps."""

from typing import Any

from skillexp.compiled import portable


@portable
def discounted(reward: Any, steps: Any, gamma: float) -> tuple[Any, Any]:
    """R and γᵏ of an action that was held for k steps, as if its reward were spread evenly over them."""
    discount = gamma**steps
    return reward * (1.0 if gamma == 1 else (1 - discount) / (1 - gamma) / steps), discount
