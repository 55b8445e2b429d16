"""Running the greedy policy without learning. What must repeat exactly is added up, and not run again.

All chance in an evaluation, the world's and the policy's, comes from one random stream. Whatever leaves that
stream unchanged is therefore deterministic.
"""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import draw_index, index, portable, record
from skillexp.engine.call_stack import CallStack, ascend, called_entry, descend
from skillexp.engine.interfaces import Agent, Model, Response, World
from skillexp.engine.rollouts import ARRIVED, FAILED, Rollout, Rollouts, new_rollouts, recall, remember
from skillexp.skills.table import SkillTable

# The last top-level choice made in a state: when, and with how much earned by then.
_VISIT = record(time="i8", total="f8")


class Evaluator(NamedTuple):
    """The settings and the working memory of evaluations, for one skill table in one world."""

    steps: int
    runs: int
    restart: bool  # otherwise a run stops with its first episode
    stack: CallStack
    rollouts: Rollouts
    visits: np.ndarray  # _VISIT [states]
    clock: np.ndarray  # int64 [1]: rises through all runs, so that old visits need no clearing
    actions: np.ndarray  # int32: room for the actions of one state
    stream: np.ndarray  # which the world must draw from too


def new_evaluator(agent: Agent, steps: int, runs: int, restart: bool, stream: np.ndarray) -> Evaluator:
    table = agent.table
    visits, actions = np.zeros(len(table.first_entry), _VISIT), np.empty(len(table.level), np.int32)
    stack, clock = agent.stack.another(), np.ones(1, np.int64)
    return Evaluator(steps, runs, restart, stack, new_rollouts(table), visits, clock, actions, stream)


@portable
def evaluate(world: World, model: Model, agent: Agent, evaluator: Evaluator) -> tuple[float, float]:
    """The mean return of the runs, and the share of them that reached a goal."""
    before, total, arrivals = evaluator.stream[0], 0.0, 0.0
    for _ in range(evaluator.runs):
        earned, arrived = _run(world, model, agent, evaluator)
        total, arrivals = total + earned, arrivals + arrived
        if evaluator.stream[0] == before:  # The other runs would be the same.
            return total, arrivals
    return total / evaluator.runs, arrivals / evaluator.runs


@portable
def _run(world: World, model: Model, agent: Agent, evaluator: Evaluator) -> tuple[float, bool]:
    """One run's total reward, and whether it reached a goal.

    A state that comes again with no random draw in between closes a loop, whose further rounds are skipped.
    """
    time, stream = evaluator.clock[0], evaluator.stream
    stop = evaluator.clock[0] = time + evaluator.steps
    observation, total, arrived = FAILED, 0.0, False
    last_draw, word = time, stream[0]
    while time < stop:
        observation = world.reset() if observation < 0 else index(observation)
        last_draw, word = time if stream[0] != word else last_draw, stream[0]
        state = model.state_of(observation)
        if state < 0:
            rollout = _wander(world, evaluator, observation, stop - time)
        else:
            visit = evaluator.visits[state]
            if visit["time"] >= last_draw:
                rounds = (stop - time) // (time - visit["time"])
                total += rounds * (total - visit["total"])
                time += rounds * (time - visit["time"])
                last_draw = stop
                if time == stop:
                    break
            chosen = index(agent.choose_greedily(state, evaluator.rollouts, stop - time, stream))
            rollout = recall(evaluator.rollouts, chosen)
            visit["time"], visit["total"] = time, total
            if not 0 < rollout.steps <= stop - time:
                rollout = _roll_out(world, model, agent.table, evaluator, observation, chosen, stop - time)
        time, observation, total = time + rollout.steps, rollout.observation, total + rollout.reward
        arrived |= observation == ARRIVED
        if observation < 0 and not evaluator.restart:
            break
    return total, arrived


@portable
def _roll_out(
    world: World,
    model: Model,
    table: SkillTable,
    evaluator: Evaluator,
    observation: int,
    chosen: int,
    most: int,
) -> Rollout:
    """Run a top-level choice to its end, or for `most` steps."""
    before, stack = evaluator.stream[0], evaluator.stack
    state, entry, depth, reward = model.state_of(observation), index(chosen), 0, 0.0
    steps = actions = 0  # They differ where actions are held, and a skill's time limit counts actions.
    while True:
        if table.call[entry] >= 0:  # From Python, even a call that does nothing takes time.
            entry, depth = descend(table, stack, depth, entry, state, actions)
        response = world.step(index(observation), table.skill[index(entry)], most - steps)
        steps, actions = steps + response.steps, actions + 1
        observation, reward = _place(response), reward + response.reward
        state = model.state_of(observation) if observation >= 0 else -1
        depth = ascend(table, stack, depth, index(state), actions) if depth and state >= 0 else 0
        if depth == 0 and evaluator.stream[0] == before:
            remember(evaluator.rollouts, chosen, Rollout(steps, observation, reward))
        if depth == 0 or steps == most:
            return Rollout(steps, observation, reward)
        entry = called_entry(table, stack, depth)


@portable
def _wander(world: World, evaluator: Evaluator, observation: int, most: int) -> Rollout:
    """One random action, in a state that the agent knows nothing about."""
    allowed = world.list_actions(observation, evaluator.actions)
    response = world.step(observation, evaluator.actions[draw_index(evaluator.stream, allowed)], most)
    return Rollout(np.int64(response.steps), _place(response), response.reward)  # type: ignore[arg-type]


@portable
def _place(response: Response) -> int:
    if response.terminated or response.truncated:
        return ARRIVED if response.arrived else FAILED
    return response.observation
