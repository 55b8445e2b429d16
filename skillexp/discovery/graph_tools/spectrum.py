"""Laplacians and their eigenspaces, the same on every run.

A solver's signs, and its basis for a repeated eigenvalue, are accidents of rounding. So it gives whole
eigenspaces, and `draw_vectors` picks vectors from them in a way that no choice of basis can change.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import LinearOperator, eigsh, splu

DENSE_NODES = 250
# Eigenvalues this close, relative to their size, are one repeated eigenvalue.
REPEATED = 1e-8
# Past this many more vectors than were asked for, an eigenspace is left incomplete.
MOST_SPARE = 64

_BLAS_IN_USE = Lock()


class Eigenspace(NamedTuple):
    value: float
    basis: Any  # [nodes, dimension] with orthonormal columns; sparse for the eigenvalue 0


def laplacian_of(adjacency: sparse.csr_array, kind: str) -> sparse.csr_array:
    """D − A, or I − D^(−1/2)·A·D^(−1/2) if `kind` is "normalized"."""
    return sparse.csr_array(csgraph.laplacian(adjacency, normed=kind == "normalized"))


def null_space(adjacency: sparse.csr_array, kind: str) -> Eigenspace:
    """The eigenvalue 0 has a vector for each component."""
    component = csgraph.connected_components(adjacency, directed=False)[1]
    weight = np.maximum(adjacency.sum(axis=1), 1) if kind == "normalized" else np.ones(len(component))
    entries = np.sqrt(weight / np.bincount(component, weight)[component])
    return Eigenspace(0.0, sparse.csr_array((entries, component, np.arange(len(component) + 1))))


def lowest_eigenspaces(adjacency: sparse.csr_array, kind: str, vectors: int) -> list[Eigenspace]:
    """Those of the lowest non-zero eigenvalues, until they hold `vectors` vectors or there are no more."""
    laplacian, null = laplacian_of(adjacency, kind), null_space(adjacency, kind).basis
    nodes, zeros = null.shape
    if vectors < 1 or zeros == nodes:
        return []
    with _one_blas_thread():
        if nodes <= max(DENSE_NODES, zeros + 2 * (vectors + MOST_SPARE)):
            values, basis = np.linalg.eigh(laplacian.toarray())
            return _grouped(values[zeros:], basis[:, zeros:], vectors)
        operator = _reversed_spectrum(laplacian, null, invert=not _wide_and_shallow(adjacency))
        for spare in (4, 16, MOST_SPARE):
            basis = eigsh(operator, vectors + spare, which="LA", rng=0)[1][:, ::-1]
            spaces = _grouped(np.einsum("ij,ij->j", basis, laplacian @ basis), basis, vectors)
            if sum(space.basis.shape[1] for space in spaces) < vectors + spare:
                break
    return spaces


def highest_eigenvalue(laplacian: sparse.csr_array) -> float:
    """To four digits past 20,000 nodes, where the top of the spectrum is crowded. The graph needs an edge."""
    tolerance = 1e-10 if laplacian.shape[0] <= 20_000 else 1e-4
    with _one_blas_thread():
        return float(eigsh(laplacian, 1, which="LA", tol=tolerance, rng=0)[0][0])


def draw_vectors(space: Eigenspace, most: int, rng: np.random.Generator) -> np.ndarray:
    """Orthonormal vectors [nodes, at most `most`] of an eigenspace, from projections of random vectors.

    They are rounded to ten decimals, so that symmetric states get equal entries.
    """
    nodes, dimension = space.basis.shape
    with _one_blas_thread():
        turn, triangle = np.linalg.qr(space.basis.T @ rng.standard_normal((nodes, min(most, dimension))))
        return np.round(space.basis @ (turn * np.sign(triangle.diagonal())), 10)


def _grouped(values: np.ndarray, basis: np.ndarray, vectors: int) -> list[Eigenspace]:
    starts = np.flatnonzero(np.diff(values, prepend=-1) > REPEATED * values + 1e-14)
    bounds = zip(starts[starts < vectors], [*starts[1:], len(values)], strict=False)
    return [Eigenspace(float(values[start]), basis[:, start:stop].copy()) for start, stop in bounds]


def _wide_and_shallow(adjacency: sparse.csr_array) -> bool:
    """Such a graph's LU factors are nearly dense, but Lanczos converges on it without them."""
    busiest = np.argmax(np.diff(adjacency.indptr))
    steps = csgraph.dijkstra(adjacency, indices=busiest, unweighted=True)
    rings = np.bincount(steps[np.isfinite(steps)].astype(int))
    return len(rings) < 100 and rings.max() > 1500


def _reversed_spectrum(laplacian: sparse.csr_array, null: sparse.csr_array, invert: bool) -> LinearOperator:
    """An operator whose highest eigenvalues have the vectors of the Laplacian's lowest non-zero ones."""
    identity = sparse.eye_array(laplacian.shape[0])
    if invert:
        shifted = sparse.csc_array(laplacian + 1e-10 * identity)
        apply = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve
    else:
        apply = (2 * laplacian.diagonal().max() * identity - laplacian).dot
    across = null.T

    def off_null(vector: np.ndarray) -> np.ndarray:
        return vector - null @ (across @ vector)

    return LinearOperator(laplacian.shape, lambda vector: off_null(apply(off_null(vector))), dtype=float)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """BLAS rounds differently with each number of threads, and that number is global."""
    with _BLAS_IN_USE, _thread_pools().limit(limits=1, user_api="blas"):
        yield
