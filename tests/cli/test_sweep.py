"""Which runs a command comes to, and what they are called."""

from pathlib import Path

import pytest

from skillexp.cli.heading import differing_keys, run_name
from skillexp.cli.plan import config_file
from skillexp.cli.summary import command_text
from tests.cli.helpers import ROOT, jobs_of, plans_of, write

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


def names_of(arguments):
    plans = plans_of(*arguments.split())
    return [run_name(plan, differing_keys(plans)) for plan in plans]


def test_names_begin_with_what_differs_and_leave_out_defaults():
    assert names_of("-m trials=3 method=graphwave,louvain wavelet.scale=0.25,0.5,1") == [
        "graphwave wavelet.scale=0.25 four_rooms trials=3",
        "graphwave four_rooms trials=3",
        "graphwave wavelet.scale=1.0 four_rooms trials=3",
        "louvain four_rooms trials=3",
    ]
    # With slips the default discount is another, which is no more worth a word.
    assert names_of("-m domain.slip=0,0.1") == [
        "four_rooms graphwave",
        "domain.slip=0.1 four_rooms graphwave",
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
        "domain.disks=2 hanoi graphwave wavelet.scale=3.0 trials=2",
        "domain.disks=3 hanoi graphwave wavelet.scale=3.0 trials=2",
    ]
    assert names_of("-cd conf experiment=mine domain=taxi method=louvain") == ["taxi louvain trials=7"]


def test_a_preset_as_windows_saves_it():
    write("conf/experiment/mine.yaml", PRESET)
    clean = names_of("-cd conf experiment=mine")
    Path("conf/experiment/mine.yaml").write_text(PRESET, encoding="utf-8-sig", newline="\r\n")
    assert names_of("-cd conf experiment=mine") == clean
    Path("conf/experiment/mine.yaml").write_text(PRESET, encoding="utf-16")
    with pytest.raises(SystemExit, match="experiment=mine is not UTF-8"):
        names_of("-cd conf experiment=mine")


def test_a_preset_in_hydras_own_form():
    sweeper = "hydra: {mode: MULTIRUN, sweeper: {params: {seed: '1,2'}}}"
    write(
        "conf/experiment/mine.yaml", f"# @package _global_\ndefaults: [override /domain: hanoi]\n{sweeper}\n"
    )
    assert names_of("-cd conf experiment=mine") == ["seed=1 hanoi graphwave", "seed=2 hanoi graphwave"]


@pytest.mark.parametrize(
    "line", ["agent: {alhpa: 1}", "sweep: domain.sise=3", "sweep: {a: {b: c}}", "sweep: a='b"]
)
def test_a_wrong_preset_is_refused(line):
    write("conf/experiment/mine.yaml", f"# @package _global_\n{line}\n")
    with pytest.raises(SystemExit):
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
        "method=primitive task=random seed=3 tracking.experiment=1.10",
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
    assert (second.identity, second.params, second.own_code) == (first.identity, first.params, {})


def test_a_saved_configuration_refuses_a_changed_file():
    write("map.txt", "S..G\n")
    write("saved/config.yaml", config_file(plans_of("domain=grid", "domain.path=map.txt")[0]))
    write("map.txt", "S...G\n")
    with pytest.raises(SystemExit, match="not the file that this run used"):
        plans_of("-cd", "saved", "-cn", "config")
    assert plans_of("-cd", "saved", "-cn", "config", "~domain._sha256_")


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("size: 1", "needs a line such as `_target_"),
        ("_target_: absent.find", "Cannot load absent.find"),
        ("_target_: mine.find\nsize: {_target_: mine.absent}", "mine.absent"),
        ("_target_: mine.find", "missing a required argument: 'size'"),
        ("_target_: mine.find\nsise: 1", "Did you mean method.size"),
    ],
)
def test_a_wrong_file_for_a_users_method(file, message):
    write("mine.py", "def find(graph, rng, size): pass\n")
    write("conf/method/mine.yaml", file)
    with pytest.raises(SystemExit, match=message):
        plans_of("-cd", "conf", "method=mine")


def test_a_users_option_has_the_defaults_of_its_own_file():
    write("mine.py", "def find(graph, rng, gamma, size, depth=2): pass\n")
    write("conf/method/mine.yaml", "_target_: mine.find\ngamma: 0.95\n")
    write("conf/agent/bold.yaml", "defaults: [option_q, _self_]\nepsilon: 0.5\n")
    overrides = "method=mine,eigenoptions method.gamma=0.9 +method.size=1 +method.depth=3 agent=bold"
    mine, theirs = plans_of("-cd", "conf", *overrides.split(), "training.epochs=7", "agent.alpha=0.1")
    assert (mine.defaults["method.gamma"], theirs.defaults["method.gamma"]) == ("0.95", "0.9")
    assert (mine.defaults["method.depth"], mine.defaults.get("method.size")) == ("2", None)
    assert (mine.params["agent"], mine.defaults["agent"], mine.defaults["agent.epsilon"]) == (
        "bold",
        "option_q",
        "0.5",
    )
    assert (mine.defaults["training.epochs"], mine.defaults["agent.alpha"]) == ("100", "0.4")
    assert (list(mine.own_code), theirs.own_code) == (["method"], {})


def test_another_target_under_one_name_is_other_code():
    codes = []
    for target in ("label_propagation", "edge_betweenness"):
        write("conf/method/mine.yaml", f"_target_: skillexp.discovery.{target}\n")
        codes.append(plans_of("-cd", "conf", "method=mine")[0].own_code["method"])
    assert codes[0] != codes[1]


def test_identity_follows_the_arrays_of_a_domain():
    write(
        "mine.py", "import os, skillexp\ndef make(): return skillexp.domains.hanoi(int(open('disks').read()))"
    )
    write("conf/domain/mine.yaml", "_target_: mine.make\n")
    plans = []
    for disks in "232":
        write("disks", disks)
        plans += plans_of(
            "-cd", "conf", "domain=mine", "training.epochs=5", "training.epoch_steps=9", "evaluation.steps=9"
        )
    assert plans[0].params == plans[1].params
    assert plans[0].identity == plans[2].identity != plans[1].identity


def test_a_task_is_chosen_on_a_domain_whose_function_takes_none():
    write("mine.py", "import skillexp\ndef make(): return skillexp.domains.hanoi(2)\n")
    write("conf/domain/mine.yaml", "_target_: mine.make\n")
    plans = plans_of("-cd", "conf", "domain=mine,hanoi", "domain.disks=2", "domain.goal=null,BB")
    checksums = {(plan.params["domain"], plan.params.get("domain.goal")): plan.checksum for plan in plans}
    assert checksums["mine", "BB"] == checksums["hanoi", "BB"] != checksums["mine", None]


def test_only_settings_of_the_agents_stage_share_skills():
    plans = plans_of(
        "agent.alpha=0.1,0.2", "task=default,random", "trials=1,2", "seed=0,1", "skills.depth=1,2"
    )
    assert (len(plans), len({plan.stages for plan in plans})) == (32, 4)


def test_a_preset_sets_the_agent_without_a_package_line():
    write("conf/experiment/mine.yaml", "agent: {alpha: 0.2}\ntrials: 3\n")
    assert names_of("-cd conf experiment=mine") == ["four_rooms graphwave agent.alpha=0.2 trials=3"]


def test_a_configuration_of_format_1_is_repeated_and_changed():
    folder = next((ROOT / "tests/tracking/format_1").glob("mlruns/*/*/artifacts/hierarchy.csv")).parent
    (plan,) = plans_of("-cd", str(folder), "-cn", "config", "agent.epsilon_decay=0.5")
    wanted = {"method": "louvain", "agent": "option_q", "agent.alpha": "0.4", "agent.epsilon_decay": "0.5"}
    assert plan.params.items() >= wanted.items()


def test_mappings_are_merged_and_items_are_set():
    write("conf/method/mine.yaml", "_target_: mine.find\nsizes: [1, 2]\ndeep: {a: {b: 1, c: 2}}\n")
    (job,) = jobs_of(
        *("-cd", "conf", "method=mine", "method.sizes.0=9", "method.deep={a:{b:3}}"),
        *("agent={alpha:0.2}", "agent={epsilon:0.3}", "domain=gymnasium", "domain.id=FrozenLake-v1"),
        *("domain.kwargs={is_slippery:false}", "domain.kwargs={map_name:8x8}"),
    )
    assert (job["method"]["sizes"], job["method"]["deep"]) == ([9, 2], {"a": {"b": 3, "c": 2}})
    assert (job["agent"]["alpha"], job["agent"]["epsilon"]) == (0.2, 0.3)
    assert job["domain"]["kwargs"] == {"is_slippery": False, "map_name": "8x8"}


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
    text = command_text("train", ["seed=1", argument])
    assert "hunter2" not in text
    assert "seed=1" in text
