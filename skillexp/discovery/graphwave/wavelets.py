"""GraphWave's structural embedding (Donnat et al. 2018), without any array of size nodes × nodes."""

from typing import Any

import numpy as np
from scipy import sparse
lazy import networkx as nx

from skillexp.discovery.graph_tools.spectrum import highest_eigenvalue, laplacian_of, lowest_eigenvalue
from skillexp.errors import InputError
from skillexp.mdp.graph import StateGraph
from skillexp.progress import progress_bar
from skillexp.settings import Wavelet
lazy from skillexp.discovery.graphwave.diffusion import Diffusion

MAX_NUMBERS = 500_000_000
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
    diffusions = [Diffusion(laplacian, float(scale), wavelet) for scale in scales]
    sums = np.zeros((len(scales), nodes, wavelet.samples), complex)
    with progress_bar("wavelets", len(scales) * nodes, "states") as bar:
        for diffusion, own in zip(diffusions, sums, strict=True):
            diffusion.fill(own, bar.update)
    return np.ascontiguousarray(sums.view(float).transpose(1, 0, 2)).reshape(nodes, -1)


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
