"""Worlds that change during a trial."""

from functools import partial

import networkx as nx
import numpy as np
import pytest

from skillexp import DoorChange, Evaluation, GoalChange, InputError, Phases, Training, domains, run
from skillexp.experiment.defaults import resolve
from skillexp.worlds.doors import with_other_door

HEADER = "state,action,next_state,reward\n"


def network(domain):
    return nx.relabel_nodes(domain.graph.to_networkx(), dict(enumerate(domain.state_names)))


def route_length(domain, task):
    return nx.shortest_path_length(domain.graph.to_networkx(), task.starts[0], task.goals[0])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("make", [domains.two_rooms, domains.four_rooms, domains.maze, domains.office])
def test_a_passage_on_the_best_route_closes_and_one_wall_opens(make, seed):
    before = make(slip=0.1 * (seed % 2))
    after = with_other_door(before, 400, np.random.default_rng(seed))
    (closed,) = set(before.state_names) - set(after.state_names)
    (opened,) = set(after.state_names) - set(before.state_names)
    old, new = network(before), network(after)
    start, goal = (before.state_names[own[0]] for own in (before.task.starts, before.task.goals))
    assert nx.is_connected(new)
    assert old.degree[closed] == new.degree[opened] == 2
    steps = partial(nx.shortest_path_length, old)
    assert steps(start, closed) + steps(closed, goal) == steps(start, goal)
    assert nx.utils.edges_equal(
        nx.restricted_view(old, [closed], []).edges, nx.restricted_view(new, [opened], []).edges
    )
    assert set(after.dynamics.probability) == set(before.dynamics.probability)


@pytest.mark.parametrize("change", ["goal", "doors"])
@pytest.mark.parametrize("task", ["default", "random"])
def test_the_optimum_is_exact_in_each_phase_and_the_same_for_all_methods(change, task):
    settings = {"change": change, "task": task, "evaluation": Evaluation("episode"), "trials": 3}
    result = run(domains.four_rooms(), "louvain", **settings)
    assert result.change_steps.tolist() == [2500, 5000, 7500]
    phases = {id(each.task): each for each in result.first.snapshots}.values()
    expected = [1 - 0.001 * route_length(each.domain, each.task) for each in phases]
    assert result.eval_optimal[0] == pytest.approx(np.repeat(expected, 25))
    assert (result.eval_return <= result.eval_optimal + 1e-12).all()
    assert np.array_equal(
        result.eval_optimal, run(domains.four_rooms(), "primitive", model="learned", **settings).eval_optimal
    )


@pytest.mark.parametrize("model", ["known", "learned"])
def test_the_agent_notices_a_shut_door_and_recovers(model):
    result = run(
        domains.two_rooms(7, 11),
        "louvain",
        model=model,
        change=DoorChange(1),
        trials=5,
        training=Training(100, 400),
    )
    assert result.eval_success[:, 49].all()
    assert result.eval_success[:, -1].all()
    first, last = result.first.snapshots[0].domain, result.first.domain
    closed = np.flatnonzero(np.diff(first.dynamics.first_move) > np.diff(last.dynamics.first_move))
    assert (result.first.hierarchy.labels[:, closed] == -1).all()  # It is no longer in the graph.
    told = result.change_steps[0] in result.rebuild_steps[0]
    assert told == (model == "known")


def test_evaluation_never_reports_the_old_world():
    result = run(domains.four_rooms(), "auto", change=GoalChange(1), trials=10, training=Training(20_000, 1))
    assert result.eval_success[:, 9_999].all()
    assert result.eval_success[:, 10_000].mean() < 0.5


@pytest.mark.parametrize("model", ["known", "learned"])
@pytest.mark.parametrize("agent", ["option_q", "prioritized_sweeping"])
def test_a_users_tables_may_add_and_remove_states_and_actions(tmp_path, model, agent):
    (first := tmp_path / "a.csv").write_text(
        HEADER + "a,wait,a,-1\na,bridge,b,-1\nb,go,end,-1\nb,back,a,-1\n"
    )
    (second := tmp_path / "b.csv").write_text(
        HEADER + "c,row,b,-1\nb,back,a,-1\nb,go,end,-1\na,ferry,c,-3\na,wait,a,-1\n"
    )
    domain = domains.table(first, "a")
    result = run(
        domain,
        "auto",
        change=Phases([second, first]),
        model=model,
        agent=agent,
        trials=2,
        training=Training(30),
    )
    assert result.eval_optimal[0, ::10].tolist() == [-2, -5, -2]
    assert result.eval_return[:, 9::10].tolist() == [[-2, -5, -2]] * 2


def test_a_users_maps_keep_the_slip_and_the_task_and_are_part_of_the_settings(tmp_path):
    (first := tmp_path / "a.txt").write_text("S.H.G\n.....\n")
    (second := tmp_path / "b.txt").write_text(".....\n..H..\n")
    domain, change = domains.grid(first, slip=0.05), Phases([str(second)])
    result = run(domain, "louvain", change=change, model="learned", trials=3)
    alone = run(domains.grid(second, 0.05, "r1c1", "r1c5"), "primitive", trials=1)
    assert result.eval_optimal[0, -1] == pytest.approx(alone.optimal_return[0])
    assert result.eval_success[:, -5:].mean() > 0.9
    second.write_text(".....\n.....\n")
    assert resolve(domain, change=change).change.checksum != result.change.checksum
    with pytest.raises(InputError, match="not the files that this run used"):
        resolve(domain, change=result.change)


@pytest.mark.parametrize(
    ("domain", "settings", "message"),
    [
        (domains.hanoi, {"change": "doors"}, "needs a map"),
        (domains.empty_room, {"change": "doors"}, "no passage"),
        (domains.taxi, {"change": "goal"}, "the start decides the goal"),
        (lambda: domains.gymnasium("FrozenLake-v1"), {"change": "goal"}, "Add task=random"),
        (
            domains.hanoi,
            {"change": GoalChange(5), "training": Training(5)},
            "6 phases cannot each be evaluated",
        ),
        (domains.hanoi, {"change": "phases"}, "needs the later maps"),
        (domains.hanoi, {"change": Phases([domains.maze()])}, "shares no state"),
        (domains.hanoi, {"change": Phases([domains.hanoi()]), "task": "random"}, "has its own task"),
        (domains.hanoi, {"change": "walls"}, "change must be one of none, goal, doors, phases"),
        (domains.hanoi, {"model": "guessed"}, "model must be one of auto, known, learned"),
    ],
)
def test_a_combination_that_makes_no_sense_is_refused_by_the_check(domain, settings, message):
    with pytest.raises(InputError, match=message):
        resolve(domain(), **settings)
