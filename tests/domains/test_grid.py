import pytest
from simpleenvs.envs.discrete_rooms.rooms import DiscreteRoomEnvironment

from skillexp.domains import grid
from skillexp.errors import InputError
from tests.domains.helpers import described, named, shipped_maps, shortest_path, transitions, written

ROWS = ["######", "#S.#G#", "#.#..#", "#....#", "######"]
MAP = "\n".join(ROWS) + "\n"


@pytest.mark.parametrize("path", shipped_maps(), ids=lambda path: path.stem)
def test_maps_of_simpleenvs_load_with_the_same_moves(path):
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
        ("S..\n\n.X.\n..G", "line 3, column 2: unknown character 'X'"),
        ("#####\n#S G#\n#####", "line 2: .* A blank is not a cell"),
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
