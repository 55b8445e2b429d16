import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

from skillexp import Agent, Evaluation, Training, domains, play, run
from skillexp.errors import InputError
from tests.domains.helpers import named, transitions


@pytest.mark.parametrize(
    ("id", "states", "starts", "limit", "optimum"),
    [
        ("FrozenLake-v1", 16, 1, 100, 0.74419),
        ("CliffWalking-v1", 38, 1, 100, -13),
        ("Taxi-v4", 404, 300, 200, 7.93),
    ],
)
def test_exact_optima(id, states, starts, limit, optimum):
    domain = domains.gymnasium(id)
    assert (domain.states, len(domain.task.starts), domain.schedule[2:]) == (
        states,
        starts,
        ("episode", limit),
    )
    result = run(domain, "primitive", trials=1, training=Training(1, 1))
    assert result.optimal_return[0] == pytest.approx(optimum, abs=1e-5)


def test_a_successor_listed_twice_keeps_both_rewards():
    cliff = domains.gymnasium("CliffWalking-v1", {"is_slippery": True})
    assert {("36", -1, False), ("36", -100, False)} < transitions(cliff)["36", "0"].keys()


def test_the_time_limit_can_be_set():
    assert domains.gymnasium("FrozenLake-v1", {"max_episode_steps": 30}).schedule.evaluation_steps == 30


def _episode(env, trial, seed):
    index = {int(name): state for state, name in enumerate(trial.domain.state_names)}
    rewards = []

    def step(action):
        observation, reward, terminated, truncated, _ = env.step(action)
        rewards.append(reward)
        return None if terminated or truncated else index[observation]

    play(trial, index[env.reset(seed=seed)[0]], step, seed)
    return sum(rewards)


@pytest.mark.parametrize("method", ["primitive", "louvain"])
@pytest.mark.parametrize(
    ("id", "kwargs", "least"),
    [
        ("FrozenLake-v1", {}, 0.05),
        ("CliffWalking-v1", {"max_episode_steps": 100}, -30),
        ("Taxi-v4", {}, 0),
        ("Taxi-v4", {"is_rainy": True}, -20),
    ],
)
def test_the_learned_policy_earns_in_gymnasium_what_is_reported(id, kwargs, least, method):
    settings = {"agent": Agent(alpha=0.1, gamma=0.99), "evaluation": Evaluation(runs=20_000)}
    result = run(domains.gymnasium(id, kwargs), method, trials=1, training=Training(1, 10**6), **settings)
    with gym.make(id, **kwargs) as env:
        earned = [_episode(env, result.first, seed) for seed in range(300)]
    assert result.final_return > least
    assert np.mean(earned) == pytest.approx(result.final_return, abs=4 * np.std(earned) / 300**0.5 + 1e-9)


class Ladder(gym.Env):
    """A table of lists, and no stated start distribution."""

    observation_space, action_space = gym.spaces.Discrete(3), gym.spaces.Discrete(2)

    def __init__(self, bonus=0, table=None):
        self.bonus = bonus
        self.P = table or [[[(1, s, -1, False)], [(1, min(s + 1, 2), 0, s > 0)]] for s in range(3)]

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.state = int(self.np_random.random() < 0.25)
        return self.state, {}

    def step(self, action):
        [(_, self.state, reward, terminated)] = self.P[self.state][action]
        return self.state, reward + self.bonus, terminated, False, {}


@pytest.fixture(autouse=True)
def ladder(monkeypatch):
    monkeypatch.setitem(gym.registry, "Ladder-v0", EnvSpec("Ladder-v0", Ladder))


def test_unstated_starts_are_sampled():
    domain = domains.gymnasium("Ladder-v0")
    assert named(domain, domain.task.starts) == ["0", "1"]
    assert domain.task.start_probability == pytest.approx([0.75, 0.25], abs=0.02)


@pytest.mark.parametrize(
    ("id", "kwargs", "message"),
    [
        ("CartPole-v1", None, "no transition table P"),
        ("Nowhere-v0", None, "cannot make Nowhere-v0"),
        ("FrozenLake-v1", {"slippy": True}, "slippy"),
        ("FrozenLake-v1", "slippy", "domain.kwargs must be"),
        ("FrozenLake-v1", {"map_name": None}, "new table each time"),
        ("Taxi-v4", {"fickle_passenger": True}, "outside its table"),
        ("Ladder-v0", {"bonus": 1}, "outside its table"),
        ("Ladder-v0", {"table": 0.5}, "no usable table"),
        (3, None, "domain.id must be"),
    ],
)
def test_an_unusable_environment_is_refused(id, kwargs, message):
    with pytest.raises(InputError, match=message):
        domains.gymnasium(id, kwargs)


def test_a_missing_gymnasium_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(InputError, match="pip install"):
        domains.gymnasium("FrozenLake-v1")
