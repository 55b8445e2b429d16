"""Choosing the task by state name."""

import networkx as nx
import numpy as np
import pytest

from skillexp import Training, domains, run
from skillexp.domains import with_task
from skillexp.errors import InputError
from tests.domains.helpers import named, shortest_path, transitions, written


def optimum(domain):
    return run(domain, "primitive", trials=1, training=Training(1, 1)).optimal_return.flat[0]


@pytest.mark.parametrize(
    "name", ["empty_room", "two_rooms", "four_rooms", "nine_rooms", "rooms", "maze", "office", "hanoi"]
)
def test_a_built_in_domain_keeps_its_moves_under_any_task(name):
    make = getattr(domains, name)
    usual = make()
    start, goal = np.random.default_rng(0).choice(usual.states, 2, replace=False)
    domain = make(start=usual.state_names[start], goal=usual.state_names[goal])
    np.testing.assert_equal(domain.dynamics, usual.dynamics)
    assert (domain.task.starts.tolist(), domain.task.goals.tolist()) == ([start], [goal])
    assert shortest_path(domain) == nx.shortest_path_length(usual.graph.to_networkx(), start, goal)


def test_naming_the_usual_task_changes_nothing():
    assert domains.four_rooms(start="r2c2", goal=["r10c10"]).checksum == domains.four_rooms().checksum


def test_taxi_keeps_the_starts_that_can_reach_the_goal():
    domain = domains.taxi(goal="r1c1RR")
    starts = named(domain, domain.task.starts)
    assert (len(starts), {name[-1] for name in starts}, domain.states) == (75, {"R"}, 404)
    assert domain.task.start_probability == pytest.approx([1 / 75] * 75)
    assert shortest_path(domains.taxi(start="r1c1RG")) == 10  # Pick up, drive 8 cells, and put down.


def test_evaluations_grow_to_cover_a_far_goal():
    short = domains.empty_room().schedule
    line = domains.from_networkx(nx.path_graph(300), 0, 1, schedule=short)
    assert with_task(line, goal=299).schedule == short._replace(evaluation_steps=600)
    assert with_task(line, goal=9).schedule == short


def test_a_tuple_may_name_one_state_or_several():
    room = domains.from_networkx(nx.grid_2d_graph(2, 2), (0, 0), (1, 1))
    assert with_task(room, start=(0, 1)).task.starts.tolist() == [1]
    assert with_task(room, start=("(1, 0)", "(0, 1)")).task.starts.tolist() == [2, 1]


def test_a_goal_on_a_table_keeps_its_costs_and_takes_over_its_prize(tmp_path):
    rows = "a,on,b,-0.25\nb,on,c,-0.25\nc,on,end,0.1\na,quit,end,5\nb,fall,pit,-3\n"
    path = written(tmp_path, "state,action,next_state,reward\n" + rows)
    moves = transitions(domains.table(path, "a", goal="c"))
    assert moves["b", "on"] == {("c", 0.75, True): 1}
    assert moves["a", "quit"] == {("end", 0, True): 1}
    assert moves["b", "fall"] == {("pit", -3, True): 1}
    assert transitions(domains.table(path, "a", goal="end")) == transitions(domains.table(path, "a"))


@pytest.mark.parametrize(
    ("start", "goal", "expected"), [(None, 47, -13), (None, 24, 0), (0, None, -14), ("35", "47", -1)]
)
def test_tasks_on_the_cliff(start, goal, expected):
    assert optimum(domains.gymnasium("CliffWalking-v1", start=start, goal=goal)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("make", "task", "message"),
    [
        (domains.four_rooms, {"goal": "R2C3"}, "domain.goal: .* 'R2C3'.* Did you mean 'r2c3'"),
        (domains.hanoi, {"start": "nowhere"}, "domain.start: .* such as 'AAAA'"),
        (domains.hanoi, {"start": []}, "domain.start must name"),
        (domains.hanoi, {"start": "CCCC"}, "CCCC is also a goal"),
        (domains.hanoi, {"goal": "AAAA"}, "AAAA is also a goal"),
        (domains.taxi, {"start": "r1c1RG", "goal": "r1c1RR"}, "r1c1RG has no way to a goal"),
        (domains.taxi, {"start": "r1c1RG", "goal": ["r1c2RG", "r1c1RR"]}, "goal r1c1RR cannot be reached"),
        (domains.taxi, {"start": "r1c1RR", "goal": "r1c1RG"}, "has no actions"),
    ],
)
def test_a_bad_task_is_refused(make, task, message):
    with pytest.raises(InputError, match=message):
        make(**task)
