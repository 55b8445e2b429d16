import networkx as nx
import numpy as np
import pytest
from scipy.stats import ortho_group
from threadpoolctl import threadpool_limits

from skillexp import domains
from skillexp.discovery import covering, eigenoptions
from skillexp.discovery.graph_tools import reversal
from skillexp.discovery.graph_tools.spectrum import (
    Eigenspace,
    draw_vectors,
    laplacian_of,
    lowest_eigenspaces,
    lowest_eigenvalue,
)
from skillexp.errors import InputError
from tests.discovery.helpers import graph_of, rng


@pytest.fixture(autouse=True)
def one_blas_thread():
    """On matrices this small, more threads mostly wait for each other."""
    with threadpool_limits(1):
        yield


GRAPHS = {
    "small": lambda: domains.four_rooms().graph,
    "repeated eigenvalues": lambda: domains.empty_room(20, 20).graph,
    "fractal": lambda: domains.hanoi(6).graph,
    "disconnected": lambda: domains.taxi().graph,
    "star": lambda: graph_of(nx.star_graph(400)),
    "tree": lambda: graph_of(nx.balanced_tree(7, 3)),
    "complete": lambda: graph_of(nx.complete_graph(256)),
    "bipartite": lambda: graph_of(nx.complete_bipartite_graph(200, 200)),
    "cube": lambda: graph_of(nx.hypercube_graph(9)),
    "barbell": lambda: graph_of(nx.barbell_graph(100, 100)),
    "nearly no edges": lambda: graph_of(nx.disjoint_union(nx.empty_graph(300), nx.path_graph(4))),
    "equal components": lambda: graph_of(nx.disjoint_union_all([nx.path_graph(30)] * 12)),
}


def heights(rewards, states):
    """The eigenvector behind each reward function, less its first entry."""
    return np.array([function(np.zeros(states, int), np.arange(states)) for function in rewards.functions])


@pytest.mark.parametrize("kind", ["combinatorial", "normalized"])
@pytest.mark.parametrize("name", GRAPHS)
def test_eigenspaces_match_a_dense_solver(name, kind):
    graph = GRAPHS[name]()
    matrix = nx.normalized_laplacian_matrix if kind == "normalized" else nx.laplacian_matrix
    laplacian = matrix(graph.to_networkx()).toarray()
    expected = np.linalg.eigvalsh(laplacian)
    spaces = lowest_eigenspaces(graph.adjacency, kind, 15)
    values = np.concatenate([[space.value] * space.basis.shape[1] for space in spaces])
    np.testing.assert_allclose(values[:15], expected[expected > 1e-9][:15], rtol=1e-8)
    assert lowest_eigenvalue(graph.adjacency, kind) == pytest.approx(values[0])
    basis = np.hstack([space.basis for space in spaces])
    np.testing.assert_allclose(laplacian @ basis, basis * values, atol=1e-9)
    np.testing.assert_allclose(basis.T @ basis, np.eye(len(values)), atol=1e-9)


@pytest.mark.parametrize("name", GRAPHS)
def test_drawn_vectors_are_projections_on_whole_eigenspaces(name):
    graph = GRAPHS[name]()
    values, vectors = np.linalg.eigh(nx.normalized_laplacian_matrix(graph.to_networkx()).toarray())
    for space in lowest_eigenspaces(graph.adjacency, "normalized", 15):
        whole = Eigenspace(space.value, vectors[:, np.isclose(values, space.value, rtol=1e-8, atol=0)])
        np.testing.assert_allclose(draw_vectors(space, 9, rng()), draw_vectors(whole, 9, rng()), atol=1e-8)


def with_hubs(network, hubs=1, missed=0):
    """Each hub is next to all the network's nodes but the first few."""
    network = nx.convert_node_labels_to_integers(network)
    nodes = len(network)
    network.add_edges_from((nodes + hub, node) for hub in range(hubs) for node in range(missed, nodes))
    return network


WITH_HUBS = {
    "chain": lambda: with_hubs(nx.path_graph(300)),
    "chain with an ending": lambda: with_hubs(nx.path_graph(300), missed=1),
    "room": lambda: with_hubs(nx.grid_2d_graph(17, 17), hubs=2),
    "leaves and pairs": lambda: with_hubs(nx.compose(nx.empty_graph(300), nx.Graph([(1, 2), (3, 4)]))),
    "cliques": lambda: with_hubs(
        nx.disjoint_union_all(map(nx.complete_graph, [*range(1, 20), *range(1, 15)]))
    ),
    "expander": lambda: with_hubs(nx.random_regular_graph(6, 600, seed=0)),
}


@pytest.mark.parametrize("kind", ["combinatorial", "normalized"])
@pytest.mark.parametrize("name", WITH_HUBS)
def test_graphs_with_hubs_match_a_dense_solver(name, kind, monkeypatch):
    monkeypatch.setattr(reversal, "FEW_NODES", 100)
    network = WITH_HUBS[name]()
    matrix = nx.normalized_laplacian_matrix if kind == "normalized" else nx.laplacian_matrix
    values, vectors = np.linalg.eigh(matrix(network).toarray())
    spaces = lowest_eigenspaces(nx.to_scipy_sparse_array(network, dtype=float), kind, 4)
    assert spaces[0].value == pytest.approx(values[1], rel=1e-10)
    for space in spaces:
        whole = Eigenspace(space.value, vectors[:, np.isclose(values, space.value, rtol=1e-8, atol=0)])
        np.testing.assert_allclose(draw_vectors(space, 3, rng()), draw_vectors(whole, 3, rng()), atol=1e-8)


@pytest.mark.parametrize(
    ("network", "factorised"),
    [
        (lambda: nx.full_rary_tree(2, 8000), True),
        (lambda: with_hubs(nx.path_graph(4000)), True),
        (lambda: with_hubs(nx.random_regular_graph(6, 6000, seed=0)), False),
        (lambda: nx.disjoint_union(nx.star_graph(50), nx.random_regular_graph(6, 6000, seed=0)), False),
        (
            lambda: nx.compose(nx.path_graph(range(5999, 6200)), nx.random_regular_graph(6, 6000, seed=0)),
            False,
        ),
    ],
    ids=["tree", "chain with a hub", "expander with a hub", "expander beside a star", "expander with a tail"],
)
def test_a_laplacian_is_factorised_just_where_its_factors_are_sparse(network, factorised):
    adjacency = nx.to_scipy_sparse_array(network(), dtype=float)
    laplacian, vector = laplacian_of(adjacency, "combinatorial"), rng().standard_normal(adjacency.shape[0])
    image = reversal.reversed_operator(adjacency, laplacian, False)(vector)
    # Without factors, the operator is a multiple of the identity less the Laplacian.
    multiple = (image + laplacian @ vector) / vector
    assert np.allclose(multiple, multiple[0]) != factorised


def test_eigenoptions_on_a_tree_draw_from_all_42_dimensions():
    graph = GRAPHS["tree"]()
    # After the eigenvalue 0 and one that repeats 6 times come the 42, and each vector has two signs.
    drawn = [heights(eigenoptions(graph, rng(seed)), graph.states)[14::2] for seed in range(8)]
    assert np.linalg.matrix_rank(np.vstack(drawn), tol=1e-6) == 42


def test_lambda_2_of_a_graph_that_cannot_be_factorised():
    cube = nx.to_scipy_sparse_array(nx.hypercube_graph(13), dtype=float)
    assert lowest_eigenvalue(cube, "combinatorial") == pytest.approx(2)


def test_drawn_vectors_do_not_depend_on_the_solvers_basis():
    basis = ortho_group.rvs(30, random_state=0)[:, :3]
    drawn = [
        draw_vectors(Eigenspace(1.0, other), 2, rng())
        for other in (basis, -basis, basis @ ortho_group.rvs(3, random_state=1))
    ]
    np.testing.assert_array_equal(drawn[0], drawn[1])
    np.testing.assert_array_equal(drawn[0], drawn[2])


@pytest.mark.parametrize("name", ["repeated eigenvalues", "star"])
def test_a_seed_repeats_with_any_number_of_blas_threads(name):
    found = []
    for threads in (1, 2):
        graph = GRAPHS[name]()
        with threadpool_limits(threads):
            found.append((heights(eigenoptions(graph, rng()), graph.states), covering(graph, rng()).states))
    np.testing.assert_equal(*found)


def test_eigenoptions_climb_both_ways_along_the_16_lowest_eigenvectors():
    graph = domains.four_rooms().graph
    found = eigenoptions(graph, rng())
    assert (len(found.functions), found.gamma, found.exploration_only) == (32, 0.9, True)
    vectors = np.linalg.eigh(nx.normalized_laplacian_matrix(graph.to_networkx()).toarray())[1].T[:16]
    up, down = heights(found, graph.states).reshape(16, 2, -1).transpose(1, 0, 2)
    np.testing.assert_array_equal(up, -down)
    expected = vectors - vectors[:, :1]
    np.testing.assert_allclose(up * np.sign((up * expected).sum(axis=1))[:, None], expected, atol=1e-9)


def test_eigenoptions_of_a_tiny_graph_use_all_its_eigenvectors():
    assert len(eigenoptions(graph_of(nx.path_graph(3)), rng()).functions) == 6


def test_covering_joins_the_extremes_of_each_fiedler_vector_in_turn():
    graph = domains.four_rooms().graph
    found, network = covering(graph, rng()), graph.to_networkx()
    pairs = found.states.reshape(8, 2)
    assert np.concatenate(found.starts).tolist() == pairs[:, ::-1].ravel().tolist()
    for pair in pairs:
        fiedler = np.linalg.eigh(nx.laplacian_matrix(network).toarray())[1][:, 1]
        np.testing.assert_allclose(np.sort(fiedler[pair]), [fiedler.min(), fiedler.max()], atol=1e-9)
        network.add_edge(*pair)


def test_covering_never_joins_components():
    pairs = covering(GRAPHS["equal components"](), rng()).states.reshape(8, 2)
    assert (pairs % 30 == [0, 29]).all()
    assert (pairs[:, 1] - pairs[:, 0] == 29).all()


@pytest.mark.parametrize(
    ("method", "key", "value"),
    [(covering, "pairs", 0), (eigenoptions, "vectors", 1.5), (eigenoptions, "gamma", 1)],
)
def test_bad_settings_are_refused_before_the_graph_is_touched(method, key, value):
    with pytest.raises(InputError, match=f"method.{key} must be"):
        method(None, None, **{key: value})
