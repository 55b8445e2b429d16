"""The training loop: ε-greedy at the top, call and return below it."""

from typing import NamedTuple

import numpy as np

from skillexp.agent.choosing import Mind, draw_outcome, draw_start, epsilon_greedy, going_on
from skillexp.agent.updates import Ending, update
from skillexp.compiled import hot, index, record
from skillexp.mdp.task import MDP
from skillexp.skills.table import SkillTable, find_entry

# A skill that is running: where it began, its entry now, and what it has earned so far.
FRAME = record(state="i4", entry="i4", now="i4", trail="i4", reward="f8", discount="f8")
# One step of the running top-level choice, kept for n-step updates.
FOOTPRINT = record(state="i8", reward="f8", to_come="f8")
# A state of −1 means that a new episode is due.
POSITION = record(steps="i8", state="i8", depth="i8", trail="i8", chosen="i8")


class Rates(NamedTuple):
    alpha: float
    gamma: float
    epsilon: float
    n_step: bool


class Walk(NamedTuple):
    """Where training stands, so that it can stop after any step and go on."""

    position: np.ndarray  # POSITION [1]
    frames: np.ndarray  # FRAME [levels]
    trail: np.ndarray  # FOOTPRINT
    uses: np.ndarray  # int64 [levels + 1]: top-level choices of each level
    stream: np.ndarray


@hot
def _update_along_trail(
    table: SkillTable,
    mind: Mind,
    rates: Rates,
    trail: np.ndarray,
    first: int,
    stop: int,
    skill: int,
    end: Ending,
) -> None:
    """Update each later state that a skill passed through, in order."""
    total = 0.0
    for step in range(stop - 1, first, -1):
        total = trail[step].to_come = trail[step].reward + rates.gamma * total
    for step in range(first + 1, stop):
        entry = find_entry(table, trail[step].state, skill)
        if entry >= 0:
            discount = 1.0 if rates.gamma == 1 else rates.gamma ** float(stop - step)
            update(table, mind, trail[step].state, entry, trail[step].to_come, discount, end, rates.alpha)


@hot
def train(
    mdp: MDP, table: SkillTable, mind: Mind, rates: Rates, walk: Walk, until: int, earned: float
) -> float:
    """Learn up to step `until`, or until the trail is full. Return `earned` plus the rewards."""
    at, frames, stream = walk.position[0], walk.frames, walk.stream
    steps, state, depth, trail = at.steps, at.state, at.depth, at.trail
    while steps < until and trail < len(walk.trail):
        state = draw_start(mdp, stream) if state < 0 else index(state)
        if depth == 0:
            entry = at.chosen = epsilon_greedy(table, mind, state, rates.epsilon, stream)
            walk.uses[index(table.level[index(table.skill[entry])])] += 1
        else:
            entry = index(table.call[index(frames[depth - 1].now)])
        while table.call[entry] >= 0:
            frame = frames[depth]
            frame.state, frame.entry, frame.now, frame.trail = state, entry, entry, trail
            frame.reward, frame.discount = 0.0, 1.0
            entry, depth = index(table.call[entry]), depth + 1

        outcome = draw_outcome(mdp, ~table.call[entry], stream)
        arrived, over, reward = index(mdp.next_state[outcome]), mdp.ends[outcome], mdp.reward[outcome]
        steps, earned = steps + 1, earned + reward
        if rates.n_step:
            walk.trail[trail].state, walk.trail[trail].reward = state, reward
            trail += 1

        # The action ends, and then each skill that ends with it, innermost first.
        discount, began = rates.gamma, trail
        while True:
            end = Ending(arrived, over, table.skill[index(frames[depth - 1].now)] if depth else -1)
            update(table, mind, index(state), index(entry), reward, discount, end, rates.alpha)
            if trail > began + 1 and mind.values[entry] > -np.inf:
                _update_along_trail(table, mind, rates, walk.trail, began, trail, table.skill[entry], end)
            if depth == 0:
                trail = 0
                break
            frame = frames[depth - 1]
            frame.reward += frame.discount * reward
            frame.discount *= discount
            frame.now = -1 if over else going_on(table, mind, index(frame.now), arrived)
            if frame.now >= 0:
                break
            state, entry, began, depth = frame.state, frame.entry, frame.trail, depth - 1
            reward, discount = frame.reward, frame.discount
        state = -1 if over else arrived
    at.steps, at.state, at.depth, at.trail = steps, state, depth, trail
    return earned
