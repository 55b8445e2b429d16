"""The highest eigenvalues of a symmetric operator, by Lanczos's method with thick restarts.

SciPy's `eigsh` fails where an eigenvalue repeats many times, as on a complete graph, and mixes random
vectors into its search. This search stays within what its start vector generates. So it ends early on such
graphs, and a lone eigenvector is the start's projection on the highest eigenspace, at length 1.
"""

from collections.abc import Callable

import numpy as np

Operator = Callable[[np.ndarray], np.ndarray]

# A restart keeps this many vectors beyond those wanted, and the search space is twice as large as that.
EXTRA_VECTORS = 15
# A new direction this much shorter than the product that it came from is only rounding.
EXHAUSTED = 1e-13
TIED = 1e-10


def highest_eigenpairs(
    apply: Operator, start: np.ndarray, wanted: int, exclude: Operator, tolerance: float = 1e-14
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `wanted` of the highest eigenvalues, falling, and their eigenvectors [nodes, eigenvalues].

    `apply` multiplies a vector by the operator. `exclude` takes from a vector its parts along the
    eigenvectors that are to be passed over. A repeated eigenvalue may be found fewer times than it occurs.
    """
    keep = wanted + EXTRA_VECTORS
    basis = np.empty((2 * keep, len(start)))
    projected = np.zeros((2 * keep, 2 * keep))  # the operator in that basis, as an upper triangle
    direction, size = exclude(exclude(start)), 0
    while True:
        basis[size] = direction / np.linalg.norm(direction)
        direction = apply(basis[size])
        size += 1
        for _ in range(2):  # One pass leaves rounding errors that would grow.
            direction = exclude(direction)
            overlap = basis[:size] @ direction
            direction -= overlap @ basis[:size]
            projected[:size, size - 1] += overlap
        length, full = np.linalg.norm(direction), size == len(basis)
        exhausted = length <= EXHAUSTED * np.linalg.norm(projected[:size, size - 1])
        if not (exhausted or full or (size >= wanted and size % (2 + wanted // 4) == 0)):
            continue
        values, weights = (np.flip(part, -1) for part in np.linalg.eigh(projected[:size, :size], UPLO="U"))
        if exhausted or (length * np.abs(weights[-1]) <= tolerance * values)[:wanted].all():
            if wanted == 1:
                # Rounding can bring in a second vector of the same eigenvalue, mixed with the first.
                tied = weights[:, values >= (1 - TIED) * values[0]]
                weights = tied @ (tied.T @ (basis[:size] @ start))[:, None]
                weights /= np.linalg.norm(weights)
            return values[:wanted], basis[:size].T @ weights[:, :wanted]
        if full:
            basis[:keep], size = weights[:, :keep].T @ basis, keep
            projected = np.diag(np.pad(values[:keep], (0, keep)))
