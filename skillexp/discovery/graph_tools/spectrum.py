"""Laplacians and their eigenspaces, the same on every run. Edges may have positive weights.

A solver's signs, and its basis for a repeated eigenvalue, are accidents of rounding. So this module gives
whole eigenspaces, and `draw_vectors` picks vectors from them in a way that no choice of basis can change.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from skillexp.blas import one_blas_thread
from skillexp.discovery.graph_tools.lanczos import Operator, highest_eigenpairs
from skillexp.discovery.graph_tools.reversal import reversed_operator

DENSE_NODES = 250
# Eigenvalues this close, relative to their size, are one repeated eigenvalue.
REPEATED = 1e-8
# An eigenspace with this many more dimensions than were asked for is given no basis: a star's is vast.
MOST_SPARE = 8


class Eigenspace(NamedTuple):
    """All eigenvectors of one eigenvalue: as a basis or, if there are too many, as a way to project."""

    value: float
    basis: Any  # [nodes, dimension] with orthonormal columns; sparse for the eigenvalue 0
    # If set, `basis` spans only a part. This turns vectors [nodes, k] into their projections' directions.
    project: Operator | None = None


def laplacian_of(adjacency: sparse.csr_array, kind: str) -> sparse.csr_array:
    """D − A, or I − D^(−1/2)·A·D^(−1/2) if `kind` is "normalized"."""
    return sparse.csr_array(csgraph.laplacian(adjacency, normed=kind == "normalized"))


def null_space(adjacency: sparse.csr_array, kind: str) -> Eigenspace:
    """The eigenspace of the eigenvalue 0, which has one vector for each component."""
    component = csgraph.connected_components(adjacency, directed=False)[1]
    degree = adjacency.sum(axis=1)
    weight = np.where(degree > 0, degree, 1) if kind == "normalized" else np.ones(len(component))
    entries = np.sqrt(weight / np.bincount(component, weight)[component])
    return Eigenspace(0.0, sparse.csr_array((entries, component, np.arange(len(component) + 1))))


def lowest_eigenspaces(adjacency: sparse.csr_array, kind: str, vectors: int) -> list[Eigenspace]:
    """The eigenspaces of the lowest non-zero eigenvalues: enough to hold `vectors` vectors, or all."""
    if vectors < 1 or adjacency.nnz == 0:
        return []
    with one_blas_thread():
        if adjacency.shape[0] > DENSE_NODES:
            return _sparse_eigenspaces(adjacency, kind, vectors)
        values, basis = np.linalg.eigh(laplacian_of(adjacency, kind).toarray())
        zeros = null_space(adjacency, kind).basis.shape[1]
        return _grouped(values[zeros:], basis[:, zeros:], vectors)


def lowest_eigenvalue(adjacency: sparse.csr_array, kind: str) -> float:
    """λ₂, the lowest eigenvalue above 0. The graph must have an edge."""
    with one_blas_thread():
        start, nothing = _random_vector(adjacency, 0), np.empty((adjacency.shape[0], 0))
        return float(_Solver(adjacency, kind).lowest(start, 1, nothing)[0][0])


def highest_eigenvalue(laplacian: sparse.csr_array) -> float:
    """λ_max; past 20,000 nodes only to four digits, since the top of the spectrum is crowded there."""
    tolerance = 1e-10 if laplacian.shape[0] <= 20_000 else 1e-4
    with one_blas_thread():
        return float(
            highest_eigenpairs(laplacian.dot, _random_vector(laplacian, 0), 1, np.copy, tolerance)[0][0]
        )


def draw_vectors(space: Eigenspace, most: int, rng: np.random.Generator) -> np.ndarray:
    """Orthonormal vectors [nodes, at most `most`] of an eigenspace, from projections of random vectors.

    They are rounded to ten decimals, so that symmetric states get equal entries.
    """
    nodes, dimension = space.basis.shape
    drawn = rng.standard_normal((nodes, min(most, dimension)))
    with one_blas_thread():
        turn, triangle = np.linalg.qr(space.project(drawn) if space.project else space.basis.T @ drawn)
        turn *= np.sign(triangle.diagonal())
        return np.round(turn if space.project else space.basis @ turn, 10)


class _Solver:
    """Finds the lowest non-zero eigenvalues of a Laplacian, as the highest of a reversed operator."""

    def __init__(self, adjacency: sparse.csr_array, kind: str) -> None:
        self.laplacian, self.null = laplacian_of(adjacency, kind), null_space(adjacency, kind).basis
        self._apply = reversed_operator(adjacency, self.laplacian, kind == "normalized")

    def lowest(self, start: np.ndarray, wanted: int, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Up to `wanted` eigenvalues and their vectors, apart from the `known` vectors [nodes, k]."""
        across = self.null.T

        def exclude(vector: np.ndarray) -> np.ndarray:
            return vector - self.null @ (across @ vector) - known @ (vector @ known)

        basis = highest_eigenpairs(self._apply, start, wanted, exclude)[1]
        return np.einsum("ij,ij->j", basis, self.laplacian @ basis), basis


def _sparse_eigenspaces(adjacency: sparse.csr_array, kind: str, vectors: int) -> list[Eigenspace]:
    """One search can miss repeats of an eigenvalue, so search beside what is found until none is left."""
    solver = _Solver(adjacency, kind)
    nodes, zeros = solver.null.shape
    values, basis, searches = np.empty(0), np.empty((nodes, 0)), 0
    while len(values) < nodes - zeros:
        wanted = min(vectors, 2 ** (searches - 1)) if searches else vectors
        new_values, new_basis = solver.lowest(_random_vector(adjacency, searches), wanted, basis)
        if len(values) >= vectors and _above(new_values[0], values[-1]):
            break
        if len(values) >= vectors + MOST_SPARE and not _above(values[-1], new_values[0]):
            *lower, last = _grouped(values, basis, vectors)
            known = basis[:, : -last.basis.shape[1]].copy()
            return [*lower, last._replace(project=partial(_projections, adjacency, kind, known))]
        values, basis = np.concatenate([values, new_values]), np.hstack([basis, new_basis])
        order = np.argsort(values, kind="stable")
        order = order[~_above(values[order], values[order[:vectors][-1]])]
        values, basis, searches = values[order], basis[:, order], searches + 1
    return _grouped(values, basis, vectors)


def _projections(adjacency: sparse.csr_array, kind: str, known: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """The direction of each column's projection on the lowest eigenspace beyond the `known` vectors."""
    solver = _Solver(adjacency, kind)  # Its factors are too large to keep with a shared eigenspace.
    return np.hstack([solver.lowest(start, 1, known)[1] for start in drawn.T])


def _above(value: Any, other: Any) -> Any:
    """Whether `value` is a higher eigenvalue than `other`, and not the same one again."""
    return value - other > REPEATED * value


def _grouped(values: np.ndarray, basis: np.ndarray, vectors: int) -> list[Eigenspace]:
    """Rising eigenvalues and their vectors as eigenspaces, up to the one that holds vector `vectors`."""
    starts = np.flatnonzero(np.append(True, _above(values[1:], values[:-1])))
    bounds = zip(starts[starts < vectors], [*starts[1:], len(values)], strict=False)
    return [Eigenspace(float(values[start]), basis[:, start:stop].copy()) for start, stop in bounds]


def _random_vector(matrix: sparse.csr_array, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal(matrix.shape[0])
