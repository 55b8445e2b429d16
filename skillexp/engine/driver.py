"""The driver loop, written once. It is compiled if the world and the agent are, and runs as Python if not."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import index, portable, record
from skillexp.engine.evaluation import Evaluator, evaluate
from skillexp.engine.interfaces import Agent, Model, Step, World

# Where training stands, so that it can stop after any step and go on. An observation of −1 means that a new
# episode is due.
PROGRESS = record(steps="i8", episode_steps="i8", observation="i8", state="i8")


class Protocol(NamedTuple):
    """The `training.*` and `evaluation.*` settings, as the loop takes them."""

    epochs: int
    epoch_steps: int
    time_limit: int  # of a training episode; 0 for none
    every: int
    evaluation_steps: int
    evaluation_runs: int
    restart: bool


class Curves(NamedTuple):
    train_return: np.ndarray  # [epochs]
    eval_return: np.ndarray  # [evaluations]
    eval_success: np.ndarray  # [evaluations]


@portable
def drive(
    world: World,
    test_world: World,
    model: Model,
    agent: Agent,
    evaluator: Evaluator,
    protocol: Protocol,
    curves: Curves,
    progress: np.ndarray,
    until: int,
) -> None:
    """Train up to step `until`, and evaluate in `test_world` on schedule.

    It stops early if it must pause, and late if an action is being held, but never past the end of an epoch.
    """
    at = progress[0]
    while at["steps"] < until and not _must_pause(model, agent):
        epoch = at["steps"] // protocol.epoch_steps
        epoch_end = (epoch + 1) * protocol.epoch_steps
        curves.train_return[epoch] = _train(
            world,
            model,
            agent,
            progress,
            protocol.time_limit,
            min(until, epoch_end),
            epoch_end,
            curves.train_return[epoch],
        )
        if at["steps"] == epoch_end and (epoch + 1) % protocol.every == 0:
            point = epoch // protocol.every
            curves.eval_return[point], curves.eval_success[point] = evaluate(
                test_world, model, agent, evaluator
            )


@portable
def _must_pause(model: Model, agent: Agent) -> bool:
    """Whether Python must first make room, or rebuild the skills."""
    return agent.is_full() or model.is_full() or (model.is_due() and agent.is_idle())


@portable
def _train(
    world: World,
    model: Model,
    agent: Agent,
    progress: np.ndarray,
    time_limit: int,
    until: int,
    epoch_end: int,
    earned: float,
) -> float:
    """Act and learn up to step `until`. Return `earned` plus the rewards."""
    at = progress[0]
    steps, episode_steps = int(at["steps"]), int(at["episode_steps"])
    observation, state = int(at["observation"]), int(at["state"])
    while steps < until and not _must_pause(model, agent):
        if observation < 0:
            observation, episode_steps = world.reset(), 0
            state = model.locate(world, agent, observation)
        action = agent.act(index(state))
        most = min(epoch_end - steps, time_limit - episode_steps) if time_limit else epoch_end - steps
        observation, reward, terminated, truncated, _, taken = world.step(index(observation), action, most)
        steps, episode_steps, earned = steps + taken, episode_steps + taken, earned + reward
        next_state = model.locate(world, agent, observation)
        truncated = (truncated or episode_steps == time_limit) and not terminated
        step = Step(index(state), action, reward, next_state, terminated, truncated, taken)
        model.observe(step)
        agent.observe(step)
        observation, state = -1 if terminated or truncated else observation, next_state
    at["steps"], at["episode_steps"], at["observation"], at["state"] = (
        steps,
        episode_steps,
        observation,
        state,
    )
    return earned
