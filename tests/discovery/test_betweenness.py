import networkx as nx
import pytest

from skillexp import domains
from skillexp.discovery import edge_betweenness, node_betweenness
from tests.discovery.helpers import clusters, graph_of, random_graph, rng


@pytest.mark.parametrize(
    "network",
    [
        nx.karate_club_graph(),
        nx.disjoint_union_all([nx.barbell_graph(4, 0), nx.empty_graph(1), nx.path_graph(2)]),
    ],
)
def test_edge_betweenness_matches_networkx(network):
    graph = graph_of(network)
    plain = graph.to_networkx()
    expected = max(nx.community.girvan_newman(plain), key=lambda parts: nx.community.modularity(plain, parts))
    (level,) = edge_betweenness(graph, rng()).labels
    assert clusters(level) == set(map(frozenset, expected))


def test_the_subgoals_of_two_rooms_flank_its_door():
    domain = domains.two_rooms()
    found = node_betweenness(domain.graph, rng())
    assert [domain.state_names[state] for state in found.states] == ["r6c9", "r6c11"]
    assert found.reach == 30


@pytest.mark.parametrize(
    ("network", "peaks"), [(nx.path_graph(5), [2]), (nx.path_graph(4), [1, 2]), (nx.cycle_graph(7), [])]
)
def test_a_plateau_counts_whole_unless_it_is_everything(network, peaks):
    assert node_betweenness(graph_of(network), rng()).states.tolist() == peaks


@pytest.mark.parametrize("seed", range(8))
def test_subgoals_are_the_local_maxima_of_networkx_betweenness(seed):
    graph = random_graph(seed)
    network = graph.to_networkx()
    height = nx.betweenness_centrality(network)
    lead = {n: height[n] - max(height[m] for m in network[n]) for n in network if network[n]}
    found = set(node_betweenness(graph, rng()).states.tolist())
    assert {n for n in lead if lead[n] > 1e-12} <= found <= {n for n in lead if lead[n] > -1e-12}
