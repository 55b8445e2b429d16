"""Domains that break the usual assumptions work with every method and both ways of making skills."""

import networkx as nx
import numpy as np
import pytest

from skillexp import Skills, Training, discovery, domains, run
from tests.domains.helpers import written

HEADER = "state,action,next_state,reward\n"


def _one_way_ring(folder):
    ring = nx.cycle_graph(20, nx.DiGraph)
    ring.add_edges_from((node, node) for node in range(20))
    return domains.from_networkx(ring, 0, 12)


def _map(text):
    return lambda folder: domains.grid(written(folder, text.replace("/", "\n")))


def _table(text):
    return lambda folder: domains.table(written(folder, HEADER + text.replace("/", "\n")), "a")


# Each with its optimal return, worked by hand: whole episodes in the evaluation, less the cost of its steps.
AWKWARD = {
    "one_state": (_table("a,rest,a,0/a,work,a,1"), 100),
    "two_states": (_map("SG"), 100 - 0.1),
    "one_way_ring": (_one_way_ring, 8 - 0.1),
    "dead_ends": (lambda _: domains.from_networkx(nx.balanced_tree(2, 4, nx.DiGraph), 0, 30), 25 - 0.1),
    "trap": (_table("a,left,b,0/b,wait,b,-1/a,right,c,0/c,leave,d,5"), 5),
    "paying_loop": (_table("a,on,b,1/b,on,a,1/b,leave,c,3"), 99 + 3),
    "several_goals": (_map("G....S...G/.########./.........."), 25 - 0.1),
    "sealed_and_disconnected": (_map("S...#..#S..G/....#..#..../..G.#..#...."), None),
    "start_in_a_closed_cell": (_map("S#S.../##...G"), None),
    "hub": (lambda _: domains.from_networkx(nx.star_graph(20), 1, 2), 50 - 0.1),
    "slips": (lambda _: domains.two_rooms(3, 7, slip=0.3), None),
    "always_slips": (lambda _: domains.empty_room(3, 3, slip=1), None),
}


@pytest.mark.parametrize("skills", ["planned", "macro_q"])
@pytest.mark.parametrize("name", AWKWARD)
def test_every_method_runs(tmp_path, name, skills):
    build, optimal = AWKWARD[name]
    domain = build(tmp_path)
    for method in sorted(set(discovery.METHODS) - {"file"}):
        result = run(domain, method, skills=Skills(skills, budget=50), trials=2, training=Training(5, 100))
        assert np.isfinite(result.eval_return).all(), method
        assert np.isfinite(np.array(result.levels)).all(), method
        if optimal is not None:
            assert result.optimal_return == pytest.approx(optimal), method
            assert result.eval_return.max() <= optimal + 1e-9, method
