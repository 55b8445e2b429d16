"""What every method in conf/method must do."""

import dataclasses
import inspect
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from skillexp import catalog, discovery, domains
from skillexp.discovery import Hierarchy, Rewards, Subgoals
from skillexp.discovery.check import checked
from skillexp.discovery.hierarchy_file import write_hierarchy
from skillexp.errors import InputError
from tests.discovery.helpers import assert_nested_and_connected, graph_of, random_graph, rng

FILES = {path.stem: path for path in sorted((Path(__file__).parents[2] / "conf/method").glob("*.yaml"))}
GRAPHS = {
    "one state": lambda: graph_of(nx.empty_graph(1)),
    "no edges": lambda: graph_of(nx.empty_graph(3)),
    "two states": lambda: graph_of(nx.path_graph(2)),
    "triangle": lambda: graph_of(nx.complete_graph(3)),
    "star": lambda: graph_of(nx.star_graph(12)),
    "one-way ring": lambda: graph_of(nx.cycle_graph(20, nx.DiGraph)),
    "one-way tree": lambda: graph_of(nx.balanced_tree(2, 4, nx.DiGraph)),
    "disconnected": lambda: graph_of(
        nx.disjoint_union_all([nx.grid_2d_graph(5, 5)] * 2 + [nx.empty_graph(1)])
    ),
    "four rooms": lambda: domains.four_rooms().graph,
    "taxi": lambda: domains.taxi().graph,
} | {f"random {seed}": partial(random_graph, seed) for seed in range(10)}


def bound(name, graph):
    if name != "file":
        return partial(getattr(discovery, name), graph)
    write_hierarchy("hierarchy.csv", discovery.louvain(graph, rng()), graph.names)
    return partial(discovery.file, graph, path="hierarchy.csv")


def contents(found, graph):
    if isinstance(found, Rewards):
        return [function(*graph.adjacency.nonzero()) for function in found.functions]
    return found and vars(found)


def test_every_method_has_a_file():
    assert sorted(discovery.METHODS) == list(FILES)


@pytest.mark.parametrize("name", catalog.METHODS)
def test_the_catalog_lists_the_functions_arguments(name):
    facts = catalog.METHODS[name]
    own = [item.name for item in dataclasses.fields(facts.settings)] if facts.settings else []
    assert list(inspect.signature(getattr(discovery, name)).parameters)[2:] == [*own, *facts.sections]


@pytest.mark.parametrize("name", FILES)
def test_what_it_finds_is_valid_on_any_graph(name):
    for seed, make in enumerate(GRAPHS.values()):
        graph = make()
        before = graph.adjacency.copy()
        found = bound(name, graph)(rng(seed))
        assert isinstance(checked(found, graph), Hierarchy | Subgoals | Rewards | None)
        assert (graph.adjacency != before).nnz == 0
        if isinstance(found, Hierarchy):
            assert_nested_and_connected(found, graph)
            np.testing.assert_array_equal(checked(found, graph).labels, found.labels)


@pytest.mark.parametrize("name", FILES)
def test_a_trial_is_the_same_in_any_order_and_on_any_thread(name):
    graph, again = (domains.empty_room(9, 9).graph for _ in range(2))
    alone = [contents(bound(name, graph)(rng(seed)), graph) for seed in range(6)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(3) as pool:
            together = list(pool.map(bound(name, again), map(rng, reversed(range(6)))))
    finally:
        sys.setswitchinterval(interval)
    np.testing.assert_equal([contents(found, again) for found in reversed(together)], alone)


def test_methods_that_do_not_scale_refuse_a_large_graph():
    graph = domains.empty_room(450, 450).graph
    for name in ("edge_betweenness", "node_betweenness", "eigenoptions", "covering"):
        with pytest.raises(InputError, match=f"202,500 states, and method={name} is limited to"):
            getattr(discovery, name)(graph, rng())


def test_heavy_libraries_are_imported_only_when_needed():
    script = """
import sys
from skillexp import discovery, domains
assert not {"igraph", "matplotlib", "networkx", "numba", "pandas"} & set(sys.modules)
from skillexp.discovery.graph_tools.measures import graph_measures
graph_measures(domains.office().graph)
assert not {"igraph", "matplotlib", "numba"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
