import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from simpleenvs.envs.discrete_rooms.rooms import DiscreteRoomEnvironment

from skillexp.domains import grid
from skillexp.errors import InputError
from tests.domains.helpers import described, named, shipped_maps, shortest_path, transitions, written

ROWS = ["######", "#S.#G#", "#.#..#", "#....#", "######"]
MAP = "\n".join(ROWS) + "\n"


@pytest.mark.parametrize("path", shipped_maps(), ids=lambda path: path.stem)
def test_maps_of_simpleenvs_load_with_the_same_moves(path):
    assert_as_in_simpleenvs(path)


def test_numbers_are_paid_as_in_simpleenvs(tmp_path):
    assert_as_in_simpleenvs(written(tmp_path, "# # # # #\n# S -10 G #\n# 2 . -1 #\n# # # # #\n"))


def assert_as_in_simpleenvs(path):
    def name(cell):
        return "r{}c{}".format(*cell)

    domain, env = grid(path), DiscreteRoomEnvironment(path)
    ours = transitions(domain)
    assert named(domain, domain.task.starts) == list(map(name, env.initial_states))
    assert named(domain, domain.task.goals) == list(map(name, env.terminal_states))
    for cell in env.generate_interaction_graph():
        for action in env.get_available_actions(cell):
            [((after, reward), _)] = env.get_successors(cell, [action])
            expected = name(after), round(reward, 9), env.is_state_terminal(after)
            assert ours[name(cell), domain.action_names[action]] == {expected: 1}


@pytest.mark.parametrize(
    "text",
    [
        MAP.replace("\n", "\r\n"),
        MAP.replace("\n", "\r"),
        "\ufeff" + MAP,
        MAP.lower(),
        "5,6\n" + MAP.replace("#", "X"),
        "5 x 6\n" + MAP,
        MAP.translate(str.maketrans("#.SG", "w-ag")),
        MAP.replace(".", "F"),
        "\n".join(",".join(row) + ",," for row in ROWS) + "\n,,,,,,,",
        "\n".join(map("; ".join, ROWS)),
        "\n".join(map(" ".join, ROWS)).replace(".", "0", 1),
        MAP.rstrip(),
        MAP.replace("\n", " \t\n"),
        "\n \n" + MAP.replace("\n", "\n\n"),
        "".join(f"    {row}\n" for row in ROWS),
        "\n".join(map("\t".join, ROWS)),
        "\n".join(map("   ".join, ROWS)),
        "\n".join(map("\xa0".join, ROWS)),
        "// A title\n" + MAP.replace("G#", "G#  // the goal"),
        "\n".join(row[1:-1] for row in ROWS[1:-1]),
        "\n".join(row[1:] for row in ROWS[:-1]),
    ],
)
def test_a_map_as_people_save_it_gives_the_same_domain(tmp_path, text):
    clean = grid(written(tmp_path, MAP))
    assert (clean.states, shortest_path(clean), named(clean, clean.task.goals)) == (10, 7, ["r1c4"])
    assert described(grid(written(tmp_path, text))) == described(clean)


def test_several_starts_and_goals_and_a_sealed_room(tmp_path):
    domain = grid(written(tmp_path, "S.G#..#S.G"))
    assert domain.state_names == ("r1c1", "r1c2", "r1c3", "r1c8", "r1c9", "r1c10")
    assert domain.task.start_probability.tolist() == [0.5, 0.5]
    assert named(domain, domain.task.goals) == ["r1c3", "r1c10"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nS..\n....\n...G\n", "line 2: the row has 3 cells, but others have 4"),
        ("S..\n\n.?.\n..G", "line 3, column 2: unknown character '.'"),
        ("S.5G", "column 3: '5' can be a reward only where"),
        ("S,,G", "column 2: '' is not one cell"),
        ("2,3\nS.G", "line 1: the size is given as 2,3, but the map has 1 rows of 3"),
        ("1 1 1\nS 0 G\n1 1 1", "mark walls with 0 or 1"),
        ("###", "only walls"),
        ("SHG", "goal r1c3 cannot be reached"),
        ("...", "no start and no goal.* domain.start=r1c1 domain.goal=r1c3"),
        ("S -1 .", "no goal"),
        ("#####\n#S G#\n#####", "line 2, .* A blank is not a cell"),
        ("..G", "no start"),
        ("S..", "no goal"),
        ("S#G", "goal r1c3 cannot be reached"),
        (" \n", "holds no map"),
        ("S" + "." * 2_000_000 + "G", "more than 2,000,000 states"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_map_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        grid(written(tmp_path, text))


def test_an_unreadable_map_is_refused(tmp_path):
    (tmp_path / "wide.txt").write_text(MAP, encoding="utf-16")
    for path, message in [("wide.txt", "not UTF-8"), ("absent.txt", "No such file"), (".", "directory")]:
        with pytest.raises(InputError, match=message):
            grid(tmp_path / path)
    with pytest.raises(InputError, match=r"domain\.path must be"):
        grid(3)


@pytest.mark.parametrize("seed", range(5))
def test_a_lake_has_the_moves_and_endings_of_frozen_lake(tmp_path, seed):
    rows = generate_random_map(6, seed=seed)
    theirs = gymnasium.make("FrozenLake-v1", desc=rows, is_slippery=False).unwrapped.P
    names = [f"r{row + 1}c{column + 1}" for row, column in np.ndindex(6, 6)]
    for hole in "H*":
        domain = grid(written(tmp_path, "\n".join(rows).replace("H", hole)))
        assert named(domain, domain.task.goals) == ["r6c6"]
        for (state, action), results in transitions(domain).items():
            if state != "r6c6":
                [(_, after, reward, ends)] = theirs[names.index(state)][
                    ["left", "down", "right", "up"].index(action)
                ]
                assert results == {(names[after], round(reward - 0.001, 9), ends): 1}


def test_named_cells_replace_the_marked_ones_even_in_another_part_of_the_map(tmp_path):
    domain = grid(written(tmp_path, "SG#.G."), start="r1c4", goal="r1c6")
    assert described(domain) == described(grid(written(tmp_path, "..#S.G")))


def test_rewards_can_stand_in_for_a_goal(tmp_path):
    domain = grid(written(tmp_path, "S 0.5 H"))
    assert transitions(domain)["r1c1", "right"] == {("r1c2", 0.499, False): 1}


def test_a_path_may_begin_at_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    expected = described(grid(written(tmp_path, MAP)))
    assert described(grid("~/input.txt")) == expected
