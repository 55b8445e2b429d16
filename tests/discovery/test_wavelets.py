import tracemalloc

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import expm_multiply

from skillexp import domains
from skillexp.discovery.graphwave.wavelets import graphwave_embedding
from skillexp.errors import InputError
from tests.discovery.helpers import dense_embedding, random_graph

NETWORKS = {
    "grid": nx.grid_2d_graph(6, 45),
    "hubs": nx.barabasi_albert_graph(150, 2, seed=1),
    "star": nx.star_graph(120),
    "hub far from most nodes": nx.compose(nx.path_graph(200), nx.star_graph([0, *range(200, 260)])),
    "disconnected": nx.disjoint_union_all([nx.path_graph(5), nx.empty_graph(2), nx.complete_graph(4)]),
    "one node": nx.empty_graph(1),
}


def assert_close(found, expected, tolerance=1e-11):
    assert found.shape == expected.shape
    assert len(found) * np.abs(found - expected).max() < tolerance


@pytest.mark.parametrize(
    ("domain", "value"),
    [(domains.two_rooms, [0.990525, 0.01556137]), (domains.hanoi, [0.97413381, 0.03643278])],
)
def test_check_values(domain, value):
    np.testing.assert_allclose(graphwave_embedding(domain().graph)[0, 2:4], value, atol=1e-8)


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
@pytest.mark.parametrize("name", NETWORKS)
def test_matches_expm(name, laplacian):
    found = graphwave_embedding(NETWORKS[name], laplacian=laplacian)
    assert_close(found, dense_embedding(NETWORKS[name], laplacian=laplacian))


@pytest.mark.parametrize("name", ["grid", "hubs", "disconnected"])
@pytest.mark.parametrize("scale", [1e-20, 1e-3, 7, 300])
def test_matches_expm_at_any_scale(name, scale):
    assert_close(graphwave_embedding(NETWORKS[name], scale), dense_embedding(NETWORKS[name], [scale]), 1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_matches_expm_with_random_settings(seed):
    draw, network = np.random.default_rng(seed), random_graph(seed).to_networkx()
    scales, samples, t_max = draw.uniform(0.1, 3, 2), int(draw.integers(2, 40)), draw.uniform(0.1, 500)
    found = graphwave_embedding(network, scales, samples=samples, t_max=t_max)
    assert_close(found, dense_embedding(network, scales, samples=samples, t_max=t_max), 1e-10)


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
@pytest.mark.parametrize("network", [NETWORKS["grid"], NETWORKS["disconnected"], nx.path_graph(2)])
def test_auto_scales(network, laplacian):
    spectrum = nx.normalized_laplacian_spectrum if laplacian == "normalized" else nx.laplacian_spectrum
    values = spectrum(network)
    scales = -np.log([0.95, 0.85]) / np.sqrt(values[values > 1e-9].min() * values.max())
    found = graphwave_embedding(network, "auto", laplacian)
    assert_close(found, dense_embedding(network, scales, laplacian), 1e-8)


def test_auto_scales_without_edges():
    assert graphwave_embedding(nx.empty_graph(3), "auto").shape == (3, 100)


def test_structurally_equivalent_nodes_get_equal_embeddings():
    room = graphwave_embedding(nx.grid_2d_graph(9, 9)).reshape(9, 9, -1)
    for mirrored in (room[::-1], room[:, ::-1], room.transpose(1, 0, 2)):
        np.testing.assert_allclose(room, mirrored, rtol=0, atol=1e-14)
    assert np.abs(room[0, 0] - room[0, 1]).max() > 1e-3


def test_a_large_graph_is_right_without_a_dense_matrix():
    adjacency = domains.office(floors=7).graph.adjacency
    nodes = adjacency.shape[0]
    graphwave_embedding(nx.path_graph(3))
    tracemalloc.start()
    found = graphwave_embedding(adjacency)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < nodes**2 * 8 / 20

    some = np.arange(0, nodes, 500)
    laplacian = sparse.diags_array(adjacency.sum(axis=1)) - adjacency
    wavelets = expm_multiply(-0.5 * laplacian, sparse.eye_array(nodes, format="csc")[:, some].toarray())
    expected = np.exp(1j * wavelets.T[:, :, None] * [100 / 24, 100]).mean(axis=1)
    assert nodes * np.abs(found.view(complex)[some][:, [1, -1]] - expected).max() < 1e-8


def test_rows_follow_the_graph_and_the_graph_is_unchanged():
    network = nx.Graph([("z", "y"), ("z", "a"), ("z", "b"), ("b", "c")])
    before = nx.to_dict_of_dicts(network.copy())
    assert_close(graphwave_embedding(network), dense_embedding(network))
    assert nx.to_dict_of_dicts(network) == before


def weighted(name, low, high):
    network, draw = NETWORKS[name].copy(), np.random.default_rng(0)
    nx.set_edge_attributes(network, {edge: 10 ** draw.uniform(low, high) for edge in network.edges}, "weight")
    return network


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
@pytest.mark.parametrize("powers", [(-9, -7), (-1, 0), (-3, 3), (3, 4)])
@pytest.mark.parametrize("name", ["hubs", "disconnected"])
def test_weights_count(name, powers, laplacian):
    network = weighted(name, *powers)
    expected = dense_embedding(network, laplacian=laplacian)
    for graph in (network, nx.to_scipy_sparse_array(network)):
        assert_close(graphwave_embedding(graph, laplacian=laplacian), expected, 1e-7)


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
@pytest.mark.parametrize("powers", [(-13, -12), (-1, 1), (9, 10)])
def test_auto_scales_follow_the_weights(powers, laplacian):
    network = weighted("grid", *powers)
    values = (nx.normalized_laplacian_spectrum if laplacian == "normalized" else nx.laplacian_spectrum)(
        network
    )
    scales = -np.log([0.95, 0.85]) / np.sqrt(values[1] * values[-1])
    assert_close(
        graphwave_embedding(network, "auto", laplacian), dense_embedding(network, scales, laplacian), 1e-7
    )


def test_parallel_edges_add_up_and_the_heavier_direction_counts():
    network = nx.MultiDiGraph([(0, 1, {"w": 2}), (0, 1), (1, 0, {"w": 2.5}), (2, 1), (2, 2, {"w": 9})])
    assert_close(
        graphwave_embedding(network, weight="w"), dense_embedding(nx.Graph([(0, 1, {"weight": 3}), (1, 2)]))
    )


def test_without_weights_only_adjacency_counts():
    expected = graphwave_embedding(nx.path_graph(4))
    network = nx.MultiDiGraph([(0, 1, {"weight": 5}), (0, 1), (2, 1), (2, 3), (3, 2), (3, 3)])
    matrix = sparse.csr_matrix(([3, 0, 2, 1, 1], [1, 3, 2, 3, 2], [0, 2, 3, 5, 5]), shape=(4, 4))
    before = [array.copy() for array in (matrix.data, matrix.indices)]
    for graph in (network, matrix):
        np.testing.assert_array_equal(graphwave_embedding(graph, weight=None), expected)
    np.testing.assert_array_equal(before, [matrix.data, matrix.indices])


@pytest.mark.parametrize(
    ("graph", "settings", "message"),
    [
        (nx.path_graph(3), {"scale": -1}, "wavelet.scale must be"),
        (nx.path_graph(3), {"scale": 1e300}, "wavelet.scale is too large"),
        (nx.path_graph(3), {"laplacian": "x"}, "wavelet.laplacian"),
        (sparse.eye_array(300_000), {"samples": 1000}, "Lower wavelet.samples"),
        (nx.path_graph(3), {"weight": "km"}, "No edge has the attribute 'km'"),
        *((nx.Graph([(0, 1, {"weight": bad})]), {}, "weight=None") for bad in (-1, np.nan, "heavy")),
        (nx.Graph(), {}, "not empty"),
        (sparse.csr_array((2, 3)), {}, "square"),
        ([[0, 1], [1, 0]], {}, "NetworkX graph or a SciPy sparse matrix"),
    ],
)
def test_bad_input(graph, settings, message):
    with pytest.raises(InputError, match=message):
        graphwave_embedding(graph, **settings)
