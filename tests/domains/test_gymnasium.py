import re
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.envs.toy_text import FrozenLakeEnv
from scipy.stats import binom

from skillexp import Agent, Evaluation, Training, domains, play, run
from skillexp.domains.table_checks import contradicts
from skillexp.environments.environment import Environment
from skillexp.errors import InputError
from skillexp.experiment.defaults import resolve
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
    assert result.optimal_return.flat[0] == pytest.approx(optimum, abs=1e-5)


def test_a_successor_listed_twice_keeps_both_rewards():
    cliff = domains.gymnasium("CliffWalking-v1", {"is_slippery": True})
    assert {("36", -1, False), ("36", -100, False)} < transitions(cliff)["36", "0"].keys()


def test_the_time_limit_can_be_set():
    domain = domains.gymnasium("FrozenLake-v1", {"max_episode_steps": 30})
    assert domain.schedule.evaluation_steps == domain.time_limit == 30
    assert domains.gymnasium("CliffWalking-v1").time_limit is None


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
        domains.gymnasium(id, kwargs, table=True)


def test_a_missing_gymnasium_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(InputError, match="pip install"):
        domains.gymnasium("FrozenLake-v1")


class Chain(gym.Env):
    """Five states from `first` on. Action 0 waits, and action 1 advances with a stated chance of 0.5."""

    def __init__(self, first=0, chance=0.5, starts=(1, 0, 0, 0, 0), stated=None, cut=None, gap=False):
        self.observation_space, self.action_space = (
            gym.spaces.Discrete(5, start=first),
            gym.spaces.Discrete(3),
        )
        self.first, self.chance, self.starts, self.cut = first, chance, starts, cut
        self.initial_state_distrib = np.array(stated or starts)
        self.P = {
            s: {0: [(1, s, 0, False)], 1: [(0.5, s, 0, False), (0.5, s + 1, s == first + 3, s == first + 3)]}
            | ({2: []} if gap else {})
            for s in range(first, first + 4)
        }

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.state, self.clock = self.first + int(self.np_random.choice(5, p=self.starts)), 0
        return self.state, {}

    def step(self, action):
        advances = action == 1 and self.np_random.random() < self.chance
        _, self.state, reward, terminated = self.P[self.state][action][int(advances)]
        self.clock += 1
        return self.state, float(reward), terminated, bool(self.cut and self.cut(self)), {}


def registered(monkeypatch, make, **kwargs):
    monkeypatch.setitem(gym.registry, "Own-v0", EnvSpec("Own-v0", make, kwargs=kwargs))
    return domains.gymnasium("Own-v0")


@pytest.mark.parametrize(
    ("kwargs", "needed"),
    [
        ({}, 4),
        ({"first": 1}, 4),
        ({"first": -2}, 4),
        ({"gap": True}, 4),
        ({"starts": (0, 0, 1, 0, 0), "stated": (1, 0, 0, 0, 0)}, 2),
    ],
)
def test_an_unusual_environment_that_truncates_by_itself_has_the_right_optimum(monkeypatch, kwargs, needed):
    domain = registered(monkeypatch, Chain, cut=lambda env: env.clock >= 6, **kwargs)
    result = run(domain, "primitive", trials=1, training=Training(1, 1))
    assert domain.time_limit == 6
    assert result.optimal_return.flat[0] == pytest.approx(binom.sf(needed - 1, 6, 0.5))


def test_a_limit_that_random_actions_never_reach_is_found(monkeypatch):
    assert registered(monkeypatch, Chain, cut=lambda env: env.clock >= 400).time_limit == 400


class RichLake(FrozenLakeEnv):
    """It differs from its table only at a goal that random actions seldom reach."""

    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, 10 * reward, *rest


def wrapped_lake():
    return gym.wrappers.TransformReward(FrozenLakeEnv(), lambda reward: 10 * reward)


@pytest.mark.parametrize(
    ("make", "kwargs", "message"),
    [
        (Chain, {"chance": 0.6}, r"but P gives them \[0.5, 0.5\]"),
        (Chain, {"starts": (0.7, 0.3, 0, 0, 0), "stated": (0.5, 0.5, 0, 0, 0)}, "initial_state_distrib"),
        (Chain, {"starts": (0.5, 0.5, 0, 0, 0), "stated": (1, 0, 0, 0, 0)}, "initial_state_distrib"),
        (Chain, {"cut": lambda env: env.state == 2}, "Only a fixed time limit"),
        (Chain, {"cut": lambda env: env.clock > 3 and env.missing}, "failed in .* AttributeError"),
        (RichLake, {"map_name": "8x8"}, "with reward 10"),
        (wrapped_lake, {}, "wrapper TransformReward"),
    ],
)
def test_an_environment_that_differs_from_its_table_goes_without(make, kwargs, message, capsys):
    environment = domains.gymnasium(make, kwargs)
    assert isinstance(environment, Environment) and re.search(message, capsys.readouterr().err)
    with pytest.raises(InputError, match=f"model=known needs a table.*{message}"):
        resolve(environment, model="known")


@pytest.mark.parametrize(("outcomes", "draws"), [(2, 10), (3, 5000), (300, 2000), (2000, 2000)])
def test_honest_counts_raise_no_alarm(outcomes, draws):
    rng = np.random.default_rng(0)
    for chances in rng.dirichlet(np.ones(outcomes), 30):
        assert not contradicts(rng.multinomial(draws, chances), chances)
