"""A replay is the stored trial, or says that it is not."""

import csv
import importlib
import shutil
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

import skillexp as sx
from skillexp.cli import heading, plan
from skillexp.stored.remake import LOGGED_OBJECTS
from tests.analysis.helpers import texts_of
from tests.cli.helpers import ROOT, command, write
from tests.random_domains import corridor
from tests.stored.helpers import logged, notebook, own_module, stored_files

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

BLOCKS = (
    "SIZE = 3\n\n\ndef find(graph, rng):\n    return [[state // SIZE for state in range(graph.states)]]\n"
)


def changed(*arguments, match, **settings):
    with pytest.warns(UserWarning, match=match):
        replayed = sx.replay(*arguments, **settings)
    assert not replayed.original
    return replayed


def test_the_command_replays_the_worst_trial(main_job):
    shutil.copytree(main_job, ".", dirs_exist_ok=True)
    (run,) = sx.load_runs(filter="attributes.run_name = 'hanoi louvain'").values()
    shown = command([sys.executable, ROOT / "replay.py", "run=hanoi louvain", "trial=worst"]).stdout
    (folder,) = Path("replays").iterdir()
    means = run.eval_return.mean(axis=1)
    assert means[int(folder.name.rpartition("_")[2])] == means.min() and "It is the original" in shown
    assert {path.name for path in folder.iterdir()} == {
        "trial.png",
        "hierarchy.png",
        "hierarchy.csv",
        "episode.csv",
    }
    steps = list(csv.DictReader((folder / "episode.csv").read_text().splitlines()))
    assert (steps[0]["state"], steps[-1]["next_state"]) == ("AAAA", "CCCC")

    ranked = [sx.replay(run.run.id[:6], rank).progress.own.mean() for rank in ("best", "median")]
    assert ranked == pytest.approx([means.max(), np.sort(means)[20]])
    for arguments, message in [(("hanoi louvain", 40), "from 0 to 39"), (("hanoi",), "hanoi graphwave")]:
        with pytest.raises(sx.InputError, match=message):
            sx.replay(*arguments)


@pytest.mark.parametrize(
    "settings",
    [
        {"task": "each_goal", "skills": sx.Skills("macro_q", budget=5)},
        {"task": "random", "model": "learned", "change": sx.DoorChange(times=1)},
    ],
)
def test_a_later_trial_is_replayed_exactly(empty_store, settings):
    result, run_id = logged(sx.domains.four_rooms(slip=0.1), "louvain", **settings)
    replayed = sx.replay(run_id, 2)
    assert replayed.original and replayed.task.goals[0] == result.goal[2] != result.goal[0]
    assert np.array_equal(replayed.progress.own, result.eval_return[2])
    assert bool(replayed.snapshots) == ("model" in settings)
    # Each step is a visit, and so is the start of each episode.
    assert (
        replayed.visits.sum() - replayed.visits[replayed.task.starts].sum()
        < result.train_steps[-1]
        < replayed.visits.sum()
    )
    assert np.array_equal(sx.replay(run_id).values, result.first.values)


def test_an_edited_module_is_named_and_the_stored_one_runs_only_when_asked(empty_store):
    with own_module("mine", BLOCKS) as mine:
        result, run_id = logged(corridor(12), mine.find)
        assert sx.replay(run_id).original
        write("mine.py", BLOCKS + "# a comment\n")
        changed(run_id, match="mine.py has changed on disk")
        importlib.reload(mine)
        assert changed(run_id, match="may not be the original.*in mine.py").same_curves
        write("mine.py", BLOCKS.replace("3", "6"))
        importlib.reload(mine)
        replayed = changed(run_id, match="is not the original.*method has changed")
        assert any("not the original" in text for text in texts_of(sx.draw_trial(replayed)))
        replayed = sx.replay(run_id, stored_code=True)
        assert replayed.original and np.array_equal(replayed.values, result.first.values)
        assert sys.modules["mine"] is mine


@pytest.mark.parametrize("edited", [False, True])
def test_an_upgraded_library_is_named_and_hides_no_change_in_skillexp(empty_store, monkeypatch, edited):
    def earlier(name):
        return "0.1.0" if name == "igraph" else version(name)

    with monkeypatch.context() as then:
        then.setattr(heading, "version", earlier)
        then.setattr(plan.code_digest, "__defaults__", (earlier,))
        if edited:
            then.setattr(plan, "package_digest", lambda: "other code")
        run_id = logged(sx.domains.hanoi(2), "louvain")[1]
    with pytest.warns(UserWarning, match=f"igraph went from 0.1.0 to {version('igraph')}") as caught:
        sx.replay(run_id)
    assert ("the code of skillexp has changed" in str(caught[0].message)) == edited


def test_a_changed_input_is_named(empty_store):
    write("map.txt", "S.....G\n")
    result = logged(sx.domains.grid("map.txt"), "louvain")[0]
    (without_copy,) = sx.log(result, "small", keep_megabytes=0).values()
    write("map.txt", "S....G\n")
    assert changed(next(iter(sx.load_runs())), match="map.txt has changed.*own copy").same_curves
    assert not changed(without_copy, match="is not the original.*map.txt has changed").same_curves
    Path("map.txt").unlink()
    with pytest.raises(sx.InputError, match=r"map\.txt"):
        sx.replay(without_copy)


def test_chance_outside_the_seed_does_not_pass_for_the_original(empty_store):
    write("size", "2")
    with own_module("mine", BLOCKS.replace("// SIZE", "// int(open('size').read())")) as mine:
        run_id = logged(corridor(12), mine.find)[1]
        write("size", "6")
        assert changed(run_id, match="no change was found").changes == ()


CELL = """
import numpy as np
from collections import defaultdict
from typing import NamedTuple
SIZE, UNUSED = 3, 'private'
class Sizes(NamedTuple):
    block: int = SIZE
def block(state):
    return state // Sizes().block
def find(graph, rng, shift=0):
    return [np.array([block(state + shift) for state in range(graph.states)])]
class Restless:
    def __init__(self, rng):
        self.rng, self.count = rng, defaultdict(int)
    def act(self, state, choices):
        return choices[self.rng.integers(len(choices))]
    def observe(self, transition):
        self.count[transition.choice] += 1
    def greedy(self, state, choices, rng):
        return max(choices, key=self.count.__getitem__)
"""


def test_a_notebooks_code_is_kept_by_the_definition(empty_store):
    with notebook() as cell:
        main = cell(CELL)
        result, run_id = logged(corridor(12), partial(main.find, shift=1), agent=main.Restless, trials=2)
        assert sx.replay(run_id, 1).original
        cell("def block(state):\n    return state // 6\n")
        changed(run_id, match="method has changed")
    source = (stored_files(run_id) / "source/method/__main__.py").read_text()
    assert "def block" in source and "private" not in source and "Restless" not in source
    LOGGED_OBJECTS.clear()  # as in another session
    with pytest.raises(sx.InputError, match="stored_code=true"):
        sx.replay(run_id)
    replayed = sx.replay(run_id, stored_code=True)
    assert replayed.original and replayed.agent.count == result.first.agent.count
    assert "Its values" not in texts_of(sx.draw_trial(replayed))


def test_text_that_a_notebook_read_is_not_stored(empty_store):
    write("pin", "hunter2")
    with notebook() as cell:
        main = cell("from pathlib import Path\nPIN, MODE = Path('pin').read_text(), 'fast'")
        run_id = logged(corridor(4), cell("def find(graph, rng):\n    assert PIN and MODE").find)[1]
        assert main.PIN == "hunter2"
    source = (stored_files(run_id) / "source/method/__main__.py").read_text()
    assert "MODE = 'fast'" in source and "hunter2" not in source
    with pytest.raises(sx.InputError, match="uses PIN, of type str, which was not stored"):
        sx.replay(run_id, stored_code=True)


def test_a_lambda_is_found_in_its_session_and_must_be_given_in_another(empty_store):
    def blocks(size):
        return lambda graph, rng: [np.arange(graph.states) // size]

    run_id = logged(corridor(12), blocks(3))[1]
    assert sx.replay(run_id, 1).original
    LOGGED_OBJECTS.clear()
    with pytest.raises(sx.InputError, match=r"method=…"):
        sx.replay(run_id)
    assert sx.replay(run_id, method=blocks(3)).original
    changed(run_id, method=blocks(4), match="method has changed")
    changed(run_id, method="louvain", match="method was replaced")


ENVIRONMENT = """
import gymnasium
gymnasium.register("Short-v0", "gymnasium.envs.classic_control:MountainCarEnv", max_episode_steps=50)
def coarse(observation):
    return round(observation[0] * 20), bool(observation[1] > 0)
"""


def test_a_run_in_an_environment_is_loaded_and_replayed(empty_store):
    with own_module("cars", ENVIRONMENT) as cars:
        domain, short = sx.domains.gymnasium("cars:Short-v0"), sx.Training(epochs=2, epoch_steps=200)
        result, run_id = logged(domain, "primitive", abstraction=cars.coarse, training=short)
        LOGGED_OBJECTS.clear()
        replayed = sx.replay(run_id, 0)
    assert replayed.original and len(replayed.episode.points) == 1 + 50
    assert (stored_files(run_id) / "source/domain/cars.py").read_text() == ENVIRONMENT
    loaded = sx.load_runs()[run_id]
    assert loaded.regret is None and loaded.first.policy == result.first.policy == replayed.policy
    assert np.array_equal(
        loaded.first.domain.layout.backdrop.points, result.first.domain.layout.backdrop.points
    )
    with pytest.raises(sx.InputError, match="cannot act in its environment"):
        sx.play(loaded.first)


@pytest.mark.parametrize("target", ["os.mkdir", "mine.os.mkdir", "skillexp.tracking.unsent.os.mkdir"])
def test_a_configuration_cannot_call_what_it_likes(empty_store, target):
    with own_module("mine", "import os\n" + BLOCKS) as mine:
        run_id = logged(corridor(4), mine.find)[1]
        LOGGED_OBJECTS.clear()
        config = stored_files(run_id) / "config.yaml"
        nested = f"_target_: mine.find\n  size: {{_target_: {target}, path: made}}"
        config.write_text(config.read_text().replace("_target_: mine.find", nested))
        with pytest.raises(sx.InputError, match=f"needs {target}"):
            sx.replay(run_id)
    assert not Path("made").exists()


@pytest.mark.parametrize(("format", "cause"), [(1, "skillexp"), (2, r"numpy went from 2\.4\.6")])
def test_runs_of_earlier_code_give_their_curves_and_say_that_the_code_is_another(format, cause):
    shutil.copytree(ROOT / f"tests/tracking/format_{format}", ".", dirs_exist_ok=True)
    with own_module("my_method", (ROOT / "examples/my_method.py").read_text()):
        for run_id in sx.load_runs():
            assert changed(run_id, "worst", match=f"may not be the original.*{cause}").same_curves
