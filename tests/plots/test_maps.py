import io

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from skillexp import domains
from skillexp.experiment.run import run
from skillexp.plots import maps
from skillexp.plots.canvas import WALL, edges
from skillexp.plots.clusters import CLUSTER_COLOURS, colour_clusters
from skillexp.plots.placement import graph_layout
from skillexp.settings import Training
from skillexp.skills.table import find_moves, first_actions


def first_trial(domain, method="louvain"):
    return run(domain, method, trials=1, training=Training(epochs=1)).first


def test_every_level_is_drawn_on_the_map_and_neighbours_differ():
    domain = domains.four_rooms()
    labels, pairs = first_trial(domain).hierarchy.labels, edges(domain.graph.adjacency)
    figure = maps.draw_hierarchy(domain.graph.adjacency, domain.layout, labels)
    assert len(figure.axes) == len(labels) > 1
    for axes, level in zip(figure.axes, labels, strict=True):
        image = np.asarray(axes.images[0].get_array())
        colours = image[*domain.layout.positions.astype(int).T]
        assert (image != WALL).any(axis=2).sum() == domain.states
        same = (colours[pairs[:, 0]] == colours[pairs[:, 1]]).all(axis=1)
        assert (same == (level[pairs[:, 0]] == level[pairs[:, 1]])).all()


@pytest.mark.parametrize(
    "graph", [nx.star_graph(50), nx.triangular_lattice_graph(9, 9), nx.complete_graph(9)]
)
def test_touching_clusters_get_different_colours(graph):
    touching = np.array(nx.convert_node_labels_to_integers(graph).edges)
    colours = colour_clusters(touching, len(graph))
    assert (colours[touching[:, 0]] != colours[touching[:, 1]]).all()


def test_more_touching_clusters_than_colours_still_get_some():
    assert len(set(colour_clusters(np.array(nx.complete_graph(20).edges), 20))) == len(CLUSTER_COLOURS)


@pytest.mark.parametrize(
    "graph",
    [
        nx.disjoint_union(nx.cycle_graph(30), nx.balanced_tree(2, 4)),
        nx.grid_2d_graph(30, 30),
        nx.disjoint_union_all([nx.path_graph(3)] * 30),
    ],
)
def test_a_graph_layout_repeats_and_keeps_neighbours_close(graph):
    adjacency = nx.to_scipy_sparse_array(graph, dtype=float)
    positions = graph_layout(adjacency).positions
    np.testing.assert_array_equal(positions, graph_layout(adjacency).positions)
    lengths = np.linalg.norm(np.diff(positions[edges(adjacency)], axis=1), axis=2)
    assert pdist(positions).min() > 0 and lengths.mean() < pdist(positions).mean() / 4


@pytest.mark.parametrize(
    "graph", [nx.empty_graph(1), nx.path_graph(2), nx.empty_graph(100), nx.path_graph(6000)]
)
@pytest.mark.parametrize("levels", [0, 1])
def test_odd_graphs_are_drawn(graph, levels):
    labels = np.tile(np.arange(len(graph)) // 2, (levels, 1))
    figure = maps.draw_hierarchy(nx.to_scipy_sparse_array(graph, dtype=float), None, labels)
    figure.savefig(io.BytesIO(), format="png")
    assert len(figure.axes) == 1 and np.isfinite(figure.axes[0].get_xlim()).all()


def test_a_skills_arrows_point_where_its_actions_mean_to_go():
    domain = domains.four_rooms(slip=0.2)
    table = first_trial(domain).skills
    states, actions = first_actions(table, len(table.level) - 1)
    moves = find_moves(domain.dynamics, states, actions)
    (arrows,) = maps.draw_skill(domain, table, len(table.level) - 1).axes[0].collections
    directions = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
    meant = [directions[domain.action_names[action]] for action in domain.dynamics.action[moves]]
    cells = np.column_stack([arrows.Y, arrows.X]).round()
    drawn = dict(zip(map(tuple, cells), zip(arrows.V, arrows.U, strict=True), strict=True))
    assert drawn == dict(zip(map(tuple, domain.layout.positions[states]), meant, strict=True))


@pytest.mark.parametrize("name", ["hanoi", "taxi", "playroom"])
def test_a_skill_is_drawn_without_a_map(name):
    domain = getattr(domains, name)()
    table = first_trial(domain).skills
    figure = maps.draw_skill(domain, table, len(table.level) - 1)
    figure.savefig(io.BytesIO(), format="png")
    assert len(first_actions(table, len(table.level) - 1)[0]) == figure.axes[0].collections[-1].N
