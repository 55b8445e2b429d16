"""The shortcuts of GraphWave's embedding, against SciPy's dense matrix exponential."""

import networkx as nx
import numpy as np
import pytest

from skillexp import Wavelet, domains
from skillexp.discovery.graphwave import diffusion
from skillexp.discovery.graphwave.wavelets import wavelet_sums
from tests.discovery.helpers import dense_embedding


def room_with_a_hub(every):
    """Every so many cells of a room lead to one more state, the last."""
    network = nx.convert_node_labels_to_integers(nx.grid_2d_graph(24, 25))
    network.add_edges_from((cell, 600) for cell in range(0, 600, every))
    return network


def found_and_exact(network, **settings):
    wavelet = Wavelet(**settings)
    exact = dense_embedding(network, [wavelet.scale], wavelet.laplacian, t_max=wavelet.t_max)
    exact[:, ::2] -= 1
    return wavelet_sums(nx.to_scipy_sparse_array(network, dtype=float), wavelet), len(network) * exact


def error(found, exact):
    """The root mean square of how far the points move, over their spread."""
    return np.sqrt(np.mean(np.sum((found - exact) ** 2, axis=1))) / np.linalg.norm(np.ptp(exact, axis=0))


@pytest.fixture(autouse=True)
def shortcuts_from_512_nodes(monkeypatch):
    monkeypatch.setattr(diffusion, "SAVING", 4)


@pytest.fixture
def orders(monkeypatch):
    """The highest order of each filter that is used."""
    used, new_buffers = [], diffusion.new_buffers
    monkeypatch.setattr(
        diffusion, "new_buffers", lambda heat, n: used.append(heat.order[-1]) or new_buffers(heat, n)
    )
    return used


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
def test_wavelets_on_a_random_graph_are_cut_short_within_the_tolerance(laplacian, monkeypatch):
    monkeypatch.setattr(diffusion, "SAVING", 2)
    assert 1e-9 < error(*found_and_exact(nx.gnm_random_graph(900, 2700, seed=0), laplacian=laplacian)) < 0.02


@pytest.mark.parametrize("neighbours", [20, 36])
def test_where_heat_mixes_almost_completely_the_little_that_differs_is_kept(neighbours, monkeypatch):
    """With 36 neighbours the points differ only in their seventh digit."""
    sizes, new_buffers = [], diffusion.new_buffers
    monkeypatch.setattr(
        diffusion, "new_buffers", lambda heat, n: sizes.append(heat.most_nodes) or new_buffers(heat, n)
    )
    monkeypatch.setattr(diffusion, "SAVING", 2)
    found, exact = found_and_exact(nx.gnm_random_graph(900, 450 * neighbours, seed=0))
    assert min(sizes) == 128 and 1e-4 < error(found, exact) < 0.02


@pytest.mark.parametrize(
    ("laplacian", "every"), [("combinatorial", 1), ("combinatorial", 3), ("normalized", 1), ("normalized", 3)]
)
def test_heat_leaks_away_at_a_hub_within_the_tolerance(laplacian, every):
    found, exact = found_and_exact(room_with_a_hub(every), laplacian=laplacian)
    assert 1e-9 < error(found[:-1], exact[:-1]) < 0.02
    np.testing.assert_allclose(found[-1], exact[-1], atol=1e-8)


def test_a_hub_with_too_few_neighbours_for_the_tolerance_stays_in():
    np.testing.assert_allclose(*found_and_exact(room_with_a_hub(4), laplacian="normalized"), atol=1e-8)


def test_a_hub_that_is_slowed_keeps_its_wavelet_at_a_lower_order(orders):
    network = room_with_a_hub(1)
    found_and_exact(network, t_max=10, tolerance=0)
    exact_order = orders.pop()
    found, exact = found_and_exact(network, t_max=10)
    assert max(orders) < 0.6 * exact_order
    assert 1e-9 < error(found[:-1], exact[:-1]) < 0.02
    np.testing.assert_allclose(found[-1], exact[-1], atol=0.02)


def test_states_that_are_all_alike_but_for_a_hub_take_the_shortcut_and_stay_alike(orders):
    found, exact = found_and_exact(nx.wheel_graph(600))
    assert np.ptp(found[1:], axis=0).max() < 1e-10
    np.testing.assert_allclose(found, exact, atol=1e-8)
    *_, of_the_rim, of_the_hub = orders
    assert of_the_rim < of_the_hub / 4


def test_many_states_with_many_neighbours_are_no_hubs():
    np.testing.assert_allclose(*found_and_exact(nx.barbell_graph(200, 150)), atol=1e-8)


def test_wavelets_whose_heat_really_spreads_far_stay_exact():
    adjacency = domains.empty_room(30, 30).graph.adjacency
    assert np.array_equal(*(wavelet_sums(adjacency, Wavelet(40, tolerance=t)) for t in (0, 0.02)))
