"""Estimating a skill table's size before it is built."""

import numpy as np

from skillexp.errors import InputError
from skillexp.memory_limit import usable_bytes

# The most that one entry takes, in planning or with the agent's Q-value beside it.
BYTES_PER_ENTRY = 32


def copies_that_fit(items: float, bytes_each: int, cause: str) -> int:
    """How many times these items fit in three quarters of the memory that the process may use.

    If they do not fit even once, it raises an error that ends with `cause`.
    """
    room = 0.75 * usable_bytes()
    most = min(room / bytes_each, np.iinfo(np.int32).max)
    if items > most:
        raise InputError(
            f"The skills would need about {items * bytes_each / 1e9:,.1f} GB, and at most "
            f"{most * bytes_each / 1e9:,.1f} GB can be used here. {cause}"
        )
    return int(room / bytes_each / max(items, 1))
