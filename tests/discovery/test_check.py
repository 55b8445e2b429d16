import community
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from skillexp import domains
from skillexp.discovery import Hierarchy, Rewards, Subgoals, split_disconnected
from skillexp.discovery.check import checked
from skillexp.errors import InputError
from tests.discovery.helpers import clusters, graph_of

PATH = graph_of(nx.path_graph(4))
FINE, COARSE = [0, 1, 2, 2], [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("found", "levels"),
    [
        (Hierarchy(np.array([FINE, COARSE])), [FINE, COARSE]),
        (Hierarchy(np.zeros((0, 4), int)), []),
        ([], []),
        (np.array([7, 7, -1, -1]), [COARSE]),
        ([True, True, False, False], [COARSE]),
        ([[9.0, 5.0, 1.0, 1.0], np.array(["b", "b", "a", "a"], object)], [FINE, COARSE]),
        (igraph.VertexClustering(igraph.Graph(4), [0] * 4), [[0] * 4]),
        ([igraph.VertexClustering(igraph.Graph(4), each) for each in (COARSE, [0] * 4)], [COARSE, [0] * 4]),
        (pd.Series([5, 5, 6, 7], index=[3, 2, 1, 0]), [FINE]),
        (pd.DataFrame({"fine": FINE, "coarse": COARSE}), [FINE, COARSE]),
        ([1, 1, "1", "1"], [COARSE]),
        ([range(4)], [[0, 1, 2, 3]]),
        ({3: "x", 2: "x", 1: "y", 0: "y"}, [COARSE]),
        ([{2, 3}, {0, 1}], [COARSE]),
        ([[2, 3], [0], [1]], [FINE]),
        ([[{0}, {1}, {2, 3}], {0: 1, 1: 1, 2: 0, 3: 0}], [FINE, COARSE]),
        (iter([iter([{0, 1}, {2, 3}])]), [COARSE]),
    ],
)
def test_forms_of_a_hierarchy(found, levels):
    labels = checked(found, PATH).labels
    assert (labels.tolist(), labels.dtype, labels.shape[1]) == (levels, np.int32, 4)


def test_what_other_libraries_return():
    graph = domains.hanoi(3).graph
    network = graph.to_networkx()
    assert checked(nx.community.louvain_partitions(network, seed=0), graph).cluster_counts == [9, 3]
    assert checked(community.best_partition(network, random_state=0), graph).cluster_counts == [3]
    found = igraph.Graph.from_networkx(network).community_fastgreedy().as_clustering()
    assert clusters(checked(found, graph).labels[0]) == set(map(frozenset, found))


def test_split_disconnected():
    found = split_disconnected(PATH, [[0, 1, 2, 0], [0, 1, 0, 0]])
    assert checked(found, PATH).labels.tolist() == [[0, 1, 2, 3], [0, 1, 2, 2]]


def test_subgoals_and_rewards_get_one_form():
    found = checked(Subgoals({3}, reach=2, starts=[{1, 0}]), PATH)
    assert [a.tolist() for a in (found.states, found.reach, *found.starts)] == [[3], [2], [0, 1]]
    assert checked(Subgoals([], reach=3), PATH).states.shape == (0,)
    found = checked(Rewards(iter([np.subtract]), stops=[2]), PATH)
    assert (found.functions, found.stops[0].tolist()) == ((np.subtract,), [2])


@pytest.mark.parametrize(
    ("found", "message"),
    [
        (3, "must return a Hierarchy.*not 3"),
        ("rooms", "must return a Hierarchy"),
        ([1, 2], "2 labels for 4 states.*Subgoals"),
        ({1, 2, 3, 0}, "Subgoals"),
        ([FINE, [0, 0, 1]], "Level 2 has 3 labels"),
        ([0, 0, np.nan, 1], "Level 1 must have"),
        (["a", "a", np.nan, np.nan], "no NaN"),
        ({0: "a", 1: "a", 2: "b", 3: np.nan}, "no NaN"),
        ([0, 0, None, 1], "Level 1 must have"),
        ({0: (0, 0), 1: (0, 0), 2: (0, 1), 3: (0, 1)}, "a number or a string"),
        ([0, 1, 1, 0], "level 1 is not connected.*s0 and s3.*split_disconnected"),
        ([COARSE, FINE], "do not nest: s0 and s1.*finest level first"),
        ([COARSE, [0, 1, 1, 1]], "do not nest.*merging whole clusters"),
        ([{0, 1}, {1, 2, 3}], r"state 1 \(s1\) in 2 clusters"),
        ([{0, 1}, {2}], r"state 3 \(s3\) in 0 clusters"),
        ([{"s0", "s1"}, {"s2", "s3"}], "state indices"),
        (Subgoals([4]), "Subgoals.states .* from 0 to 3, not 4"),
        (Subgoals([-1]), "not -1"),
        (Subgoals([0.5]), "Subgoals.states"),
        (Subgoals([[0], [1, 2]]), "Subgoals.states"),
        (Subgoals([1], reach=0), "Subgoals.reach"),
        (Subgoals([1, 2, 3], reach=[1, 2]), "one for each of the 3"),
        (Subgoals([1, 2], starts=[[0]]), "Subgoals.starts .* each of the 2"),
        (Rewards(np.subtract), "list of functions"),
        (Rewards([np.ones(4)]), "list of functions"),
        (Rewards([np.subtract], gamma=1), "Rewards.gamma"),
        (Rewards([np.subtract], stops=[[9]]), "Rewards.stops"),
    ],
)
def test_errors(found, message):
    with pytest.raises(InputError, match=message):
        checked(found, PATH)
