"""The linear system (I − P)x = b of a Markov chain that ends, where P holds the chances of going on.

Where a skill must advance against a current, it can take 10¹⁰⁰ steps to end, and the system is singular to
rounding. The skill is then taken to give up, with a tiny chance at each choice.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, SuperLU, bicgstab, spilu, splu

from skillexp.blas import one_blas_thread
from skillexp.memory_limit import most_items
from skillexp.skills.model import BYTES_TO_SOLVE

GIVING_UP = 1e-12
TOLERANCE = 1e-3  # the share of the starts that may be unaccounted for
ITERATIONS_ALONE, ITERATIONS = 80, 300
DROPPED = (1e-2, 0.0)  # how small an entry the factors leave out, in one attempt after another
MOST_FILL = 30  # entries of the factors for each link, which is what `BYTES_TO_SOLVE` can hold


def factorised(onward: sparse.csr_array) -> SuperLU:
    """The LU factors of I − `onward`. Skills give up only if one would take over 1 / `GIVING_UP` choices."""
    with suppress(RuntimeError):  # It is singular.
        factors = _factors(_system(onward))
        if np.abs(factors.solve(np.ones(onward.shape[0]))).max() < 1 / GIVING_UP:
            return factors
    return _factors(_system(onward * (1 - GIVING_UP)))


def _system(onward: sparse.csr_array) -> sparse.csr_array:
    return sparse.eye_array(onward.shape[0], format="csr") - onward


def _factors(system: sparse.csr_array) -> SuperLU:
    """They are too sparse to gain from SuperLU's dense blocks."""
    return splu(system.tocsc(), relax=1, panel_size=1)


def expected_visits(onward: sparse.csr_array, starts: np.ndarray) -> np.ndarray:
    """Each pair's visits, by one run from each pair marked in `starts`. NaN if no attempt converges.

    This suits a chain whose whole factors may not fit. The result is exact for starts that differ from these
    by the residual, so a mean over them is off by at most `TOLERANCE` times the largest pair's figure.
    """
    system, runs = _system(onward * (1 - GIVING_UP)).T, starts.astype(np.float64)
    # From 0, BiCGSTAB breaks down if the starts are few and are never come back to.
    guess = runs.mean() * np.random.default_rng(0).random(len(runs))
    # The solver bounds the residual's length. This one keeps its sum within half of the tolerance.
    length = TOLERANCE / 2 * runs.sum() / np.sqrt(len(runs))
    for preconditioner, iterations in _attempts(system):
        with one_blas_thread(), np.errstate(all="ignore"):  # An attempt may diverge.
            visits, _ = bicgstab(
                system, runs, guess, rtol=0, atol=length, maxiter=iterations, M=preconditioner
            )
            if np.abs(system @ visits - runs).sum() <= TOLERANCE * runs.sum():
                return visits
    return np.full(len(starts), np.nan)


def _attempts(system: sparse.csc_array) -> Iterator[tuple[LinearOperator | None, int]]:
    """Each one's preconditioner, and its most iterations.

    BiCGSTAB alone soon converges where all pairs are near one another, as in a random table. In a corridor
    or a room it needs incomplete factors, which are sparse just there.
    """
    yield None, ITERATIONS_ALONE
    if system.nnz <= most_items(BYTES_TO_SOLVE):
        for dropped in DROPPED:
            factors = spilu(system, dropped, MOST_FILL, diag_pivot_thresh=0, relax=1, panel_size=1)
            yield LinearOperator(system.shape, factors.solve, dtype=system.dtype), ITERATIONS
