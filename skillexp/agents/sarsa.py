"""Sarsa(λ) with a Fourier basis (Konidaris, Osentoski and Thomas 2011), the usual baseline.

It has no skills, and sees the numbers of each observation. Its state only tells it the allowed actions.
"""

import math
from typing import NamedTuple

import numpy as np

from skillexp.compiled import dot, draw_index, hot, index, portable, record, uniform
from skillexp.engine.call_stack import CallStack, new_stack
from skillexp.engine.interfaces import Handover, Step
from skillexp.engine.rollouts import Rollouts
from skillexp.settings import SarsaLambda
from skillexp.skills.reshaping import append_state
from skillexp.skills.table import SkillTable

# The action that was chosen last, its value, and whether it is still to be taken.
_STATUS = record(action="i8", value="f8", is_pending="?")


class Basis(NamedTuple):
    """The features cos(π c·x) for each c in {0, …, order}ᵈ, where x is `seen`, scaled to lie from 0 to 1."""

    seen: np.ndarray  # [dimensions], which the world writes
    bounds: np.ndarray  # [2, dimensions]
    order: int
    features: np.ndarray  # [(order + 1)ᵈ], with the first dimension changing fastest
    sines: np.ndarray  # of the same angles


@hot
def compute_features(basis: Basis) -> None:
    """By the rule for the cosine of a sum, which needs one cosine for each dimension, not each feature."""
    cosines, sines, done = basis.features, basis.sines, 1
    cosines[0], sines[0] = 1.0, 0.0
    for dimension in range(len(basis.seen)):
        low, high = basis.bounds[0, dimension], basis.bounds[1, dimension]
        angle = math.pi * min(max((basis.seen[dimension] - low) / (high - low), 0.0), 1.0)
        cosine, sine = math.cos(angle), math.sin(angle)
        for first in range(0, basis.order * done, done):
            old_cos, old_sin = cosines[first : first + done], sines[first : first + done]
            new_cos, new_sin = cosines[first + done :], sines[first + done :]
            for each in range(done):
                new_cos[each] = old_cos[each] * cosine - old_sin[each] * sine
                new_sin[each] = old_sin[each] * cosine + old_cos[each] * sine
        done *= basis.order + 1


class Sarsa(NamedTuple):
    table: SkillTable
    stack: CallStack
    uses: np.ndarray
    basis: Basis
    test_basis: Basis
    weights: np.ndarray  # [actions, features]
    traces: np.ndarray  # likewise; accumulating
    step_sizes: np.ndarray  # [features]: α / ‖c‖
    gamma: float
    trace_decay: float
    epsilon: float
    status: np.ndarray  # _STATUS [1]
    stream: np.ndarray

    @hot
    def act(self, state: int) -> int:
        status, features = self.status[0], self.basis.features
        if not status.is_pending:  # An episode begins.
            self.traces[:] = 0.0
            status.action = _explore(self, state)
        status.value, trace = dot(self.weights[status.action], features), self.traces[status.action]
        for each in range(len(features)):
            trace[each] += features[each]
        self.uses[0] += 1
        return index(status.action)

    @hot
    def observe(self, step: Step) -> None:
        status = self.status[0]
        error = step.reward - status.value
        if not step.terminated:
            status.action = _explore(self, step.next_state)
            error += self.gamma * dot(self.weights[status.action], self.basis.features)
        status.is_pending, decay = not (step.terminated or step.truncated), self.gamma * self.trace_decay
        for action in range(len(self.weights)):
            weights, trace = self.weights[action], self.traces[action]
            for each in range(len(trace)):
                weights[each] += error * self.step_sizes[each] * trace[each]
                trace[each] *= decay

    @hot
    def choose_greedily(self, state: int, rollouts: Rollouts, steps_left: int, stream: np.ndarray) -> int:
        compute_features(self.test_basis)
        return _greedy(self, self.test_basis.features, state, stream)

    @hot
    def add_state(self, state: int, actions: np.ndarray) -> None:
        append_state(self.table, state, actions)

    @hot
    def is_idle(self) -> bool:
        return True

    @hot
    def is_full(self) -> bool:
        return False

    def greedy_entry(self, seen: np.ndarray, state: int, stream: np.ndarray) -> int:
        """As `choose_greedily`, for these numbers."""
        compute_features(basis := self.test_basis._replace(seen=seen))
        return _greedy(self, basis.features, state, stream)

    def with_table(self, handover: Handover) -> Sarsa:
        return self._replace(table=handover.table, stack=new_stack(handover.table))

    def grown(self) -> Sarsa:
        return self

    def final_values(self, states: int) -> np.ndarray:
        """Its values belong to observations, so those of states are all alike."""
        return np.zeros(len(self.table.skill))


def new_sarsa(
    settings: SarsaLambda,
    table: SkillTable,
    seen: tuple[np.ndarray, ...],
    bounds: np.ndarray,
    stream: np.ndarray,
) -> Sarsa:
    """`seen` holds the arrays that the worlds of training and of evaluation write."""
    order, dimensions = int(settings.order or 1), bounds.shape[1]
    bounds = np.array([bounds[0], np.where(bounds[1] > bounds[0], bounds[1], bounds[0] + 1)])
    lengths = np.linalg.norm(np.indices([order + 1] * dimensions), axis=0).ravel()
    training, testing = (Basis(own, bounds, order, *np.zeros((2, len(lengths)))) for own in seen)
    weights, traces = np.zeros((2, len(table.level), len(lengths)))
    return Sarsa(
        table,
        new_stack(table),
        np.zeros(1, np.int64),
        training,
        testing,
        weights,
        traces,
        settings.alpha / np.maximum(lengths, 1),
        float(settings.gamma),
        float(settings.trace_decay),
        float(settings.epsilon),
        np.zeros(1, _STATUS),
        stream,
    )


@portable
def _explore(agent: Sarsa, state: int) -> int:
    """An ε-greedy action for what the agent sees now, whose features this leaves in its basis."""
    compute_features(agent.basis)
    first, stop = agent.table.first_entry[state], agent.table.first_entry[state + 1]
    if uniform(agent.stream) < agent.epsilon:
        return agent.table.skill[first + draw_index(agent.stream, stop - first)]
    return agent.table.skill[_greedy(agent, agent.basis.features, state, agent.stream)]


@hot
def _greedy(agent: Sarsa, features: np.ndarray, state: int, stream: np.ndarray) -> int:
    """The entry of an allowed action with the highest value; ties are broken uniformly."""
    chosen, best, ties = index(agent.table.first_entry[state]), -np.inf, 0
    for entry in range(chosen, agent.table.first_entry[state + 1]):
        value = dot(agent.weights[agent.table.skill[entry]], features)
        if value > best:
            chosen, best, ties = entry, value, 1
        elif value == best:
            ties += 1
            chosen = entry if draw_index(stream, ties) == 0 else chosen
    return chosen
