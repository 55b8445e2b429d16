"""Which runs a command comes to, and what they are called."""

import sys
from pathlib import Path

import pytest

from skillexp.cli.code import make_importable
from skillexp.cli.messages import command_text
from skillexp.cli.plan import config_file, make_plan
from skillexp.cli.train import distinct_runs
from skillexp.errors import InputError
from tests.cli.helpers import jobs_of, write

PRESET = """\
# @package _global_
trials: 7
sweep:
  domains:
    - domain=maze domain.size=4,5
    - domain=hanoi domain.disks=2,3
  methods:
    - method=graphwave wavelet.scale=1,2
    - method=primitive
"""


def plans_of(*arguments):
    return [plan for _, plan in distinct_runs(jobs_of(*arguments))]


def names_of(arguments):
    return [plan.name for plan in plans_of(*arguments.split())]


@pytest.fixture
def own_code(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    make_importable([])
    yield
    for name in ("mine", "my_part"):
        sys.modules.pop(name, None)


def test_names_say_what_differs():
    assert names_of("-m trials=3 method=graphwave,louvain wavelet.scale=0.25,0.5,1") == [
        "four_rooms graphwave wavelet.scale=0.25 trials=3",
        "four_rooms graphwave wavelet.scale=0.5 trials=3",
        "four_rooms graphwave wavelet.scale=1.0 trials=3",
        "four_rooms louvain trials=3",
    ]


@pytest.mark.parametrize(
    ("arguments", "runs"),
    [
        ("skills.budget=5,6", 1),
        ("skills=macro_q skills.budget=5,6", 2),
        ("method=primitive skills=planned,macro_q skills.depth=1,2 agent.n_step=true,false", 1),
        ("method=eigenoptions skills.structure=flat,hierarchical skills=planned,macro_q", 1),
        ("method=graphwave,random louvain.resolution=1,2", 4),
        ("method=graphwave,random clustering.levels=[9,3] louvain.resolution=1,2", 2),
        ("method=random clustering.linkage=ward,average", 1),
        ("method=louvain clustering.levels=[9,3],[8,2] louvain.resolution=1,2", 2),
        ("threads=1,2 force=true,false", 1),
        ("agent.gamma=1,1.0 domain.slip=0,0.0 training.epochs=null,100", 1),
        ("domain=hanoi,four_rooms domain.disks=2,3", 3),
        ("task=glob(*) tracking.experiment=a,2024", 6),
    ],
)
def test_only_used_settings_make_runs_differ(arguments, runs):
    assert len(plans_of("-m", *arguments.split())) == runs


def test_the_papers_preset():
    plans = plans_of("experiment=paper")
    assert len({(plan.params["domain"], plan.params["method"]) for plan in plans}) == len(plans) == 12
    assert {plan.params["skills"] for plan in plans if plan.params["method"] != "primitive"} == {"macro_q"}


def test_a_preset_crosses_its_parts_and_yields_to_the_command_line():
    write("conf/experiment/mine.yaml", PRESET)
    assert len(names_of("-cd conf experiment=mine")) == 4 * 3
    assert names_of("-cd conf +experiment=mine domain=hanoi wavelet.scale=3 method=graphwave trials=2") == [
        "hanoi graphwave domain.disks=2 trials=2 wavelet.scale=3.0",
        "hanoi graphwave domain.disks=3 trials=2 wavelet.scale=3.0",
    ]
    assert names_of("-cd conf experiment=mine domain=taxi method=louvain") == ["taxi louvain trials=7"]


def test_a_preset_as_windows_saves_it():
    write("conf/experiment/mine.yaml", PRESET)
    clean = names_of("-cd conf experiment=mine")
    Path("conf/experiment/mine.yaml").write_text(PRESET, encoding="utf-8-sig", newline="\r\n")
    assert names_of("-cd conf experiment=mine") == clean
    Path("conf/experiment/mine.yaml").write_text(PRESET, encoding="utf-16")
    with pytest.raises(InputError, match="experiment=mine is not UTF-8"):
        names_of("-cd conf experiment=mine")


def test_a_preset_in_hydras_own_form():
    sweeper = "hydra: {mode: MULTIRUN, sweeper: {params: {seed: '1,2'}}}"
    write(
        "conf/experiment/mine.yaml", f"# @package _global_\ndefaults: [override /domain: hanoi]\n{sweeper}\n"
    )
    assert names_of("-cd conf experiment=mine") == ["hanoi graphwave seed=1", "hanoi graphwave seed=2"]


@pytest.mark.parametrize(
    "line", ["agent: {alhpa: 1}", "sweep: domain.sise=3", "sweep: {a: {b: c}}", "sweep: a='b"]
)
def test_a_wrong_preset_is_refused(line):
    write("conf/experiment/mine.yaml", f"# @package _global_\n{line}\n")
    with pytest.raises(InputError):
        plans_of("-cd", "conf", "experiment=mine")


def test_identity_follows_the_bytes_of_an_input_file():
    identities = []
    for text in ("S..G\n", "S...G\n", "S..G\n"):
        write("map.txt", text)
        identities.append(plans_of("domain=grid", "domain.path=map.txt")[0].identity)
    assert identities[0] == identities[2] != identities[1]


@pytest.mark.parametrize(
    "arguments",
    [
        "method=primitive task=random seed=3",
        "skills=macro_q clustering.levels=[9,3] wavelet.scale=[0.5,1] agent.epsilon=1e-7",
        "domain=gymnasium domain.id=FrozenLake-v1 domain.kwargs.map_name='8x8'",
        r"domain=grid domain.path='\${1e3}' method=eigenoptions",
    ],
)
def test_a_saved_configuration_is_the_same_run(arguments):
    write("${1e3}", "S..G\n")
    (first,) = plans_of(*arguments.split())
    write("saved/config.yaml", config_file(first))
    (second,) = plans_of("--config-dir", "saved", "--config-name", "config", "force=true")
    assert (second.identity, second.params, second.own_code) == (first.identity, first.params, False)


def test_a_saved_configuration_refuses_a_changed_file():
    write("map.txt", "S..G\n")
    write("saved/config.yaml", config_file(plans_of("domain=grid", "domain.path=map.txt")[0]))
    write("map.txt", "S...G\n")
    with pytest.raises(InputError, match="not the file that this run used"):
        plans_of("-cd", "saved", "-cn", "config")
    assert plans_of("-cd", "saved", "-cn", "config", "~domain._sha256_")


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("size: 1", "needs a line such as `_target_"),
        ("_target_: absent.find", "Cannot load absent.find"),
        ("_target_: mine.find", "missing a required argument: 'size'"),
        ("_target_: mine.find\nsise: 1", "Did you mean method.size"),
    ],
)
def test_a_wrong_file_for_a_users_method(file, message, own_code):
    write("mine.py", "def find(graph, rng, size): pass\n")
    write("conf/method/mine.yaml", file)
    with pytest.raises(InputError, match=message):
        plans_of("-cd", "conf", "method=mine")


def test_an_environment_that_gymnasium_does_not_ship_is_the_users_code(own_code):
    write(
        "mine.py",
        "import gymnasium\nfrom gymnasium.envs.toy_text import FrozenLakeEnv\n"
        "class Pond(FrozenLakeEnv): pass\ngymnasium.register('Pond-v0', Pond, max_episode_steps=50)\n",
    )
    own = [
        make_plan(jobs_of("domain=gymnasium", f"domain.id={id}")[0]).own_code
        for id in ("mine:Pond-v0", "Pond-v0")
    ]
    assert own == [True, True]


@pytest.mark.parametrize(
    "argument",
    [
        "tracking.uri=http://ada:hunter2@127.0.0.1:5000",
        "tracking.uri='postgresql://ada:a@b/hunter2@127.0.0.1/runs'",
        "tracking.uri='postgresql://127.0.0.1/runs?user=a@b&password=hunter2'",
        "hydra.launcher.setup=['export MLFLOW_TRACKING_PASSWORD=hunter2']",
        "+hydra.job.env_set.KEY=hunter2",
    ],
)
def test_the_stored_command_has_no_credentials(argument):
    text = command_text(["seed=1", argument])
    assert "hunter2" not in text
    assert "seed=1" in text
