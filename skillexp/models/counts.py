"""The model of an agent that has only its own transitions: counts of what each action has led to."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable, record
from skillexp.engine.interfaces import Agent, Step, World
from skillexp.mdp.dynamics import lengthened
from skillexp.models.tally import Tally, count_outcome, new_tally

# A state that the agent has met: the world's number for it, its visits, and whether an episode began there.
_STATE = record(observation="i4", is_start="?", visits="i8")
# A remembered step. `ending` is 0 if the episode went on, or else one of the two below.
RECENT_STEP = record(state="i4", action="i4", next_state="i4", ending="i4", reward="f8")
TERMINATED, TRUNCATED = 1, 2
_STATUS = record(
    states="i8",
    spare_entries="i8",  # room that is left in the agent's skill table
    steps="i8",
    mid_episode="?",
    best_reward="f8",
    may_change="?",  # whether the world can. If not, a surprise only shows what a state hides.
    contradicted="?",  # since the last rebuild
    doubted_at="i8",  # the step of the last doubt
    news="i8",  # outcomes that were confirmed or forgotten since the last rebuild
    news_due="i8",  # a rebuild is due at so many, or
    step_due="i8",  # at this step, which a surprise brings forward to
    earliest="i8",  # this one
)
NEVER = 2**62
RECORD_MARGIN = 0.5  # the share of its own size by which a reward must beat the last record
FIRST_NEWS = 80  # half of this is met before the first skills are built


class CountModel(NamedTuple):
    """States are numbered in the order in which they are met, so the numbers tell nothing of the unseen."""

    number: np.ndarray  # int32 [observations]: 1 + its state, or 0. Untouched pages of it take no memory.
    states: np.ndarray  # _STATE [room for states]
    tally: Tally  # by state and action
    recent: np.ndarray  # RECENT_STEP: a ring of the latest steps
    status: np.ndarray  # _STATUS [1]
    actions: np.ndarray  # int32: room for the actions of one state

    @portable
    def locate(self, world: World, agent: Agent, observation: int) -> int:
        state = self.number[observation] - 1
        if state < 0:
            allowed, status = world.list_actions(observation, self.actions), self.status[0]
            state = status["states"]
            status["states"], status["spare_entries"] = state + 1, status["spare_entries"] - allowed
            self.number[observation], self.states[state]["observation"] = state + 1, observation
            agent.add_state(int(state), self.actions[:allowed])
        return int(state)

    @portable
    def state_of(self, observation: int) -> int:
        return int(self.number[observation]) - 1

    @hot
    def observe(self, step: Step) -> None:
        status, left = self.status[0], self.states[step.state]
        if not status.mid_episode:
            left.is_start, left.visits = True, left.visits + 1
        self.states[step.next_state].visits += 1
        status.mid_episode = not (step.terminated or step.truncated)

        kept = self.recent[index(status.steps % len(self.recent))]
        kept.state, kept.action, kept.next_state, kept.reward = (
            step.state,
            step.action,
            step.next_state,
            step.reward,
        )
        kept.ending = TERMINATED * step.terminated + TRUNCATED * step.truncated
        status.steps += 1

        news, contradicted = count_outcome(
            self.tally, step.state, step.action, step.next_state, step.terminated, step.reward, step.steps
        )
        contradicted = contradicted and status.may_change
        status.news, status.contradicted = status.news + news, status.contradicted or contradicted
        # A prize that grows a little with each quicker arrival is no surprise.
        if contradicted or step.reward - RECORD_MARGIN * abs(step.reward) > status.best_reward:
            status.step_due = min(status.step_due, status.earliest)
            status.best_reward = max(status.best_reward, step.reward)

    @hot
    def is_full(self) -> bool:
        """A step can meet two new states: a start, and where it leads."""
        status = self.status[0]
        no_room = status.states + 2 > len(self.states) or status.spare_entries < 2 * len(self.actions)
        return no_room or self.tally.size[0] == len(self.tally.outcomes)

    @hot
    def is_due(self) -> bool:
        status = self.status[0]
        return status.news >= status.news_due or status.steps >= status.step_due

    @property
    def states_met(self) -> int:
        return int(self.status["states"][0])

    def with_room(self, states: int, spare_entries: int) -> CountModel:
        """The same model with room for so many states, once the agent has been given as much."""
        self.status["spare_entries"] = spare_entries
        if states == len(self.states):
            return self
        return self._replace(states=lengthened(self.states, states), tally=self.tally.with_states(states))

    def doubt_if_contradicted(self) -> bool:
        """If one thing has changed, others may have. Then every action counts as untried again."""
        status = self.status[0]
        if contradicted := bool(status["contradicted"]):
            outcomes = self.tally.doubt()
            # A prize that has moved is a surprise again when it is found.
            status["best_reward"] = outcomes["reward"].max(where=~outcomes["ends"], initial=-np.inf)
            status["contradicted"], status["doubted_at"] = False, status["steps"]

        return contradicted

    def await_rebuild(self, growth: float) -> None:
        """Make the next rebuild due once the news amounts to the share `growth` of the confirmed outcomes.

        Values and trajectories change without any news, so it is also due once the steps have grown by twice
        that share. A surprise, which is a contradiction or a record reward, makes it due much sooner.
        """
        status, confirmed = self.status[0], np.count_nonzero(self.tally.outcomes["confirmed"])
        steps, states = int(status["steps"]), int(status["states"])
        # However little is confirmed after a doubt, a rebuild costs as much as the whole graph.
        least = max(FIRST_NEWS, states)
        status["news"], status["news_due"] = 0, max(round(growth * confirmed), least // 2)
        status["step_due"] = steps + max(round(2 * growth * (steps - status["doubted_at"])), 4 * least)
        status["earliest"] = steps + least


def new_count_model(observations: int, actions: int, memory: int, may_change: bool = True) -> CountModel:
    status = np.zeros(1, _STATUS)
    status["best_reward"], status["may_change"] = -np.inf, may_change
    status["news_due"] = status["step_due"] = status["earliest"] = NEVER
    arrays = np.zeros(memory, RECENT_STEP), status, np.empty(actions, np.int32)
    return CountModel(np.zeros(observations, np.int32), np.zeros(0, _STATE), new_tally(0), *arrays)
