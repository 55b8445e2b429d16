"""The built-in domains against published sizes, and move by move against simpleenvs."""

from collections import Counter, defaultdict
from itertools import product

import networkx as nx
import numpy as np
import pytest
from simpleenvs.envs.hanoi import HanoiEnvironment
from simpleenvs.envs.playroom import PlayroomEnvironment
from simpleenvs.envs.taxi import TaxiEnvironment

from skillexp import domains
from skillexp.domains.playroom import OBJECTS, State
from skillexp.errors import InputError
from tests.domains.helpers import described, edges, named, shipped_maps, shortest_path, transitions


@pytest.mark.parametrize(
    ("name", "states", "edge_count", "path", "training"),
    [
        ("empty_room", 121, 220, 16, (100, 100)),
        ("two_rooms", 199, 358, 24, (100, 100)),
        ("four_rooms", 104, 168, 16, (100, 100)),
        ("hanoi", 81, 120, 15, (100, 100)),
        ("nine_rooms", 453, 9 * 84 + 12 * 2, 40, (100, 750)),
    ],
)
def test_published_sizes(name, states, edge_count, path, training):
    domain = getattr(domains, name)()
    assert (domain.states, edges(domain), shortest_path(domain)) == (states, edge_count, path)
    assert domain.schedule[:3] == (*training, "steps")
    assert domain.state_names[0] in ("r1c1", "AAAA")


@pytest.mark.parametrize("name", ["empty_room", "two_rooms", "four_rooms", "nine_rooms"])
def test_rooms_are_the_maps_of_simpleenvs(name):
    path = next(
        p for p in shipped_maps() if p.stem == name.replace("four", "xu_four") and "discrete" in str(p)
    )
    assert described(getattr(domains, name)())[:4] == described(domains.grid(path))[:4]


def test_a_slip_goes_in_one_of_the_other_directions():
    outcomes = transitions(domains.empty_room(slip=0.3))["r1c1", "right"]
    assert {state: p for (state, _, _), p in outcomes.items()} == {"r1c2": 0.7, "r2c1": 0.1, "r1c1": 0.2}


@pytest.mark.parametrize("name", ["empty_room", "two_rooms", "four_rooms"])
def test_small_rooms_are_whole_or_refused(name):
    for rows, columns in product(range(1, 10), repeat=2):
        try:
            domain = getattr(domains, name)(rows, columns)
        except InputError as error:
            assert "must be a whole number of at least" in str(error)
            assert rows < 3 or columns < 5
        else:
            assert {"r1c1", f"r{rows}c{columns}"} <= set(domain.state_names)
            assert domain.task.starts[0] < domain.task.goals[0]


def test_generated_rooms_have_doors_of_the_given_width_at_seeded_places():
    built = [domains.rooms(3, 4, room_size=5, door_width=2, seed=seed) for seed in range(5)]
    assert {domain.states for domain in built} == {12 * 25 + 17 * 2}
    assert len({domain.state_names for domain in built}) == 5


def test_mazes_go_from_a_tree_to_a_lattice():
    tree, looped, lattice = (domains.maze(size=11, loops=loops, seed=3) for loops in (0, 0.2, 1))
    assert [edges(maze) - maze.states + 1 for maze in (tree, looped, lattice)] == [0, 20, 100]
    assert tree.states == 2 * 11**2 - 1
    assert set(tree.state_names) < set(looped.state_names)
    assert tree.state_names != domains.maze(size=11, loops=0, seed=4).state_names


@pytest.mark.parametrize("seed", range(3))
def test_office_floors_differ_and_only_the_lift_joins_them(seed):
    office = domains.office(floors=20, seed=seed)
    floor = np.array([int(name[1 : name.index("r")]) for name in office.state_names])
    plans = {
        tuple(name.partition("r")[2] for name in named(office, np.flatnonzero(floor == f)))
        for f in set(floor)
    }
    assert len(plans) == 20
    assert all(1300 <= len(plan) <= 1450 for plan in plans)  # a sealed room would leave fewer
    tail, head = (floor[ends] for ends in office.graph.adjacency.nonzero())
    assert Counter((head - tail)[head != tail]) == {1: 19, -1: 19}
    assert office.task.step_cost == 0.0001
    assert office.schedule[:2] == (200, 20 * 1000)


def test_a_taller_office_has_the_same_lower_floors():
    low, tall = domains.office(floors=2), domains.office(floors=3)
    assert tall.state_names[: low.states] == low.state_names


def test_hanoi_has_the_moves_of_simpleenvs():
    env, ours = HanoiEnvironment(num_disks=4, num_poles=3), domains.hanoi()
    theirs = nx.relabel_nodes(
        env.generate_interaction_graph(directed=False), lambda s: "".join("ABC"[p] for p in s)
    )
    graph = nx.relabel_nodes(ours.graph.to_networkx(), dict(enumerate(ours.state_names)))
    assert nx.utils.edges_equal(graph.edges, theirs.edges)


@pytest.mark.parametrize("disks", [1, 2, 3, 6])
def test_hanoi_is_drawn_with_moves_of_equal_length(disks):
    domain = domains.hanoi(disks)
    tail, head = (domain.layout.positions[ends] for ends in domain.graph.adjacency.nonzero())
    assert np.linalg.norm(head - tail, axis=1) == pytest.approx(1)
    assert shortest_path(domain) == 2**disks - 1


def _their_transitions(env, states, name, actions):
    """As `transitions`, but with the rewards left out."""
    found = defaultdict(Counter)
    for state in states:
        for action in env.get_available_actions(state):
            for (after, _), probability in env.get_successors(state, [action]):
                found[name(state), actions[action]][name(after), env.is_state_terminal(after)] += probability
    return found


def _without_rewards(domain):
    return {
        move: {(s, end): p for (s, _, end), p in ends.items()} for move, ends in transitions(domain).items()
    }


def test_taxi_has_the_moves_of_simpleenvs():
    def name(state):
        place, passenger, destination = state
        return f"r{5 - place // 5}c{place % 5 + 1}{'YBRGT'[passenger]}{'YBRG'[destination]}"

    env, taxi = TaxiEnvironment(), domains.taxi()
    assert (taxi.states, len(taxi.task.starts), len(taxi.task.goals)) == (404, 300, 4)
    assert nx.number_connected_components(taxi.graph.to_networkx()) == 4
    assert set(named(taxi, taxi.task.starts)) == set(map(name, env.get_initial_states()))
    assert _without_rewards(taxi) == _their_transitions(env, env.get_state_space(), name, taxi.action_names)


def test_playroom_has_the_moves_of_simpleenvs():
    def name(state):
        return State(*(OBJECTS[item] for item in state[:3]), *state[3:]).name()

    env = PlayroomEnvironment.__new__(PlayroomEnvironment)  # its constructor raises
    env.action_penalty, env.goal_reward = -0.001, 1.0
    playroom = domains.playroom()
    theirs = _their_transitions(env, env.generate_interaction_graph(), name, playroom.action_names)
    ours = _without_rewards(playroom)
    assert playroom.states == 260
    assert ours.keys() == theirs.keys()
    # simpleenvs says that this action can fail, but its failure moves the eye as well.
    assert {move[1] for move in ours if ours[move] != theirs[move]} == {"eye to marker"}
    assert ours["ball/ball/bell", "eye to marker"] == {
        ("bell/ball/bell", False): 0.75,
        ("ball/ball/bell", False): 0.25,
    }
