import pytest

from skillexp.domains import table
from skillexp.errors import InputError
from tests.domains.helpers import described, named, transitions, written

HEADER = "state,action,next_state,reward,probability,terminal\n"
ROWS = "a,go,b,-0.5,0.75,false\na,go,a,-1,0.25,false\nb,go,c,2,1,true\nb,back,a,0,1,false\n"
TABLE = HEADER + ROWS


def load(folder, text, start="a"):
    return table(written(folder, text, "table.csv"), start)


def test_a_table_gives_its_transitions(tmp_path):
    domain = load(tmp_path, TABLE)
    assert transitions(domain) == {
        ("a", "go"): {("b", -0.5, False): 0.75, ("a", -1, False): 0.25},
        ("b", "go"): {("c", 2, True): 1},
        ("b", "back"): {("a", 0, False): 1},
    }
    assert domain.schedule.evaluation_mode == "episode"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";").replace(".", ","),
        "sep=;\n" + TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", " , "),
        TABLE.replace("\n", ",,\n") + ",,,,,,,\n\n",
        "My model,,\n\n" + TABLE,
        "".join(f",{line}\n" for line in TABLE.splitlines()),
        "".join('"' + line.replace(",", '","') + '"\n' for line in TABLE.splitlines()),
        HEADER.title().replace("_", " ") + ROWS.replace("false", "FALSE").replace("true", "TRUE"),
        HEADER + ROWS.replace("false", "").replace("true", "x"),
        HEADER + ROWS.replace(",1,false", "").replace("false", "0").replace("true", "1"),
        HEADER + ROWS.replace("0.75", "75%").replace("0.25", "1/4").replace("-", "−"),
        HEADER.replace("\n", ",note\n") + ROWS.replace("\n", ',"two,\nlines"\n'),
    ],
)
def test_a_table_as_spreadsheets_save_it_gives_the_same_domain(tmp_path, text):
    assert described(load(tmp_path, text)) == described(load(tmp_path, TABLE))


def test_a_state_without_rows_is_an_ending(tmp_path):
    domain = load(tmp_path, "state,action,next_state,reward\nNA,go,null,1\nlost,go,NA,0\n", "NA")
    assert transitions(domain) == {("NA", "go"): {("null", 1, True): 1}}


@pytest.mark.parametrize(
    ("start", "expected"), [(1, ["1"]), (True, ["TRUE"]), (["TRUE", 1, 1], ["TRUE", "1"]), ("01", ["01"])]
)
def test_starts_are_found_as_the_command_line_gives_them(tmp_path, start, expected):
    rows = "".join(f"{state},go,end,1\n" for state in ("TRUE", "1", "01"))
    domain = load(tmp_path, "state,action,next_state,reward\n" + rows, start)
    assert named(domain, domain.task.starts) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("0.75", "0.5"), "action go in state a sum to 0.75"),
        (TABLE.replace("0.75", "75"), "line 2: probability is 75"),
        (TABLE.replace("0.75", "0").replace("0.25", "0"), "line 2: .* sum to 0"),
        (TABLE.replace(",2,", ",two,"), "line 4: reward is 'two'"),
        (TABLE.replace(",2,", ",,"), "line 4: reward is empty"),
        (TABLE.replace(",2,", ",inf,"), "line 4: reward is 'inf'"),
        (TABLE.replace(",2,", ',"2,000",'), "line 4: .* thousands or decimals"),
        (TABLE.replace("-0.5", "-0,5"), "line 2: 7 cells under 6 columns"),
        (TABLE.replace("true", "maybe"), "line 4: terminal is 'maybe'"),
        (HEADER + "\n" + ROWS + "b,jump\n", "line 7: next_state is empty"),
        (TABLE.replace("go,b", "go,B"), "line 2: 'B' looks like the state 'b'"),
        (TABLE.replace("b,back", "B.,back"), "line 5: 'B.' looks like the state 'b'"),
        (TABLE.replace("a,go,a", "a,Go,a"), "line 3: 'Go' looks like the action 'go'"),
        (TABLE.replace("terminal", "done"), "column done. Name it terminal"),
        (TABLE.replace("reward", "cost"), "no column reward"),
        (TABLE.replace("terminal", "state"), "two columns are named state"),
        (HEADER.replace("\n", ",note\n") + ROWS.replace("true", 'true,"open'), "line 4: .* quotes in pairs"),
        (HEADER, "no rows"),
        ("", "no column state"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize(
    ("start", "message"), [(None, "must name"), ([], "must name"), ("z", "no state 'z'"), ("c", "no actions")]
)
def test_a_bad_start_is_refused(tmp_path, start, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, TABLE, start)


def chance_table(chances):
    return HEADER + "".join(f"a,go,s{row},0,{chance},\n" for row, chance in enumerate(chances))


@pytest.mark.parametrize("decimals", [2, 3, 5])
@pytest.mark.parametrize("parts", [3, 6, 7, 9])
def test_rounded_probabilities_become_the_fractions_that_they_stand_for(tmp_path, parts, decimals):
    domain = load(tmp_path, chance_table([round(1 / parts, decimals)] * parts))
    assert domain.dynamics.probability == pytest.approx([1 / parts] * parts, abs=1e-15)


@pytest.mark.parametrize("chances", [[0.3] * 3, [0.5, 0.49], [0.332] * 3, [0.03] * 30, [0.999], [0.7, 0.4]])
def test_a_sum_that_rounding_cannot_explain_is_refused(tmp_path, chances):
    with pytest.raises(InputError, match=f"sum to {sum(chances):.4g}"):
        load(tmp_path, chance_table(chances))


def test_a_start_is_never_a_state_that_only_looks_like_it(tmp_path):
    text = "state,action,next_state,reward\n1.1,go,1.10,0\n1.10,go,Hall,0\nHall,go,1.1,1\n"
    for name in ("1.1", "1.10"):
        domain = load(tmp_path, text, name)
        assert named(domain, domain.task.starts) == [name]
    for start, message in [(1.1, "may be '1.1' or '1.10'"), ("1.100", "no state"), ("hall", "mean 'Hall'")]:
        with pytest.raises(InputError, match=message):
            load(tmp_path, text, start)


def test_an_accent_is_the_same_as_one_character_or_two(tmp_path):
    one, two = "caf\u00e9", "cafe\u0301"
    domain = load(tmp_path, f"state,action,next_state,reward\n{one},wait,{two},1\n", two)
    assert transitions(domain) == {(one, "wait"): {(one, 1, False): 1}}
