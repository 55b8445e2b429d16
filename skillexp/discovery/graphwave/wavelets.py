"""GraphWave's structural embedding (Donnat et al. 2018), without any array of size nodes × nodes."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from skillexp.discovery.graph_tools.spectrum import highest_eigenvalue, laplacian_of, lowest_eigenspaces
from skillexp.errors import InputError
from skillexp.mdp.dynamics import offsets, owners
from skillexp.mdp.graph import StateGraph
from skillexp.progress import progress_bar
from skillexp.settings import Wavelet

if TYPE_CHECKING:
    from skillexp.discovery.graphwave.heat import Filter

# The Chebyshev coefficients that are left out add up to less than this, which bounds a wavelet's error.
TOLERANCE = 2e-15
MAX_ORDER = 100_000
MAX_NUMBERS = 500_000_000


def graphwave_embedding(
    graph: Any,
    scale: Any = Wavelet.scale,
    laplacian: str = Wavelet.laplacian,
    samples: int = Wavelet.samples,
    t_max: float = Wavelet.t_max,
) -> np.ndarray:
    """φₐ(t) = (1/N)·Σₘ exp(i·t·Ψₘₐ) with Ψ = exp(−scale·L), as an array [nodes, 2 · samples · scales].

    `graph` is a NetworkX graph, a SciPy sparse adjacency matrix or a StateGraph, and is left unchanged.
    As in a state graph, directions, weights and self-loops are ignored. Rows are in the graph's order.
    Columns run Re, Im for each of `samples` evenly spaced t from 0 to `t_max`, scale after scale.
    """
    scale = scale.tolist() if isinstance(scale, np.ndarray) else scale
    embedding = wavelet_sums(_adjacency(graph), Wavelet(scale, laplacian, samples, t_max))
    embedding /= len(embedding)
    embedding[:, ::2] += 1
    return embedding


def wavelet_sums(adjacency: sparse.csr_array, wavelet: Wavelet) -> np.ndarray:
    """N·(φ − 1), which clusters as φ does. At a million nodes φ itself has lost six digits to the 1."""
    from skillexp.discovery.graphwave.heat import add_wavelets, new_buffers

    nodes = adjacency.shape[0]
    laplacian = laplacian_of(adjacency, wavelet.laplacian)
    scales = (
        _auto_scales(adjacency, wavelet.laplacian)
        if wavelet.scale == "auto"
        else np.atleast_1d(wavelet.scale)
    )
    if (numbers := 2 * nodes * wavelet.samples * len(scales)) > MAX_NUMBERS:
        raise InputError(
            f"The embedding would hold {numbers:,} numbers, and the limit is {MAX_NUMBERS:,}. "
            "Lower wavelet.samples, or give fewer scales."
        )
    filters = [_heat_filter(laplacian, wavelet.laplacian, float(scale)) for scale in scales]
    sums = np.zeros((len(scales), nodes, wavelet.samples), complex)
    with progress_bar("wavelets", len(scales) * nodes, "states") as bar:
        for index, heat in enumerate(filters):
            (ball, lanes), start = new_buffers(heat), 0
            while start < nodes:
                start = add_wavelets(heat, ball, lanes, start, float(wavelet.t_max), sums[index])
                bar.update(index * nodes + np.count_nonzero(lanes.done) - bar.n)
    return np.ascontiguousarray(sums.view(float).transpose(1, 0, 2)).reshape(nodes, -1)


def _adjacency(graph: Any) -> sparse.csr_array:
    if isinstance(graph, StateGraph):
        return graph.adjacency
    if not sparse.issparse(graph):
        import networkx as nx

        if not isinstance(graph, nx.Graph):
            raise InputError(f"Give a NetworkX graph or a SciPy sparse matrix, not a {type(graph).__name__}.")
        graph = nx.to_scipy_sparse_array(graph, weight=None) if len(graph) else sparse.csr_array((0, 0))
    if graph.ndim != 2 or not 0 < graph.shape[0] == graph.shape[1]:
        raise InputError(
            f"The adjacency matrix must be square and not empty, but its shape is {graph.shape}."
        )
    joined = sparse.csr_array(graph, copy=True) != 0
    upper = sparse.triu(joined + joined.T, k=1)
    return sparse.csr_array(upper + upper.T, dtype=float)


def _auto_scales(adjacency: sparse.csr_array, kind: str) -> np.ndarray:
    rate = 1.0  # Without edges, any scale will do.
    for lowest in lowest_eigenspaces(adjacency, kind, 1):
        rate = np.sqrt(lowest.value * highest_eigenvalue(laplacian_of(adjacency, kind)))
    return -np.log([0.95, 0.85]) / rate


def _heat_filter(laplacian: sparse.csr_array, kind: str, scale: float) -> "Filter":
    """A ball's eigenvalues are at most 2 when normalised, and otherwise the highest sum, in the ball, of a
    node's degree and its neighbours' mean degree (Merris 1998). So a hub raises the order only near it.
    """
    from skillexp.discovery.graphwave.heat import Filter

    diagonal = laplacian.diagonal()
    bound = np.ones(len(diagonal))
    if kind == "combinatorial":
        bound = np.maximum(abs(laplacian) @ diagonal / np.maximum(diagonal, 1) / 2, 1)
    step = 2 ** (np.ceil(np.log2(bound)) - 4)  # Rounding up to four bits leaves few series.
    radius, series = np.unique(np.ceil(bound / step) * step, return_inverse=True)
    coefficient, order = _chebyshev_series(scale * radius)
    row = owners(laplacian.indptr)
    off = row != laplacian.indices
    first = offsets(np.bincount(row[off], minlength=len(diagonal)))
    entries = first, laplacian.indices[off].astype(np.int32), laplacian.data[off], diagonal
    return Filter(*entries, series.astype(np.int32), radius, order, coefficient)


def _chebyshev_series(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and orders of exp(−z·(x + 1)) = e⁻ᶻ·(I₀(z) + 2·Σₖ (−1)ᵏ·Iₖ(z)·Tₖ(x)), for each z."""
    from scipy.special import ive

    enough = 30 + 10 * np.sqrt(z.max())
    if enough > MAX_ORDER:
        raise InputError(
            f"wavelet.scale is too large for this graph: it needs a polynomial of order above {MAX_ORDER:,}. "
            "Lower it."
        )
    k = np.arange(int(enough))
    size = np.where(k > 0, 2, 1) * ive(k, z[:, None])
    order = np.count_nonzero(np.cumsum(size[:, ::-1], axis=1) > TOLERANCE, axis=1) - 1
    return size * (-1.0) ** k, np.maximum.accumulate(order).astype(np.int32)
