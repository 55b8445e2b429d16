"""Chebyshev polynomials that stand for the heat kernel exp(−scale·L)."""

import numpy as np
from scipy import sparse
from scipy.special import ive

from skillexp.discovery.graphwave.heat import HeatFilter
from skillexp.errors import InputError
from skillexp.mdp.dynamics import offsets, owners

# The coefficients that are left out add up to less than this, which bounds a wavelet's error.
TOLERANCE = 2e-15
MAX_ORDER = 100_000


def heat_filter(laplacian: sparse.csr_array, kind: str, scale: float) -> HeatFilter:
    """The Laplacian with polynomials for exp(−scale·λ), each exact up to some bound on the eigenvalues λ.

    In a part of the graph they are at most 2 when normalised. Otherwise they are at most the highest sum
    there of a node's degree and its neighbours' weighted mean degree (Merris 1998). A higher bound needs a
    higher order, so a hub or a heavy edge makes only the nodes near it costly.
    """
    diagonal = laplacian.diagonal()
    bound = np.ones(len(diagonal))
    if kind == "combinatorial" and (linked := diagonal > 0).any():
        relative = diagonal / diagonal.max()  # The product of two tiny degrees would round to 0.
        bound[linked] = (abs(laplacian) @ relative)[linked] / relative[linked] / 2
        bound[~linked] = bound[linked].min()
    step = 2 ** (np.ceil(np.log2(bound)) - 4)  # Rounding up to four bits leaves few series.
    radius, series = np.unique(np.ceil(bound / step) * step, return_inverse=True)
    coefficient, order = _chebyshev_series(scale * radius)
    row = owners(laplacian.indptr)
    off = row != laplacian.indices
    first = offsets(np.bincount(row[off], minlength=len(diagonal)))
    entries = first, laplacian.indices[off].astype(np.int32), laplacian.data[off], diagonal
    return HeatFilter(*entries, series.astype(np.int32), radius, order, coefficient, len(diagonal), False)


def _chebyshev_series(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and orders of exp(−z·(x + 1)) = e⁻ᶻ·(I₀(z) + 2·Σₖ (−1)ᵏ·Iₖ(z)·Tₖ(x)), for each z."""
    enough = 30 + 10 * np.sqrt(z.max())
    if enough > MAX_ORDER:
        raise InputError(
            f"wavelet.scale is too large for this graph: it needs a polynomial of order above {MAX_ORDER:,}. "
            "Lower it, or scale the edges' weights down."
        )
    k = np.arange(int(enough))
    size = np.where(k > 0, 2, 1) * ive(k, z[:, None])
    return size * (-1.0) ** k, series_orders(size, TOLERANCE)


def series_orders(size: np.ndarray, tolerance: float) -> np.ndarray:
    """Each series' lowest order at which the sizes of the coefficients left out add up to the tolerance."""
    order = np.count_nonzero(np.cumsum(size[:, ::-1], axis=1) > tolerance, axis=1) - 1
    return np.maximum.accumulate(order.clip(0)).astype(np.int32)
