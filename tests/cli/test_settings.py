"""Composing and checking configurations."""

import sys

import pytest
from omegaconf import OmegaConf

from skillexp.cli.compose import CONF, Composer, flatten
from skillexp.cli.job import SECTIONS
from skillexp.cli.launch import settings_of
from skillexp.cli.plan import make_plan
from skillexp.errors import InputError
from tests.cli.helpers import TRAIN, command, jobs_of, train, write

OPTIONS = sorted(f"{file.parent.name}={file.stem}" for file in CONF.glob("*/*.yaml"))
REQUIRED = {
    "domain=grid": ["domain.path=map.txt"],
    "domain=gymnasium": ["domain.id=FrozenLake-v1"],
    "domain=table": ["domain.path=table.csv", "domain.start=a"],
    "method=file": ["method.path=hierarchy.csv"],
}


@pytest.mark.parametrize("option", OPTIONS)
def test_every_option_builds(option):
    write("map.txt", "S..G\n")
    write("table.csv", "state,action,next_state,reward,terminal\na,go,b,1,true\na,stay,a,0,false\n")
    write("hierarchy.csv", "state,level_1\nr1c1,0\n")
    jobs = jobs_of(option, *REQUIRED.get(option, []))
    group, name = option.split("=")
    # The ends of a preset's sweep stand for the rest, whose domains may be many.
    for job in (jobs[0], jobs[-1]):
        assert (job.preset if group == "experiment" else make_plan(job).params[group]) == name
        assert make_plan(job).params["training.epochs"].isdigit()


@pytest.mark.parametrize("choices", [[], ["domain=hanoi", "method=louvain", "skills=macro_q", "task=random"]])
def test_the_quick_composition_is_hydras(choices):
    jobs_of()
    composer = Composer("train", [], [])
    composer.compose(["experiment=paper", "task=each_goal"])  # It must leave nothing behind.
    quick, full = composer.compose(choices), OmegaConf.to_container(composer.compose_in_full(choices))
    assert quick | {"hydra": None} == full | {"hydra": None}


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
        ("~agent.alpha", "agent.alpha is missing"),
        ("domain=hanio", "domain must be one of .*hanoi"),
        ("experiment=papre", "experiment must be one of .*paper"),
        ("domain=grid", "Add domain.path="),
        ("domain=grid domain.path=none.txt", "Cannot read domain.path=none.txt"),
        ("domain=hanoi domain.disks=40", "Lower domain.disks"),
        ("method=covering method.pairs=-1", "method.pairs must be"),
        ("seed=1,2", "Add -m"),
        ("-m agent.alpha=0.5,2", "agent.alpha must be"),
        ("-m seed=range(1000000000)", "more than 100,000 jobs"),
        ("-m seed=range(1,2,0)", "Cannot sweep"),
        ("-m agent.alpha=interval(0,1)", "Cannot sweep"),
        ("clustering.levels=[9,3", "Cannot read"),
        ("trials", "Write key=value"),
        ("--config-dir nowhere", "does not exist"),
    ],
)
def test_wrong_settings_are_refused_before_computing(arguments, message):
    with pytest.raises(InputError, match=message):
        list(map(make_plan, jobs_of(*arguments.split())))


@pytest.mark.parametrize("text", ["my map (2).txt", "Räume.txt", "a<b&c", "=1+1", "it's", "x(1)", "2024"])
def test_text_needs_no_second_layer_of_quotes(text):
    write(text, "S..G\n")
    plan = make_plan(jobs_of("domain=grid", f"domain.path={text}", f"tracking.experiment={text}")[0])
    assert plan.params["domain.path"] == plan.place[1] == text


def test_a_file_that_hydra_would_ignore_is_refused():
    write("conf/method/louvain.yaml", "_target_: mine.louvain\n")
    with pytest.raises(InputError, match=r"louvain\.yaml has the name of a built-in"):
        jobs_of("--config-dir", "conf")


@pytest.mark.parametrize(
    "arguments",
    ["++agent.alhpa=1", "agent.alpha=${none}", "-cd conf method=broken", "-m domain=hanoi domain.disks=3,40"],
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
    for key, item in settings_of(SECTIONS).items():
        assert f"{key.removesuffix('.name')}=" in text
        assert item.metadata["help"] in text
    assert all(option.partition("=")[2] in text for option in OPTIONS)
    assert "mine My idea. method.size=3 of a patch" in text


def test_hydras_own_flags_work():
    shown = OmegaConf.to_container(OmegaConf.create(train("--cfg", "job", "domain=hanoi").stdout))
    assert dict(flatten(shown)).items() >= {"domain.disks": 4, "agent.alpha": 0.4}.items()
