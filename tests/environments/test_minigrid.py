"""MiniGrid, against the real package."""

import gymnasium as gym
import minigrid  # noqa: F401
import numpy as np
import pytest

from skillexp import InputError, Training, domains, play, run
from skillexp.environments.minigrid import FullState
from skillexp.experiment.defaults import resolve


@pytest.mark.parametrize("id", ["DoorKey-5x5", "KeyCorridorS3R1", "Dynamic-Obstacles-5x5", "UnlockPickup"])
def test_states_are_equal_exactly_where_minigrids_own_encoding_is(id):
    env, rng, pairs = gym.make(f"MiniGrid-{id}-v0", agent_view_size=3), np.random.default_rng(0), set()
    state_of, inner, over = FullState(env), env.unwrapped, True
    for step, action in enumerate(rng.integers(min(env.action_space.n, 6), size=1500)):
        if over or step % 300 == 0:
            env.reset(seed=step // 500)
        over = any(env.step(action)[2:4])
        carried = inner.carrying and inner.carrying.encode()
        pairs.add(
            (state_of(None), (inner.grid.encode().tobytes(), *inner.agent_pos, inner.agent_dir, carried))
        )
    assert len(pairs) == len({ours for ours, _ in pairs}) == len({theirs for _, theirs in pairs}) > 40


def test_door_key_is_learned_on_one_layout_for_each_trial():
    layouts = []

    class Watched(gym.Wrapper):
        def reset(self, **arguments):
            answer = super().reset(**arguments)
            layouts.append(self.unwrapped.hash())
            return answer

    domain = domains.gymnasium(lambda: Watched(gym.make("MiniGrid-DoorKey-5x5-v0", agent_view_size=3)))
    resolve(domain)
    met = []
    for method, trial in [("louvain", 0), ("auto", 0), ("auto", 1)]:
        layouts.clear()
        result = run(domain, method, only=trial, training=Training(4, 800))
        episode = play(result.first)
        met.append(set(layouts))
        assert result.eval_success[0, -1] == 1 and episode.ended
        assert episode.rewards.sum() == pytest.approx(1 - 0.9 * len(episode.actions) / 250)
    assert len(met[0]) == 1 and met[0] == met[1] != met[2]
    assert domain.action_names[:3] == ("left", "right", "forward") and result.evaluation.steps == 250


def test_only_the_layout_repeats_and_not_the_chance_within_it():
    result = run(
        domains.gymnasium("MiniGrid-Dynamic-Obstacles-5x5-v0"), "louvain", only=0, training=Training(1, 300)
    )
    trial = result.first
    assert len(trial.task.starts) == 1 and np.diff(trial.domain.dynamics.first_outcome)[:3].max() > 1


def test_the_partial_view_is_used_only_on_request():
    domain = domains.gymnasium("MiniGrid-Empty-5x5-v0")
    assert type(resolve(domain).abstraction).__name__ == "MiniGridState"
    with pytest.raises(InputError, match="not all numbers"):
        resolve(domain, abstraction="cells")
