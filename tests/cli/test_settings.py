"""Composing and checking configurations."""

import inspect
import sys
from dataclasses import fields

import pytest
from omegaconf import OmegaConf

from skillexp import catalog, domains, settings
from skillexp.cli.arguments import for_hydra, parse
from skillexp.cli.config import CONF, SECTIONS, TopLevel
from skillexp.cli.job import flatten
from tests.cli.helpers import TRAIN, command, jobs_of, plans_of, train, write

OPTIONS = sorted(f"{file.parent.name}={file.stem}" for file in CONF.glob("*/*.yaml") if file.stem != "tune")
OPTIONS += [f"{group}={name}" for group, options in settings.OPTIONS.items() for name in options]
REQUIRED = {
    "domain=grid": ["domain.path=map.txt"],
    "domain=gymnasium": ["domain.id=FrozenLake-v1"],
    "domain=table": ["domain.path=table.csv", "domain.start=a"],
    "agent=sarsa_lambda": ["domain=pinball"],
    "abstraction=auto": ["domain=pinball"],
    "abstraction=cells": ["domain=pinball"],
    "abstraction=exact": ["domain=gymnasium", "domain.id=Blackjack-v1"],
    "abstraction=minigrid": ["domain=gymnasium", "domain.id=MiniGrid-Empty-5x5-v0"],
    "change=phases": ["change.paths=[map.txt]"],
    "method=file": ["method.path=hierarchy.csv"],
}


@pytest.mark.parametrize("option", OPTIONS)
def test_every_option_builds(option):
    write("map.txt", "S..G\n")
    write("table.csv", "state,action,next_state,reward,terminal\na,go,b,1,true\na,stay,a,0,false\n")
    write("hierarchy.csv", "state,level_1\nr1c1,0\n")
    group, name = option.split("=")
    if group == "experiment":  # One domain and one task stand for the rest, which may be many.
        # Doors need a map, and study_defaults names a start that only its own table has.
        domain = "domain=two_rooms" if name in ("study_change", "study_defaults") else "domain=hanoi"
        others = domain, "task=random", "agent.n_step=true", "wavelet.scale=1"
        plans = plans_of(
            option, *(["domain=pinball"] if name in ("environments", "pinball_tuning") else others)
        )
        assert all(plan.params["training.epochs"].isdigit() for plan in plans) and plans
    else:
        chosen = {"model=auto": "known", "skills=auto": "planned", "abstraction=auto": "cells"}.get(
            option, name
        )
        assert plans_of(option, *REQUIRED.get(option, []))[0].params[group] == chosen


@pytest.mark.parametrize("file", sorted(CONF.glob("domain/*.yaml")), ids=lambda file: file.stem)
def test_a_domains_file_shows_its_functions_defaults(file):
    shown = OmegaConf.to_container(OmegaConf.load(file))
    parameters = inspect.signature(getattr(domains, file.stem)).parameters
    defaults = {
        name: "???" if item.default is item.empty else item.default for name, item in parameters.items()
    }
    assert shown.pop("_target_") == f"skillexp.domains.{file.stem}"
    task = {"start": None, "goal": None}
    assert shown | task == task | defaults


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("agent.alpha=2", "agent.alpha must be a number above 0, at most 1"),
        ("agent.alpha=fast", "agent.alpha must be"),
        ("agent.alhpa=1", "Did you mean agent.alpha"),
        ("++agent.alhpa=1", "Did you mean agent.alpha"),
        ("+agnet.alpha=1", "Did you mean agent.alpha"),
        ("domain=hanoi ++domain.diskz=3", "Did you mean domain.disks"),
        ("domain={diskz:3}", "domain.diskz is not a setting"),
        ("domain.disks=3", "not a setting of domain=four_rooms"),
        ("++method.scale=3", "not a setting of method=graphwave"),
        ("trials=0", "trials must be"),
        ("trials=2.5", "trials must be"),
        ("method=louvain wavelet.scale=-1", "wavelet.scale must be"),
        ("clustering.levels=[3,11]", "that decrease"),
        ("trails=3", "Did you mean trials"),
        ("agnet.alpha=1", "Did you mean agent.alpha"),
        ("model.rebuild=update", "model.rebuild needs model=learned"),
        ("agent=option", "agent must be one of dyna_q, option_q"),
        ("domain.goal=nowhere", "has no state"),
        ("domain=hanio", "domain must be one of .*hanoi"),
        ("experiment=papre", "experiment must be one of .*paper"),
        ("domain=grid", "Add domain.path="),
        ("domain=grid domain.path=none.txt", "Cannot read domain.path=none.txt"),
        ("domain=hanoi domain.disks=40", "Lower domain.disks"),
        ("method=covering method.pairs=-1", "method.pairs must be"),
        ("-m agent.alpha=0.5,2", "agent.alpha must be"),
        ("-m seed=range(1000000000)", "more than 100,000 jobs"),
        ("-m seed=range(1,2,0)", "Cannot sweep"),
        ("-m agent.alpha=interval(0,1)", "Cannot sweep"),
        ("clustering.levels=[9,3", "Cannot read"),
        ("trials", "Write key=value"),
        ("--config-dir nowhere", "nowhere. not found"),
    ],
)
def test_wrong_settings_are_refused_before_computing(arguments, message):
    with pytest.raises(SystemExit, match=message):
        plans_of(*arguments.split())


@pytest.mark.parametrize(
    "text",
    [
        "my map (2).txt",
        "Räume.txt",
        "a<b&c",
        "=1+1",
        "it's",
        "x(1)",
        "2024",
        "2027_01_02",
        "1.10",
        "007",
        "true",
    ],
)
def test_text_needs_no_second_layer_of_quotes(text):
    write(text, "S..G\n")
    (plan,) = plans_of("domain=grid", f"domain.path={text}", f"tracking.experiment={text}")
    assert plan.params["domain.path"] == plan.place[1] == text


@pytest.mark.parametrize(
    "value", ["params.method = 'a b'", 'tags.`x.y` = "it\'s"', "louvain (a=1, b=2)", "2024"]
)
def test_a_filter_needs_only_the_shells_quotes(value):
    assert parse(for_hydra(f"filter={value}")).value() == value


def test_states_are_named_as_typed_and_paths_may_start_at_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    rows = "state,action,next_state,reward,terminal\n"
    rows += "1.1,go,1.10,0,false\n1.10,go,end,1,true\n1.10,back,1.1,0,false"
    write("home/table.csv", rows)
    plans = plans_of("domain=table", "domain.path=~/table.csv", "domain.start=1.1,1.10,[1.10,1.1]")
    assert [plan.params["domain.start"] for plan in plans] == ["1.1", "1.10", "[1.10,1.1]"]
    assert len({plan.checksum for plan in plans}) == 3


@pytest.mark.parametrize("file", ["method/louvain", "agent/option_q"])
def test_a_file_that_hydra_would_ignore_is_refused(file):
    write(f"conf/{file}.yaml", "_target_: mine.find\n")
    with pytest.raises(SystemExit, match=rf"{file}\.yaml has the name of a built-in"):
        jobs_of("--config-dir", "conf")


@pytest.mark.parametrize(
    "arguments",
    [
        "++agent.alhpa=1",
        "--cfg job ++agent.alhpa=1",
        "domain.disks=3",
        "agent.alpha=${none}",
        "-cd conf method=broken",
        "-m domain=hanoi domain.disks=3,40",
    ],
)
def test_an_error_is_short_and_leaves_nothing(arguments, tmp_path):
    write("conf/method/broken.yaml", "_target_: [\n")
    done = train(*arguments.split(), status=1)
    assert done.stderr.startswith("Error: ")
    assert len(done.stderr.splitlines()) <= 4
    assert [path.name for path in tmp_path.iterdir()] == ["conf"]


@pytest.mark.parametrize(("argument", "status"), [("--help", 0), ("trials=0", 1)])
def test_help_and_errors_import_nothing_slow(argument, status):
    imports = command([sys.executable, "-X", "importtime", *TRAIN[1:], argument], status=status).stderr
    names = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "hydra" in names
    assert not names & {"numpy", "numba", "mlflow", "matplotlib"}


def test_help_names_every_setting_and_option():
    write("conf/method/mine.yaml", "# My idea.\n_target_: mine.find\nsize: 3  # of a patch\n")
    text = " ".join(train("--help", "--config-dir", "conf").stdout.split())
    kinds = [kind for options in settings.OPTIONS.values() for kind in options.values()]
    for kind in [TopLevel, *SECTIONS.values(), *kinds, catalog.Auto]:
        for item in fields(kind):
            assert f"{(kind.prefix + item.name).removesuffix('.name')}=" in text
            assert item.metadata["help"] in text
    assert all(option.partition("=")[2] in text for option in OPTIONS)
    assert "mine My idea. method.size=3 of a patch" in text


def test_cfg_shows_what_would_run():
    write("conf/experiment/mine.yaml", "agent: {alpha: 0.2}\n")
    lake = ["domain=gymnasium", "domain.id=FrozenLake-v1", "domain.kwargs.is_slippery=false"]
    text = train(*lake, "--cfg", "job", "-cd", "conf", "experiment=mine", "method=auto").stdout
    wanted = {"domain.kwargs.is_slippery": False, "agent.alpha": 0.2, "method.near": catalog.Auto.near}
    assert flatten(OmegaConf.to_container(OmegaConf.create(text))).items() >= wanted.items()
    assert "path: ???" in train("--cfg", "job", "domain=grid").stdout


def test_an_edited_phase_makes_another_run():
    identities = set()
    for phase in ("S.G\n", "S..G\n", "S.G\n"):
        write("phase.txt", phase)
        identities.add(plans_of("change=phases", "change.paths=[phase.txt]")[0].identity)
    assert len(identities) == 2


def test_a_tuned_setting_that_the_command_replaces_is_not_called_tuned():
    write(
        "mine/experiment/best.yaml",
        "sweep: agent.alpha=0.8 agent.epsilon=0.2 tuned=[agent.alpha,agent.epsilon]",
    )
    (plan,) = plans_of("--config-dir", "mine", "experiment=best", "agent.alpha=0.9")
    assert (plan.params["tuned"], plan.params["agent.alpha"]) == ("[agent.epsilon]", "0.9")
