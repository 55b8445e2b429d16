"""Laplacians and their eigenvectors."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph


def laplacian_of(adjacency: sparse.csr_array, kind: str) -> sparse.csr_array:
    return sparse.csr_array(csgraph.laplacian(adjacency, normed=kind == "normalized"))


def extreme_eigenvalues(laplacian: sparse.csr_array) -> tuple[float, float]:
    values = np.linalg.eigvalsh(laplacian.toarray())
    return values[values > 1e-9].min(), values.max()
