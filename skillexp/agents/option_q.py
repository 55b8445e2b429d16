"""Q-learning over actions and skills: ε-greedy at the top, and call and return below it.

With a planner, the same agent is Dyna-Q, prioritized sweeping or R-max.
"""

from typing import NamedTuple

import numpy as np

from skillexp.agents.curiosity import Curiosity, curious_choice
from skillexp.agents.planning import R_MAX, Plan, Planner, learn_model, new_planner, plan_ahead
from skillexp.agents.q_table import QTable, epsilon_greedy, greedy_for_evaluation, new_q_table
from skillexp.agents.updates import Jump, Rates, update
from skillexp.compiled import hot, index, portable, record
from skillexp.engine.call_stack import CallStack, called_entry, descend, goes_on, new_stack
from skillexp.engine.interfaces import Handover, Step
from skillexp.engine.rollouts import Rollouts
from skillexp.mdp.discounting import discounted
from skillexp.mdp.dynamics import lengthened
from skillexp.prefetch import CACHED_ITEMS, prefetch
from skillexp.skills.ranking import rank
from skillexp.skills.reshaping import append_state
from skillexp.skills.table import SkillTable, find_entry

# How many skills are running, the steps since the top-level choice, that choice, and the last action's entry.
_STATUS = record(depth="i8", time="i8", chosen="i8", action="i8")
# One action of the running top-level choice, for n-step updates: its own R and γᵏ, and those from there on.
_TRAIL_STEP = record(state="i8", reward="f8", discount="f8", to_come="f8", discount_to_come="f8")
_USUAL_ENTRIES, _MOST_PREFETCHED = 40, 256  # of one state


class OptionQ(NamedTuple):
    table: SkillTable
    stack: CallStack
    q: QTable
    rates: Rates
    status: np.ndarray  # _STATUS [1]
    # Each of these is None where it is not needed. The compiler then leaves it out, which saves a tenth.
    trail: np.ndarray | None  # _TRAIL_STEP, for n-step updates
    planner: Planner | None
    curiosity: Curiosity | None  # with frontier skills
    choices: np.ndarray | None  # float32 [states]: the top-level choices made in each, by which ε decays
    uses: np.ndarray  # int64 [levels + 1]
    stream: np.ndarray

    @hot
    def act(self, state: int) -> int:
        table, status = self.table, self.status[0]
        if status.depth == 0:
            epsilon = _epsilon(self.choices, self.rates, state)
            entry = curious_choice(table, self.curiosity, state, epsilon, self.stream)
            if entry < 0:
                entry = epsilon_greedy(table, self.q, state, epsilon, self.stream)
            status.chosen = entry = index(entry)
            _count_use(self, entry)
        else:
            entry = called_entry(table, self.stack, status.depth)
        entry, status.depth = descend(table, self.stack, status.depth, entry, state, status.time)
        status.action = entry
        return index(~table.call[entry])

    @hot
    def observe(self, step: Step) -> None:
        """The action ends, and then each skill that ends with it, innermost first.

        A truncated episode ends every skill, but unlike termination it leaves a value to bootstrap from.
        """
        table, status, rates = self.table, self.status[0], self.rates
        if len(table.skill) > CACHED_ITEMS:
            _prefetch_entries(self, index(step.next_state))
        depth, began, time = status.depth, status.time, status.time + 1
        state, entry, reward, discount = step.state, status.action, step.reward, rates.gamma
        if step.steps > 1:
            reward, discount = discounted(reward, step.steps, rates.gamma)
        _extend_trail(self.trail, began, state, reward, discount)
        while True:
            caller = table.skill[index(self.stack.frames[index(depth - 1)].now)] if depth else -1
            jump = Jump(index(state), index(entry), reward, discount, step.next_state, step.terminated)
            _learn(self.planner, self, jump, caller)
            _update_along_trail(self.trail, self, jump, caller, began, time)
            if depth == 0:
                time = 0
                break
            frame = self.stack.frames[index(depth - 1)]
            frame.reward += frame.discount * reward
            frame.discount *= discount
            over = step.terminated or step.truncated
            if not over and goes_on(table, self.stack, depth, step.next_state, time):
                break
            state, entry, began, depth = frame.state, frame.entry, frame.began, depth - 1
            reward, discount = frame.reward, frame.discount
        status.depth, status.time = depth, time
        _plan(self.planner, self)

    @hot
    def choose_greedily(self, state: int, rollouts: Rollouts, steps_left: int, stream: np.ndarray) -> int:
        return greedy_for_evaluation(self.q, state, rollouts, steps_left, stream)

    @hot
    def is_full(self) -> bool:
        return _trail_is_full(self.trail, self.status[0].time) or _planner_is_full(self.planner, self)

    @hot
    def add_state(self, state: int, actions: np.ndarray) -> None:
        append_state(self.table, state, actions)
        rank(self.table.first_entry, self.q, state)

    @hot
    def is_idle(self) -> bool:
        return self.status[0].depth == 0

    def with_table(self, handover: Handover) -> OptionQ:
        table, q, start = handover.table, self.q, self.rates.initial_value
        values = handover.carried(np.where(q.values > -np.inf, q.values, start), start)
        # R-max must stay optimistic about what it has not tried.
        if handover.revalue and not (self.planner and self.planner.plan.kind == R_MAX):
            handover.revalue(np.where(q.top["ties"] > 0, q.top["best"], 0), self.rates.gamma, values)
        states, stack = len(table.first_entry) - 1, new_stack(table)
        updates = handover.carried(q.updates, 0) if self.rates.alpha_decay else q.updates
        new_q, curiosity = new_q_table(table, values)._replace(updates=updates), self.curiosity
        if curiosity is None and handover.frontier_stop is not None:
            curiosity = Curiosity(np.zeros(len(q.values), np.bool_), handover.frontier_stop)
        if curiosity is not None:
            tried = handover.carried(curiosity.tried, False) & (not handover.doubt)
            curiosity = Curiosity(tried, handover.frontier_stop or curiosity.frontier_stop)
        return self._replace(
            curiosity=curiosity,
            table=table,
            stack=stack,
            q=new_q,
            planner=self.planner and self.planner.with_table(handover, new_q, start),
            choices=None if self.choices is None else lengthened(self.choices, states),
            uses=lengthened(self.uses, len(stack.frames)),
        )

    def grown(self) -> OptionQ:
        trail = self.trail if self.trail is None else lengthened(self.trail, 2 * int(self.status["time"][0]))
        return self._replace(trail=trail, planner=self.planner and self.planner.with_room(_most_jumps(self)))

    @property
    def backups(self) -> int:
        return int(self.planner.account["backups"][0]) if self.planner else 0

    def final_values(self, states: int) -> np.ndarray:
        return self.q.values


def new_option_q(
    table: SkillTable, rates: Rates, n_step: bool, plan: Plan | None, stream: np.ndarray
) -> OptionQ:
    stack, q = new_stack(table), new_q_table(table, rates.initial_value, rates.alpha_decay > 0)
    status, trail = np.zeros(1, _STATUS), np.zeros(256, _TRAIL_STEP) if n_step else None
    planner = plan and new_planner(plan, q, rates.initial_value)
    choices = np.zeros(len(q.top), np.float32) if rates.epsilon_decay else None
    uses = np.zeros(len(stack.frames), np.int64)
    return OptionQ(table, stack, q, rates, status, trail, planner, None, choices, uses, stream)


@portable
def _epsilon(choices: np.ndarray | None, rates: Rates, state: int) -> float:
    """The chance of exploring in the choice that is about to be made, which this counts."""
    if choices is None:
        return rates.epsilon
    choices[state] += 1
    return rates.epsilon / max(1.0, rates.epsilon_decay * (choices[state] - 1))


@portable
def _count_use(agent: OptionQ, entry: int) -> None:
    """A skill's level is slow to read, and all later reads would wait if it decided where to write."""
    table = agent.table
    if table.call[entry] < 0:
        agent.uses[0] += 1
        return
    level, each = table.level[index(table.skill[entry])], 0
    while each < len(agent.uses):
        agent.uses[each], each = agent.uses[each] + (each == level), index(each + 1)


@portable
def _prefetch_entries(agent: OptionQ, state: int) -> None:
    """Ask for what this step and the next will read of a state's first entries.

    Under chance, where α decays, large skills call actions, so a step also reads all through the later ones.
    """
    table = agent.table
    if len(table.time_limit):
        prefetch(table.time_limit, index(table.skill[index(agent.status[0].chosen)]), 1)
    first = index(table.first_entry[state])
    prefetch(agent.q.top, state, 1)
    prefetch(agent.q.values, first, 5)
    if len(agent.q.updates):
        prefetch(agent.q.updates, first, 3)
    prefetch(table.skill, first, 3)
    prefetch(table.call, first, 3)
    prefetch(table.role, first, 1)
    prefetch(table.first_caller, first, 2)
    prefetch(table.next_caller, first, 2)
    prefetch(agent.stack.hints, first, 2)
    entry, stop = first + _USUAL_ENTRIES, min(index(table.first_entry[state + 1]), first + _MOST_PREFETCHED)
    while len(agent.q.updates) and entry < stop:
        prefetch(agent.q.values, entry, 2)
        prefetch(agent.q.updates, entry, 1)
        prefetch(table.skill, entry, 1)
        prefetch(table.call, entry, 1)
        prefetch(table.next_caller, entry, 1)
        prefetch(agent.stack.hints, entry, 1)
        entry += 16  # two cache lines of values


@portable
def _learn(planner: Planner | None, agent: OptionQ, jump: Jump, caller: int) -> None:
    if planner is None:
        update(agent.table, agent.stack, agent.q, jump, caller, agent.rates)
    elif agent.q.values[jump.entry] > -np.inf:
        if planner.plan.kind != R_MAX:
            update(agent.table, agent.stack, agent.q, jump, caller, agent.rates)
        learn_model(planner, agent.table, agent.q, jump, agent.rates)


@portable
def _plan(planner: Planner | None, agent: OptionQ) -> None:
    if planner is not None:
        plan_ahead(planner, agent.table, agent.q, agent.rates, agent.stream)


@portable
def _planner_is_full(planner: Planner | None, agent: OptionQ) -> bool:
    if planner is None:
        return False
    return planner.tally.size[0] + _most_jumps(agent) > len(planner.tally.outcomes)


@hot
def _most_jumps(agent: OptionQ) -> int:
    """How many jumps the next step can end: at each level, one from each state on the way."""
    return len(agent.stack.frames) * (agent.status[0].time + 1)


@portable
def _extend_trail(trail: np.ndarray | None, time: int, state: int, reward: float, discount: float) -> None:
    if trail is not None:
        trail[time].state, trail[time].reward, trail[time].discount = state, reward, discount


@portable
def _trail_is_full(trail: np.ndarray | None, time: int) -> bool:
    if trail is None:
        return False
    return time == len(trail)


@portable
def _update_along_trail(
    trail: np.ndarray | None, agent: OptionQ, whole: Jump, caller: int, first: int, stop: int
) -> None:
    """Update each later state that a skill passed through in steps `first` to `stop` − 1, in order."""
    if trail is None:
        return
    if stop == first + 1 or agent.q.values[whole.entry] == -np.inf:
        return
    table, total, discount = agent.table, 0.0, 1.0
    for step in range(stop - 1, first, -1):
        total = trail[step].to_come = trail[step].reward + trail[step].discount * total
        discount = trail[step].discount_to_come = trail[step].discount * discount
    for step in range(first + 1, stop):
        state = trail[step].state
        entry = find_entry(table, state, table.skill[whole.entry])
        if entry >= 0:
            discount = trail[step].discount_to_come
            rest = Jump(state, entry, trail[step].to_come, discount, whole.next_state, whole.terminated)
            _learn(agent.planner, agent, rest, caller)
