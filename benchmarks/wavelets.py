"""GraphWave at 10,000 states, beside dense eigenvectors and beside Chebyshev filtering in PyGSP."""

from collections.abc import Callable, Iterator
from time import perf_counter

import networkx as nx
import numpy as np
import pygsp
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from threadpoolctl import threadpool_info

from skillexp.discovery.graphwave.wavelets import graphwave_embedding
from skillexp.settings import Wavelet

SIDE = 100
ERROR = 1e-6
# Both baselines are quickest on a few columns at a time, which stay in the processor's cache.
COLUMNS = 32


def measure() -> Iterator[tuple[str, str, str]]:
    nodes = SIDE**2
    networks = {
        "a grid": nx.grid_2d_graph(SIDE, SIDE),
        "a random geometric graph": nx.random_geometric_graph(nodes, np.sqrt(8 / (np.pi * nodes)), seed=0),
        "a scale-free graph": nx.barabasi_albert_graph(nodes, 2, seed=0),
    }
    graphs = {name: nx.to_scipy_sparse_array(network, dtype=float) for name, network in networks.items()}
    graphwave_embedding(nx.path_graph(3))  # Compile first.
    ours = {name: _timed(graphwave_embedding, adjacency) for name, adjacency in graphs.items()}
    for name, adjacency in graphs.items():
        yield (
            f"GraphWave on {name} of {nodes:,} states, beside PyGSP's filtering alone",
            _ratio(_timed(_pygsp_filtering, adjacency)[0], ours[name][0]),
            "10×" if name == "a grid" else "2×",
        )
    (seconds, embedding), (dense_seconds, dense) = ours["a grid"], _timed(_dense_embedding, graphs["a grid"])
    kernels = ", ".join(
        sorted({pool["architecture"] for pool in threadpool_info() if "architecture" in pool})
    )
    yield (
        f"GraphWave on the grid, beside dense eigh (BLAS: {kernels})",
        _ratio(dense_seconds, seconds),
        "100×",
    )
    yield "  N × largest error", f"{nodes * np.abs(embedding - dense).max():.1e}", f"under {ERROR:.0e}"


def _timed(function: Callable, adjacency: sparse.csr_array) -> tuple[float, np.ndarray]:
    start = perf_counter()
    result = function(adjacency)
    return perf_counter() - start, result


def _ratio(theirs: float, ours: float) -> str:
    return f"{theirs / ours:,.1f}× ({ours:.3g} s beside {theirs:.3g} s)"


def _dense_embedding(adjacency: sparse.csr_array) -> np.ndarray:
    """The paper's equations 1 to 4."""
    values, vectors = np.linalg.eigh(laplacian(adjacency).toarray())
    wavelets = (vectors * np.exp(-Wavelet.scale * values)) @ vectors.T
    times = np.linspace(0, Wavelet.t_max, Wavelet.samples)
    blocks = np.array_split(wavelets, len(wavelets) // COLUMNS)
    return np.hstack(
        [[f(t * rows).mean(axis=1) for t in times for f in (np.cos, np.sin)] for rows in blocks]
    ).T


def _pygsp_filtering(adjacency: sparse.csr_array) -> None:
    """Only the wavelets, and only to the order that the target for the error needs."""
    graph = pygsp.graphs.Graph(sparse.csr_matrix(adjacency))
    with np.errstate(invalid="ignore"):  # It divides by the degrees of isolated nodes.
        graph.estimate_lmax()
    heat = pygsp.filters.Heat(graph, scale=Wavelet.scale * graph.lmax)
    coefficients = pygsp.filters.compute_cheby_coeff(heat, 200)
    coefficients = coefficients[Wavelet.t_max * np.abs(coefficients) > ERROR]
    for start in range(0, graph.N, COLUMNS):
        pygsp.filters.cheby_op(graph, coefficients, np.eye(graph.N, COLUMNS, -start))
