import networkx as nx
import numpy as np
import pytest

from skillexp import domains
from skillexp.discovery.graph_tools.measures import graph_measures
from tests.discovery.helpers import graph_of, random_graph


def test_a_path_of_four_by_hand():
    assert graph_measures(graph_of(nx.path_graph(4))) == pytest.approx(
        {
            "edges": 3,
            "components": 1,
            "mean_degree": 1.5,
            "degree_deviation": 0.5,
            "dead_ends": 0.5,
            "cycles_per_state": 0,
            "diameter": 3,
            "mean_distance": 10 / 6,
            "roles": 2,
            "role_entropy": 1,
            "role_cohesion": 1 / 3,
            "modularity": 1 / 6,
            "communities": 2,
            "lambda_2": 2 - np.sqrt(2),
        }
    )


@pytest.mark.filterwarnings("ignore:The hashes produced")
@pytest.mark.parametrize("seed", range(10))
def test_matches_networkx(seed):
    graph = random_graph(seed)
    found, network = graph_measures(graph), graph.to_networkx()
    lengths = [n for _, row in nx.all_pairs_shortest_path_length(network) for n in row.values() if n]
    spectrum = nx.laplacian_spectrum(network)
    nx.set_node_attributes(network, "x", "start")
    hashes = nx.weisfeiler_lehman_subgraph_hashes(network, node_attr="start", iterations=3)
    communities = nx.community.louvain_communities(network, seed=0)
    assert found["diameter"] == max(lengths)
    assert found["mean_distance"] == pytest.approx(np.mean(lengths))
    assert found["lambda_2"] == pytest.approx(spectrum[spectrum > 1e-9].min())
    assert found["roles"] == len({steps[-1] for steps in hashes.values()})
    assert found["modularity"] == pytest.approx(nx.community.modularity(network, communities), abs=0.05)


def test_estimates_on_a_large_room():
    found = graph_measures(domains.empty_room(50, 70).graph)
    assert found["diameter"] == 49 + 69
    assert found["mean_distance"] == pytest.approx((50 + 70) / 3, rel=0.1)
    assert found["lambda_2"] == pytest.approx(2 - 2 * np.cos(np.pi / 70))


def test_costly_measures_are_left_out_of_a_very_large_graph():
    found = graph_measures(domains.hanoi(11).graph)
    assert found["diameter"] == 2**11 - 1
    assert not {"modularity", "communities", "lambda_2"} & set(found)


def test_a_graph_without_edges_has_only_what_is_defined():
    found = graph_measures(graph_of(nx.empty_graph(2)))
    assert (found["edges"], found["components"]) == (0, 2)
    assert np.isfinite(list(found.values())).all()


@pytest.mark.parametrize(
    ("network", "expected"),
    [(nx.complete_bipartite_graph(200, 200), 200), (nx.complete_graph(256), 256), (nx.star_graph(3000), 1)],
)
def test_lambda_2_where_it_repeats_hundreds_of_times(network, expected):
    assert graph_measures(domains.from_networkx(network, 0, 1).graph)["lambda_2"] == pytest.approx(expected)
