"""Environments that are known by reset and step alone."""

import os
import signal

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

from examples.my_agent import ExpectedSarsa
from skillexp import (
    Agent,
    Cells,
    Evaluation,
    Exact,
    InputError,
    OwnAbstraction,
    Training,
    domains,
    play,
    run,
    summarize,
)
from skillexp.experiment.defaults import resolve
from tests.environments.helpers import SHORT, Corridor, line, trained


@pytest.mark.parametrize(
    "kwargs",
    [
        {},
        {"first_action": -1},
        {"space": spaces.Discrete(6, start=5), "show": lambda n: np.int64(n + 5)},
        {"space": spaces.Tuple([spaces.Discrete(3), spaces.Discrete(2)]), "show": lambda n: divmod(n, 2)},
        {"space": spaces.Dict(at=spaces.Box(0, 5, (1,), int)), "show": lambda n: {"at": np.array([n])}},
        {"space": spaces.Dict(at=spaces.Text(9)), "show": lambda n: {"at": "x" * (n + 1)}},
        {"space": spaces.Tuple([spaces.Box(0, 6), spaces.Discrete(2)]), "show": lambda n: ([n + 0.5], n % 2)},
    ],
)
def test_any_kind_of_observation_gives_the_best_return(kwargs):
    result = trained(Corridor, kwargs)
    assert result.final_return == 10 - 4 and result.eval_success[0, -1] == 1 and result.states_seen[0] == 6
    assert result.regret is None and not {"regret", "optimal_return"} & result.metrics().keys()
    assert not {"eval_regret", "optimal_return"} & result.arrays().keys()


def test_whole_numbers_in_a_box_of_floats_are_used_as_they_are():
    result = trained(Corridor, {"space": spaces.Box(0, 1, (20,), float), "show": lambda n: np.eye(20)[n]})
    assert result.abstraction == Exact() and result.final_return == 6


def test_a_truncation_for_another_reason_is_no_time_limit():
    class Slippery(Corridor):
        def step(self, action):
            return *super().step(action)[:3], self.steps == 7, {}

    assert domains.gymnasium(Slippery, {"length": 20}).schedule.evaluation_steps == 1000


def test_an_array_that_the_environment_reuses_is_not_mistaken_for_one_state():
    shared = np.zeros(40, int)
    kwargs = {"space": spaces.Box(0, 9, (40,), int), "show": lambda n: shared.fill(n) or shared}
    assert trained(Corridor, kwargs).states_seen[0] == 6


def test_every_step_is_charged_and_instances_are_separate_seeded_and_closed():
    log = []
    domain = domains.gymnasium(line, {"length": 30, "log": log})
    settings = {
        "abstraction": Cells(3, low=0, high=3, hold=7),
        "training": Training(5, 101, 50),
        "threads": 1,
    }
    resolve(domain, abstraction=settings["abstraction"])
    log.clear()
    result = run(domain, "louvain", trials=2, evaluation=Evaluation(steps=33), **settings)
    training, evaluation = log[::2], log[1::2]
    assert [env.steps for env in training] == [505, 505] and all(env.steps <= 5 * 33 for env in evaluation)
    assert len({env.seeds[0] for env in log} - {None}) == 4 and all(env.closed for env in log)
    assert all(set(env.seeds[1:]) == {None} for env in log)
    # Each step costs 1, but for those that pay 10.
    assert (result.train_return % 11 == -101 % 11).all() and set(result.eval_return.flat) <= {-33, -18}


def test_a_held_action_is_discounted_by_its_steps():
    # Cells hold the places 0 to 2, 3 to 5 and 6 to 8, so going right takes three steps, three, and two.
    cells, agent = Cells([3, 1], low=[-0.05, 0], high=[0.85, 1], hold=3), Agent(1, 0.5, 1, 0, alpha_decay=0)

    class Rightwards(gym.ActionWrapper):
        def action(self, action):
            return 1

    trial = trained(lambda: Rightwards(line(length=9, prize=-1.0)), abstraction=cells, agent=agent).first
    assert trial.values[: trial.skills.first_entry[1]].max() == pytest.approx(-sum(0.5**k for k in range(8)))
    assert play(trial).held.tolist() == [3, 3, 2]


def test_bounds_come_from_experience_and_cells_go_on_beyond_them():
    domain = domains.gymnasium(lambda: gym.wrappers.TimeLimit(line(length=60, step_reward=-0.01), 70))
    assert domain.seen_range[1, 0] < 3 and domain.schedule.evaluation_steps == 70
    result = run(domain, "auto", trials=1, abstraction=Cells([16, 1]), training=Training(10, 2000))
    assert result.eval_success[0, -1] == 1 and result.states_seen[0] > 30


def test_wrappers_give_the_rewards_and_the_truncation():
    def make():
        return gym.wrappers.TransformReward(gym.wrappers.TimeLimit(Corridor(), 4), lambda reward: 3 * reward)

    result = trained(make, evaluation=Evaluation(steps=50))
    assert (result.eval_return == -12).all() and result.mean_success == 0 and result.training.time_limit == 0
    assert result.states_seen[0] == 5


@pytest.mark.parametrize("where", ["info", "observation", "method"])
def test_a_masked_action_is_never_taken_even_where_one_state_has_two_masks(where):
    class Masked(Corridor):
        def mask(self):
            return np.array([self.place % 2, 1], np.int8)

        def info(self):
            return {"action_mask": self.mask()} if where == "info" else {}

        def step(self, action):
            assert self.mask()[action]
            return super().step(action)

    def make():
        env = Masked(length=12)
        if where == "method":
            env.action_masks = env.mask
        if where == "observation":
            env.observation_space = spaces.Dict(at=spaces.Discrete(12), action_mask=spaces.MultiBinary(2))
            env.show = lambda n: {"at": n, "action_mask": env.mask()}
        return env

    result = trained(make, abstraction=lambda observation, env: env.place // 2)
    assert result.final_return == 0 and result.states_seen[0] == 12 and play(result.first).ended


def test_taxi_without_its_table_uses_its_masks_and_reaches_the_optimum_of_the_table():
    domain = domains.gymnasium("Taxi-v4", table=False)
    result = run(domain, "louvain", trials=1, training=Training(1, 40_000), evaluation=Evaluation(runs=300))
    assert result.mean_success == 1 and result.final_return == pytest.approx(7.93, abs=0.6)
    assert result.first.domain.task.reward.min() == -1  # Only a masked action costs 10.


class Flagged(Corridor):
    def info(self):
        return {"is_success": False}


@pytest.mark.parametrize(
    ("make", "kwargs", "rule", "success"),
    [
        (Corridor, {}, "paid", 1),
        (Corridor, {"prize": -1}, "ended", 1),
        (Corridor, {"prize": -2, "step_reward": 0}, "paid", 0),
        (Corridor, {"prize": 1, "step_reward": 1}, "survived", 1),
        (Corridor, {"step_reward": 1, "length": 10**6}, "none", None),
        (Flagged, {}, "paid", 0),
    ],
)
def test_success_follows_the_rewards_or_the_info(make, kwargs, rule, success):
    result = trained(make, kwargs, evaluation=Evaluation(steps=20), training=Training(4, 600))
    assert result.domain.success.rule == rule
    assert (None if result.eval_success is None else result.eval_success[0, -1]) == success


def test_a_guess_of_success_that_proves_wrong_names_the_cure():
    class Holed(Corridor):
        def step(self, action):
            return (0, 0.0, True, False, {}) if action == 0 and self.place == 1 else super().step(action)

    def make():
        return gym.wrappers.TimeLimit(Holed(length=25, step_reward=-0.01), 26)

    training = Training(4, 3000)
    with pytest.raises(InputError, match=r"domain\.success=paid"):
        trained(make, method="auto", training=training)
    result = run(domains.gymnasium(make, success="paid"), "auto", trials=1, training=training)
    assert ((result.eval_return > 0) == result.eval_success).all()


def test_mountain_car_is_learned_and_results_do_not_depend_on_the_processes():
    domain = domains.gymnasium("MountainCar-v0")
    one, two = (run(domain, "louvain", trials=3, threads=n, training=SHORT) for n in (1, 3))
    assert all(np.array_equal(one.arrays()[key], two.arrays()[key], equal_nan=True) for key in one.arrays())
    result = run(domain, "auto", trials=1, training=Training(5, 16_000), evaluation=Evaluation(runs=5))
    assert result.eval_success[0, -2:].mean() > 0.7
    assert summarize({"auto": result})["mean_success"].tolist() == [pytest.approx(result.mean_success)]


def test_trials_run_in_other_processes(tmp_path):
    def make():
        (tmp_path / f"{os.getpid()}.pid").touch()
        return Corridor()

    trained(make, trials=4, threads=3)
    assert len(list(tmp_path.glob("*.pid"))) == 3


class Odd(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} {second}")


@pytest.mark.parametrize(
    ("where", "message"), [("here", "it broke"), ("there", "it broke"), ("dead", "died")]
)
def test_an_error_in_any_process_fails_the_run(where, message):
    ours = os.getpid()

    def show(place):
        if place == 4 and (os.getpid() == ours) == (where == "here"):
            if where == "dead":
                os.kill(os.getpid(), signal.SIGKILL)
            raise Odd("it", "broke")
        return place

    domain = domains.gymnasium(Corridor, {"show": show})  # The probe leaves the error to the run.
    with pytest.raises(Exception, match=message):
        run(domain, "louvain", trials=2, threads=2, training=SHORT)


def test_your_own_agent_and_abstraction_learn_together():
    def agent(rng):
        return ExpectedSarsa(rng, alpha=0.5, gamma=0.99, epsilon=0.2)

    result = trained(line, agent=agent, abstraction=OwnAbstraction(lambda seen: seen[:1] > 0.25, hold=2))
    assert result.final_return == 6 and result.first.domain.state_names == (
        "(False,)",
        "(True,)",
        "(True,) end",
    )


def noisy(shape):
    rng = np.random.default_rng(0)
    return Corridor(space=spaces.Box(0, 1, shape, float), show=lambda place: rng.random(shape))


SINGLE = Corridor()


@pytest.mark.parametrize(
    ("id", "arguments", "settings", "message"),
    [
        ("Pendulum-v1", {}, {}, "DiscretizeAction"),
        (lambda: noisy((12,)), {}, {}, "hardly ever repeat.*Lower abstraction.bins"),
        (lambda: noisy((84, 84)), {}, {}, "7,056 dimensions.*abstraction of your own"),
        (lambda: noisy((2,)), {}, {"abstraction": "exact"}, "hardly ever repeat.*abstraction=cells"),
        (lambda: SINGLE, {}, {}, "same environment twice"),
        (lambda: 3, {}, {}, "must return one gymnasium.Env"),
        (line, {}, {"abstraction": Cells([2, 2, 2])}, "3 items.*2 numbers"),
        (line, {}, {"abstraction": Cells(low=2, high=1)}, "low must be below"),
        (line, {}, {"abstraction": lambda seen: None}, "returned None"),
        (line, {}, {"abstraction": lambda seen: seen[2]}, "abstraction failed on.*IndexError"),
        (lambda: Corridor(show=lambda n: (n, n)), {}, {}, "does not fit its observation_space"),
        (line, {}, {"abstraction": "minigrid"}, "no MiniGrid"),
        (line, {"plane": [0, 2]}, {}, "domain.plane must be two of"),
        ("MiniGrid-Empty-5x5-v0", {"plane": [0, 1]}, {}, "drawn on its layout"),
        (line, {"start": 3}, {}, "Remove domain.start"),
        (line, {}, {"model": "known"}, "model=known needs a table"),
        (line, {}, {"task": "random"}, "task=random needs a table"),
        (line, {}, {"change": "goal"}, "change=goal needs a table"),
        ("FrozenLake-v1", {}, {"abstraction": str}, "domain.table=false"),
        ("FrozenLake-v1", {}, {"agent": "sarsa_lambda"}, "needs observations"),
    ],
)
def test_what_cannot_work_is_refused_before_training(id, arguments, settings, message):
    with pytest.raises(InputError, match=message):
        resolve(domains.gymnasium(id, **arguments), **settings)


def test_the_checksum_tells_environments_apart_and_ignores_unseeded_chance():
    def checksum(**kwargs):
        return domains.gymnasium(lambda: Corridor(**kwargs)).checksum

    def unseeded(place):
        return np.random.default_rng().integers(6)

    assert checksum() == checksum() != checksum(prize=9) and checksum(show=unseeded) == checksum(
        show=unseeded
    )
