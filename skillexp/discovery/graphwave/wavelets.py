"""GraphWave's structural embedding (Donnat et al. 2018), without any array of size nodes × nodes."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import expm_multiply
lazy import networkx as nx
lazy from scipy.special import ive

from skillexp.discovery.graph_tools.spectrum import highest_eigenvalue, laplacian_of, lowest_eigenvalue
from skillexp.errors import InputError
from skillexp.mdp.dynamics import offsets, owners
from skillexp.mdp.graph import StateGraph
from skillexp.progress import progress_bar
from skillexp.settings import Wavelet
lazy from skillexp.discovery.graphwave.heat import HeatFilter, add_wavelets, new_buffers

# The Chebyshev coefficients that are left out add up to less than this, which bounds a wavelet's error.
TOLERANCE = 2e-15
MAX_ORDER = 100_000
MAX_NUMBERS = 500_000_000
# A ball that is cut short has at least so many nodes. It saves work if the whole one has SAVING times more.
LEAST_BALL, SAVING, SAMPLED_NODES = 128, 32, 64
CUT_SERIES = 0.01  # The series of such a ball may move a phase by this share of `wavelet.tolerance`.
BAD_WEIGHTS = "Edge weights must be finite numbers of at least 0. Correct them, or pass weight=None."


def graphwave_embedding(
    graph: Any,
    scale: Any = Wavelet.scale,
    laplacian: str = Wavelet.laplacian,
    samples: int = Wavelet.samples,
    t_max: float = Wavelet.t_max,
    *,
    weight: str | None = "weight",
) -> np.ndarray:
    """φₐ(t) = (1/N)·Σₘ exp(i·t·Ψₘₐ) with Ψ = exp(−scale·L), as an array [nodes, 2 · samples · scales].

    `graph` is a NetworkX graph, a SciPy sparse adjacency matrix or a StateGraph, and is left unchanged.
    Rows are in the graph's order. Columns run Re, Im for each of `samples` evenly spaced t from 0 to
    `t_max`, scale after scale.

    An edge weighs what its attribute `weight` says, or 1 without one; a matrix's entries are its weights.
    Parallel edges add up, the heavier of two directions counts, and self-loops are ignored.
    With `weight=None`, all adjacent nodes are joined with weight 1.
    """
    scale = scale.tolist() if isinstance(scale, np.ndarray) else scale
    if scale == "by_score":
        raise InputError("scale=by_score chooses among hierarchies. For an embedding, give a number or auto.")
    embedding = wavelet_sums(
        _adjacency(graph, weight), Wavelet(scale, laplacian, samples, t_max, tolerance=0)
    )
    embedding /= len(embedding)
    embedding[:, ::2] += 1
    return embedding


def wavelet_sums(adjacency: sparse.csr_array, wavelet: Wavelet) -> np.ndarray:
    """The embedding φ, shifted and scaled to N·(φ − 1), which gives the same clusters.

    Each φ is within about 1/N of 1, so at a million nodes φ itself would lose six digits.
    """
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
        for scale, heat, own in zip(scales, filters, sums, strict=True):
            whole_heat = cache(partial(expm_multiply, -scale * laplacian, np.ones(nodes)))
            heat = _cut_short(heat, wavelet, whole_heat)
            _add_wavelets(heat, np.ones(nodes, np.bool_), wavelet, whole_heat, own, bar.update)
    return np.ascontiguousarray(sums.view(float).transpose(1, 0, 2)).reshape(nodes, -1)


def _add_wavelets(
    heat: HeatFilter,
    wanted: np.ndarray,
    wavelet: Wavelet,
    whole_heat: Callable[[], np.ndarray],
    sums: np.ndarray,
    report: Callable[[int], object],
) -> None:
    """Fill the `wanted` rows of `sums`. `whole_heat` gives the sum of each node's exact wavelet."""
    (ball, lanes), start = new_buffers(heat), 0
    lanes.done[:] = ~wanted
    while start < len(wanted):
        before = np.count_nonzero(lanes.done)
        start = add_wavelets(heat, ball, lanes, start, float(wavelet.t_max), sums)
        report(int(np.count_nonzero(lanes.done) - before))
    if len(lanes.kept):  # Heat that left a ball is spread thinly, so exp(i·t·Ψ) − 1 is i·t·Ψ there.
        lost = (whole_heat() - lanes.kept) * wanted
        sums.imag += np.outer(lost, np.linspace(0, wavelet.t_max, wavelet.samples))


def _cut_short(heat: HeatFilter, wavelet: Wavelet, whole_heat: Callable[[], np.ndarray]) -> HeatFilter:
    """The filter with the smallest balls that save work, and keep a sample of nodes within the tolerance.

    An error is the root mean square of how far they move, as a share of the diagonal of their bounding box.
    """
    nodes = len(heat.diagonal)
    if not wavelet.tolerance or nodes < LEAST_BALL * SAVING:
        return heat
    sample, links = np.zeros(nodes, np.bool_), (np.ones(len(heat.entry)), heat.neighbour, heat.first)
    sample[np.linspace(0, nodes - 1, SAMPLED_NODES).astype(int)] = True
    graph = sparse.csr_array(links, shape=(nodes, nodes))
    steps = dijkstra(graph, indices=nodes // 2, unweighted=True, limit=heat.order[0])

    reach = np.isfinite(steps).sum()
    if reach < LEAST_BALL * SAVING:
        return heat

    def embedded(each: HeatFilter) -> np.ndarray:
        sums = np.zeros((nodes, wavelet.samples), complex)
        _add_wavelets(each, sample, wavelet, whole_heat, sums, lambda _: None)
        return sums[sample].view(float)

    exact = embedded(heat)
    order = _orders(np.abs(heat.coefficient), CUT_SERIES * wavelet.tolerance / wavelet.t_max)
    cut = heat._replace(order=order, most_nodes=LEAST_BALL)
    while cut.most_nodes * SAVING <= reach:
        error = np.linalg.norm(embedded(cut) - exact) / np.sqrt(len(exact))
        if error <= wavelet.tolerance * np.linalg.norm(np.ptp(exact, axis=0)):
            return cut
        cut = cut._replace(most_nodes=2 * cut.most_nodes)
    return heat


def _adjacency(graph: Any, weight: str | None) -> sparse.csr_array:
    """Any graph that `graphwave_embedding` takes, as a symmetric matrix of weights without a diagonal."""
    if isinstance(graph, StateGraph):
        return graph.adjacency
    if not sparse.issparse(graph):
        graph = _matrix_of(graph, weight)
    if graph.ndim != 2 or not 0 < graph.shape[0] == graph.shape[1]:
        raise InputError(
            f"The adjacency matrix must be square and not empty, but its shape is {graph.shape}."
        )
    matrix = sparse.csr_array(graph, dtype=float, copy=True)
    if weight is None:
        matrix = (matrix != 0).astype(float)
    if not (np.isfinite(matrix.data) & (matrix.data >= 0)).all():
        raise InputError(BAD_WEIGHTS)
    upper = sparse.triu(matrix.maximum(matrix.T), k=1)
    return sparse.csr_array(upper + upper.T)


def _matrix_of(graph: Any, weight: str | None) -> sparse.csr_array:
    if not isinstance(graph, nx.Graph):
        raise InputError(f"Give a NetworkX graph or a SciPy sparse matrix, not a {type(graph).__name__}.")
    if weight not in (None, "weight") and not nx.get_edge_attributes(graph, weight):
        raise InputError(f"No edge has the attribute {weight!r}. Name another, or pass weight=None.")
    try:
        return (
            nx.to_scipy_sparse_array(graph, weight=weight, dtype=float) if graph else sparse.csr_array((0, 0))
        )
    except TypeError, ValueError:
        raise InputError(BAD_WEIGHTS) from None


def _auto_scales(adjacency: sparse.csr_array, kind: str) -> np.ndarray:
    """The two ends of the range of scales that Donnat et al. recommend."""
    rate = 1.0  # Without edges, any scale will do.
    if adjacency.nnz:
        rate = np.sqrt(lowest_eigenvalue(adjacency, kind) * highest_eigenvalue(laplacian_of(adjacency, kind)))
    return -np.log([0.95, 0.85]) / rate


def _heat_filter(laplacian: sparse.csr_array, kind: str, scale: float) -> HeatFilter:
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
    return HeatFilter(*entries, series.astype(np.int32), radius, order, coefficient, len(diagonal))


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
    return size * (-1.0) ** k, _orders(size, TOLERANCE)


def _orders(size: np.ndarray, tolerance: float) -> np.ndarray:
    """Each series' lowest order at which the sizes of the coefficients left out add up to the tolerance."""
    order = np.count_nonzero(np.cumsum(size[:, ::-1], axis=1) > tolerance, axis=1) - 1
    return np.maximum.accumulate(order.clip(0)).astype(np.int32)
