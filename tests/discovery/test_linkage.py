import sys
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering

from skillexp import Clustering, domains
from skillexp.discovery.graph_tools.partitions import edges
from skillexp.discovery.graphwave.cuts import cut
from skillexp.discovery.graphwave.linkage import linkage_tree, random_tree
from skillexp.discovery.graphwave.members import absorb, mean_distance, new_members
from skillexp.discovery.graphwave.patches import patches_of
from skillexp.discovery.graphwave.wavelets import graphwave_embedding
from tests.discovery.helpers import clusters, graph_of, random_graph, rng


def tree_of(points, graph, kind="average", seed=0, tolerance=0):
    return linkage_tree(
        patches_of(points, *edges(graph)),
        *edges(graph),
        Clustering(linkage=kind, tolerance=tolerance),
        1,
        rng(seed),
    )


def assert_each_merge_is_nearest(tree, points, graph, kind="average", within=0):
    """Replay a tree, with the distance between every two adjacent clusters taken from its definition."""
    tail, head = edges(graph)
    tie = 1.1e-10 * np.linalg.norm(np.ptp(points, axis=0))
    cluster, size = np.arange(len(points)), np.ones(len(points))
    total = cdist(points, points) if kind == "average" else points.copy()
    for edge in tree:
        a, b = cluster[tail], cluster[head]
        if kind == "average":
            apart = total[a, b] / (size[a] * size[b])
        else:
            gap = np.linalg.norm(total[a] / size[a, None] - total[b] / size[b, None], axis=1)
            apart = gap * np.sqrt(2 * size[a] * size[b] / (size[a] + size[b]))
        assert a[edge] != b[edge]
        assert apart[edge] <= apart[a != b].min() * (1 + within) + tie
        total[a[edge]] += total[b[edge]]
        if kind == "average":
            total[:, a[edge]] += total[:, b[edge]]
        size[a[edge]] += size[b[edge]]
        cluster[cluster == b[edge]] = a[edge]
    assert (cluster[tail] == cluster[head]).all()


@pytest.mark.parametrize("kind", ["average", "ward"])
@pytest.mark.parametrize("name", ["office", "nine_rooms", "random"])
def test_with_a_tolerance_each_merge_is_nearly_the_nearest(name, kind):
    graph = (
        graph_of(nx.gnm_random_graph(700, 2000, seed=0))
        if name == "random"
        else getattr(domains, name)().graph
    )
    points = graphwave_embedding(graph)
    tree = tree_of(points, graph, kind, tolerance=0.05)
    assert_each_merge_is_nearest(tree, points, graph, kind, within=0.1)
    assert kind == "ward" or not np.array_equal(tree, tree_of(points, graph, kind))


def test_points_that_fill_many_dimensions_are_measured_on_a_rough_grid(monkeypatch):
    monkeypatch.setattr(sys.modules[patches_of.__module__], "MANY_CELLS", 600)
    graph = graph_of(nx.gnm_random_graph(1200, 3600, seed=0))
    points = graphwave_embedding(graph)
    assert_each_merge_is_nearest(tree_of(points, graph), points, graph)
    assert_each_merge_is_nearest(tree_of(points, graph, tolerance=0.05), points, graph, within=0.2)


def test_points_that_huddle_at_all_scales_are_measured_on_a_relative_grid(monkeypatch):
    monkeypatch.setattr(sys.modules[patches_of.__module__], "MANY_CELLS", 300)
    graph = graph_of(nx.gnm_random_graph(500, 2500, seed=0))
    points = np.outer(np.append(1, np.exp(rng(0).normal(-15, 2, 499))), [1, 2, 3])
    patches = patches_of(points, *edges(graph))
    radius = np.linalg.norm(patches.point[patches.role[0]], axis=1)
    assert len(set(patches.role[1])) < len(patches.point) and (patches.offset[1] <= radius / 9 + 1e-11).all()
    assert_each_merge_is_nearest(tree_of(points, graph), points, graph)
    assert_each_merge_is_nearest(tree_of(points, graph, tolerance=0.05), points, graph, within=0.1)


@pytest.mark.parametrize(("many_cells", "tolerance"), [(4096, 0), (300, 0.05)])
def test_by_default_only_points_that_need_a_rough_grid_get_a_tolerance(many_cells, tolerance, monkeypatch):
    monkeypatch.setattr(sys.modules[patches_of.__module__], "MANY_CELLS", many_cells)
    graph = graph_of(nx.gnm_random_graph(700, 2000, seed=0))
    points = graphwave_embedding(graph)
    trees = {each: tree_of(points, graph, tolerance=each).tolist() for each in (None, 0, 0.05)}
    assert trees[0] != trees[0.05]
    assert trees[None] == trees[tolerance]


def test_the_mean_is_over_all_pairs_and_not_only_edges():
    # {0, 1} is 9 from 10 along the edge, but 9.5 on average, and 10 is 9.2 from 19.2.
    points, path = np.array([[0], [1], [10], [19.2]]), graph_of(nx.path_graph(4))
    assert tree_of(points, path).tolist() == [0, 2, 1]
    assert tree_of(points, path, "edge_average").tolist() == [0, 1, 2]


@pytest.mark.parametrize("kind", ["average", "ward"])
@pytest.mark.parametrize("seed", range(25))
def test_matches_brute_force_with_repeated_points(seed, kind):
    graph = random_graph(seed)
    points = rng(seed).normal(size=(2 + seed, 3))[rng(seed).integers(2 + seed, size=graph.states)]
    assert_each_merge_is_nearest(tree_of(points, graph, kind, seed), points, graph, kind)


@pytest.mark.parametrize(
    "domain",
    [domains.office, lambda: domains.maze(25), lambda: domains.hanoi(6), lambda: domains.empty_room(35, 35)],
)
def test_matches_brute_force_where_clusters_are_large_enough_to_be_estimated(domain):
    graph = domain().graph
    points = graphwave_embedding(graph)
    assert_each_merge_is_nearest(tree_of(points, graph), points, graph)


@pytest.mark.parametrize("seed", range(3))
def test_matches_brute_force_where_estimates_cannot_tell_large_clusters_apart(seed):
    """Twelve paths of nearly the same points, which can meet only through a distant hub."""
    draw, network = rng(seed), nx.disjoint_union_all([nx.path_graph(80)] * 12)
    network.add_edges_from((960, start) for start in range(0, 960, 80))
    noise = draw.normal(size=(960, 3)) * 10 ** draw.uniform(-9, -2 - 2 * seed, (960, 1))
    points, graph = (
        np.vstack([np.tile(draw.random((80, 3)), (12, 1)) + noise, [[3, 3, 3]]]),
        graph_of(network),
    )
    assert_each_merge_is_nearest(tree_of(points, graph), points, graph)


def test_estimates_lie_within_their_bounds():
    points = rng().random((40, 3)).repeat(10, axis=0) + rng(1).normal(size=(400, 3)) * 1e-5
    points, none = rng().permutation(points), np.zeros(0, int)
    members = new_members(patches_of(points, none, none))
    for state in range(2, 400):
        absorb(members, state % 2, state)
    exact = cdist(points[::2], points[1::2]).mean() / np.linalg.norm(np.ptp(points, axis=0))
    found = {allowed: mean_distance(members, 0, 1, allowed) for allowed in (1.0, 1e-4, 1e-6, 0.0)}
    for allowed, (value, error) in found.items():
        assert abs(value - exact) - 1e-14 <= error <= allowed
    assert found[1.0][1] > 0


@pytest.mark.parametrize("kind", ["average", "ward"])
def test_matches_scipy_on_a_complete_graph(kind):
    points, graph, counts = (
        rng().normal(size=(40, 5)),
        graph_of(nx.complete_graph(40)),
        list(range(39, 0, -1)),
    )
    found = cut(graph, tree_of(points, graph, kind), counts).labels
    expected = cut_tree(linkage(points, kind), counts).T
    assert list(map(clusters, found)) == list(map(clusters, expected))


@pytest.mark.parametrize(("kind", "theirs"), [("edge_average", "average"), ("ward", "ward")])
def test_matches_scikit_learn(kind, theirs):
    points, graph = rng().normal(size=(64, 4)), graph_of(nx.grid_2d_graph(8, 8))
    counts = [50, 20, 7, 2]
    for count, found in zip(counts, cut(graph, tree_of(points, graph, kind), counts).labels, strict=True):
        model = AgglomerativeClustering(count, linkage=theirs, connectivity=graph.adjacency)
        assert clusters(found) == clusters(model.fit_predict(points))


@pytest.mark.parametrize("values", [[0, 1, 0, 1, 9], [0, 0, 0, 0, 9]])
def test_the_seed_settles_ties_and_noise_does_not(values):
    path = graph_of(nx.path_graph(5))
    points = np.array(values)[:, None] + 1e-14 * rng().normal(size=(5, 1))
    first = Counter(int(tree_of(points, path, seed=seed)[0]) for seed in range(150))
    assert sorted(first) == [0, 1, 2]
    assert min(first.values()) > 30


def test_noise_is_no_structure_where_all_states_are_alike():
    ring = graph_of(nx.cycle_graph(100))
    assert len(patches_of(graphwave_embedding(ring) - [1, 0] * 25, *edges(ring)).point) == 1


def test_random_merges_make_a_spanning_forest():
    graph = graph_of(nx.disjoint_union(nx.grid_2d_graph(4, 4), nx.cycle_graph(5)))
    trees = [random_tree(graph.states, *edges(graph), rng(seed)) for seed in range(300)]
    assert {len(tree) for tree in trees} == {19}
    assert cut(graph, trees[0], [10, 2]).cluster_counts == [10, 2]
    assert len({tree[0] for tree in trees}) == 29
