"""Results pass both ways between Python and a real store."""

import pickle
import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import skillexp as sx
from skillexp.cli.config import TopLevel, Tracking
from skillexp.own_code import code_of
from skillexp.stored.log import _plan
from skillexp.tracking.kept_source import without_secrets
from tests.cli.helpers import ROOT, plans_of, statuses, write
from tests.random_domains import corridor
from tests.stored.helpers import QUICK, logged, notebook, own_module, stored_files

WIDE = partial(sx.discovery.graphwave, wavelet=sx.Wavelet(scale=2))


def assert_same_trial(one, other):
    assert np.array_equal(one.values, other.values) and all(
        map(np.array_equal, one.skills, other.skills, strict=True)
    )
    assert (one.domain.checksum, one.policy) == (other.domain.checksum, other.policy)
    assert np.array_equal(one.hierarchy.labels, other.hierarchy.labels)
    assert np.array_equal(one.task.goals, other.task.goals)


def test_results_come_back_whole_and_the_analysis_reads_them(empty_store):
    domain = sx.domains.four_rooms()
    results = sx.compare(domain, {"louvain": "louvain", "wide": WIDE}, task="random", **QUICK)
    results["grown"] = sx.run(domain, "louvain", model="learned", change=sx.DoorChange(times=1), **QUICK)
    ids = sx.log(results, "notebook")
    loaded = sx.load_runs("notebook")
    assert list(loaded) == list(ids.values())
    for label, result in results.items():
        back = loaded[ids[label]]
        for name, value in vars(result).items():
            if name not in ("domain", "first", "recipes"):
                np.testing.assert_equal(getattr(back, name), value, name)
        assert (back.domain.checksum, back.regret) == (domain.checksum, result.regret)
        assert np.array_equal(back.domain.layout.positions, domain.layout.positions)
        assert_same_trial(back.first, result.first)
    assert (
        loaded[ids["wide"]].name.startswith("wide ") and loaded[ids["wide"]].params["wavelet.scale"] == "2.0"
    )

    regrets = {label: pytest.approx(result.regret) for label, result in results.items()}
    table = sx.load_results(experiment="notebook")
    assert dict(zip(table["method"], table["regret"], strict=True)) == regrets
    assert sx.summarize(loaded)["regret"].tolist() == list(regrets.values())

    assert sx.log(results, "notebook") == ids and len(statuses()) == 3
    (copy,) = sx.log(loaded[ids["grown"]], "copies").values()
    assert_same_trial(sx.load_runs("copies")[copy].first, results["grown"].first)


@pytest.mark.parametrize(
    ("arguments", "domain", "method", "settings"),
    [
        (
            "method=primitive domain=maze domain.size=3 domain.slip=0",
            partial(sx.domains.maze, 3, slip=0),
            "primitive",
            {},
        ),
        (
            "domain=grid domain.path=map.txt method=covering method.pairs=1",
            partial(sx.domains.grid, Path("map.txt")),
            partial(sx.discovery.covering, pairs=np.int64(1)),
            {},
        ),
        (
            "domain=hanoi domain.disks=2 domain.goal=BB wavelet.scale=2 skills=macro_q agent.alpha=1",
            partial(sx.domains.hanoi, 2, goal="BB"),
            WIDE,
            {"skills": sx.Skills("macro_q"), "agent": sx.Agent(alpha=1)},
        ),
    ],
)
def test_python_and_the_command_make_the_same_run(arguments, domain, method, settings):
    write("map.txt", "S....G\n")
    (theirs,) = plans_of(*arguments.split(), "trials=3", "training.epochs=6")
    result = sx.run(domain(), method, **QUICK, **settings)
    ours = _plan(theirs.params["method"], result, vars(TopLevel()) | {"tracking": vars(Tracking())})
    assert (ours.params, ours.identity) == (theirs.params, theirs.identity)
    assert all(ours.defaults.get(key) == theirs.defaults.get(key) for key in ours.params)


def test_the_commands_runs_load_with_their_first_trial(main_job):
    shutil.copytree(main_job, ".", dirs_exist_ok=True)
    (loaded,) = sx.load_runs(filter="params.domain = 'hanoi' and params.method = 'louvain'").values()
    assert_same_trial(loaded.first, sx.run(sx.domains.hanoi(), "louvain", trials=1).first)
    assert loaded.train_return.shape == (40, 100)


@pytest.mark.parametrize("format", [1, 2])
def test_older_runs_load_with_the_numbers_that_they_stored(format):
    shutil.copytree(ROOT / f"tests/tracking/format_{format}", ".", dirs_exist_ok=True)
    loaded = sx.load_runs()
    assert sx.summarize(loaded)["regret"].tolist() == pytest.approx(
        [each.run.metrics["regret"] for each in loaded.values()]
    )
    for result in loaded.values():
        assert (result.domain.states, result.training.epochs, result.agent.alpha) == (27, 5, 0.4)
        with pytest.raises(sx.InputError, match="did not keep its first trial"):
            result.first  # noqa: B018


def test_the_size_limit_and_the_source_can_be_set(empty_store):
    with own_module(
        "mine", "def find(graph, rng):\n    return [[s // 3 for s in range(graph.states)]]\n"
    ) as mine:
        result = sx.run(corridor(60), mine.find, **QUICK)
        kept = []
        for number, settings in enumerate(
            [{}, {"keep_megabytes": 0.006}, {"keep_megabytes": 0, "keep_source": False}]
        ):
            (run_id,) = sx.log(result, f"limit {number}", **settings).values()
            kept.append(
                {path.name for path in stored_files(run_id).rglob("*")}
                & {"domain.npz", "trial.npz", "mine.py"}
            )
    assert kept == [{"domain.npz", "trial.npz", "mine.py"}, {"domain.npz", "mine.py"}, set()]


def test_source_is_kept_without_credentials_or_files_that_were_not_loaded(empty_store):
    write("unloaded.py", "PIN = 'hunter2'")
    text = "API_KEY = 'hunter2'\ndef find(graph, rng):\n    if rng is None:\n        import unloaded\n"
    with own_module("mine", text) as mine:
        folder = stored_files(logged(corridor(4), mine.find)[1])
    assert {path.name: path.read_text() for path in folder.rglob("*.py")} == {
        "mine.py": text.replace("hunter2", "***")
    }


def test_a_lazy_import_counts_as_a_plain_one():
    found = []
    for word in ("lazy ", ""):
        with own_module("sizes", "def size():\n    return 3\n"), notebook() as cell:
            del sys.modules["sizes"]
            main = cell(f"{word}from sizes import size\ndef find(graph, rng):\n    return size()")
            found.append(code_of(main.find))
    assert found[0] == found[1] and found[0].files.keys() == {"sizes.py", "__main__.py"}


@pytest.mark.parametrize("decorator", ["", "@dataclass"])
def test_a_class_is_the_same_code_on_any_line(decorator):
    def digest(gap, size):
        with notebook() as cell:
            text = f"from dataclasses import dataclass{gap}{decorator}\nclass Blocks:\n    size: int = {size}"
            return code_of(cell(text).Blocks()).digest

    assert digest("\n", 3) == digest("\n\n\n", 3) != digest("\n", 4)


def test_a_secret_argument_is_not_stored_and_no_object_breaks_a_run(empty_store):
    class Touchy:
        def __getattr__(self, name):
            raise RuntimeError(name)

    touchy = Touchy()
    _, run_id = logged(corridor(4), partial(lambda graph, rng, api_key: touchy and None, api_key="hunter2"))
    assert "method.api_key" in sx.load_runs()[run_id].params
    assert (
        b"hunter2" not in Path("mlflow.db").read_bytes() + (stored_files(run_id) / "config.yaml").read_bytes()
    )


@pytest.mark.parametrize(
    "line",
    [
        'os.environ["WANDB_API_KEY"] = "hunter2"',
        "os.environ.setdefault('MLFLOW_TRACKING_PASSWORD', 'hunter2')",
        "login(user='ada', password='hunter2')",
        "settings = {'client_secret': r'hunter2'}",
        'token: str | None = """\nhunter2\n"""',
        "# see postgresql://ada:hunter2@127.0.0.1/runs",
        "use('ghp_hunter2hunter2hunter2')",
    ],
)
def test_credentials_are_blanked(line):
    assert "hunter2" not in without_secrets(line)
    assert without_secrets(f"{line}\nkey = 'door'").endswith("\nkey = 'door'")


def test_a_result_of_a_lambda_can_be_pickled_and_logged_later(empty_store):
    result = pickle.loads(pickle.dumps(sx.run(corridor(4), lambda graph, rng: None, **QUICK)))
    sx.log({("corridor", "nothing"): result})
    assert sx.load_results()[["domain", "method"]].to_numpy().tolist() == [["corridor", "nothing"]]


def test_bad_input_is_refused_before_a_store_is_made(tmp_path):
    alone = sx.run(corridor(4), "primitive", only=1, **QUICK)
    for results, message in [([], "Give a Result"), ({"a": 1}, "must be a Result"), (alone, "trial 1 alone")]:
        with pytest.raises(sx.InputError, match=message):
            sx.log(results)
    assert not list(tmp_path.iterdir())
