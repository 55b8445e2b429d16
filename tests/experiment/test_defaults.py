"""Default settings learn beyond the paper's domains."""

import pytest

from skillexp import Agent, Evaluation, Training, domains, run
from skillexp.experiment.defaults import resolve
from tests.random_domains import domain_of

# A pit that never ends the episode, beside a way to the goal.
TRAP = [(0, 0, 1, 1, False, 0), (0, 1, 2, 1, False, 0), (1, 0, 3, 1, True, 1), (2, 0, 2, 1, False, 0)]
BEYOND_THE_PAPER = {
    "lake": lambda: domains.gymnasium("FrozenLake-v1"),
    "cliff": lambda: domains.gymnasium("CliffWalking-v1"),
    "rain": lambda: domains.gymnasium("Taxi-v4", {"is_rainy": True}),
    "slips": lambda: domains.four_rooms(slip=0.1),
    "trap": lambda: domain_of(TRAP),
}


@pytest.mark.parametrize("name", ["empty_room", "two_rooms", "four_rooms", "hanoi", "taxi"])
@pytest.mark.parametrize("task", ["default", "random"])
def test_the_papers_settings_stay_where_they_work(name, task):
    settings = resolve(getattr(domains, name)(), task=task)
    assert settings.agent == Agent(0.4, 1, 0.1, 0, alpha_decay=0)
    assert settings.training.time_limit == 0


@pytest.mark.parametrize(
    ("cells", "slip", "given", "runs"),
    [
        (2500, 0.1, {}, 5),  # Each run has 10,000 steps.
        (5000, 0.1, {}, 2),
        (20_000, 0.1, {}, 1),
        (5000, 0, {}, 5),
        (5000, 0.1, {"every": 4}, 5),
        (5000, 0.1, {"steps": 100}, 5),
        (5000, 0.1, {"mode": "episode"}, 5),
        (5000, 0.1, {"runs": 7}, 7),
        (100, 0.1, {"steps": 10**6}, 5),
    ],
)
def test_only_long_evaluations_under_chance_get_fewer_runs(cells, slip, given, runs):
    assert resolve(domains.empty_room(1, cells, slip), evaluation=Evaluation(**given)).evaluation.runs == runs


def test_defaults_follow_chance_free_steps_and_traps_and_yield_to_settings():
    slips, trap = resolve(BEYOND_THE_PAPER["slips"]()), resolve(domain_of(TRAP))
    assert (slips.agent, slips.training) == (
        Agent(0.4, 0.96, 0.2, 0, alpha_decay=0.02),
        Training(100, 100, 0),
    )
    assert (trap.agent, trap.training) == (
        Agent(1, 0.99, 0.1, 0.1, alpha_decay=0),
        Training(100, 1000, 100),
    )
    assert resolve(BEYOND_THE_PAPER["rain"]()).training.time_limit == 200
    own = resolve(domain_of(TRAP), agent=Agent(gamma=0, initial_value=0), training=Training(time_limit=0))
    assert (own.agent.gamma, own.agent.initial_value, own.training.time_limit) == (0, 0, 0)


@pytest.mark.parametrize("name", BEYOND_THE_PAPER)
def test_ten_times_the_training_closes_nine_tenths_of_the_way(name):
    domain = BEYOND_THE_PAPER[name]()
    for method in ("primitive", "louvain", "graphwave", "auto"):
        result = run(
            domain, method, trials=4, training=Training(1000), evaluation=Evaluation(every=100, runs=100)
        )
        assert result.eval_regret[:, -2:].mean() < 0.1, method


def test_auto_learns_the_cliff_within_the_default_training():
    assert run(BEYOND_THE_PAPER["cliff"](), "auto").eval_regret[:, -1].mean() < 0.1


def test_an_agent_does_not_learn_to_jump_into_holes(tmp_path):
    (path := tmp_path / "lake.txt").write_text("S..H.\n.H...\n...H.\nH...G\n")
    assert run(domains.grid(path), "primitive", trials=5).eval_success[:, -1].all()
