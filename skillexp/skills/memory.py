"""Estimating a skill table's size before it is built."""

import os

import numpy as np

from skillexp.errors import InputError

# The most that one entry takes, in planning or with the agent's Q-value beside it.
BYTES_PER_ENTRY = 32


def copies_that_fit(items: float, bytes_each: int, cause: str) -> int:
    """How many times these items fit in three quarters of the machine's memory.

    If they do not fit even once, it raises an error that ends with `cause`.
    """
    room = 0.75 * os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    most = min(room / bytes_each, np.iinfo(np.int32).max)
    if items > most:
        raise InputError(
            f"The skills would need about {items * bytes_each / 1e9:,.0f} GB, and at most "
            f"{most * bytes_each / 1e9:,.0f} GB can be used here. {cause}"
        )
    return int(room / bytes_each / max(items, 1))
