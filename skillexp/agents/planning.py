"""Planning on the agent's own model of its choices: Dyna-Q, prioritized sweeping and R-max.

The model is a tally of where each entry of the skill table has led, with what reward and discount. A skill
is thus one jump, like an action. A *backup* computes one Q-value from that model.
"""

from typing import Any, NamedTuple

import numpy as np

from skillexp.agents.q_table import QTable
from skillexp.agents.updates import Jump, Rates, move_toward
from skillexp.compiled import draw_index, hot, index, portable, record
from skillexp.engine.interfaces import Handover
from skillexp.heap import Heap, new_heap, remove, set_key
from skillexp.mdp.dynamics import lengthened
from skillexp.models.tally import Tally, count_outcome, new_tally, regrouped
from skillexp.skills.ranking import rank, set_value
from skillexp.skills.table import SkillTable

DYNA, SWEEPING, R_MAX = range(3)
# Backups made so far; and how many may still be made, which is below 0 after a state with many predecessors.
_ACCOUNT = record(backups="i8", credit="i8")


class Plan(NamedTuple):
    """A planner's settings."""

    kind: int
    backups_per_step: int
    threshold: float  # smaller changes of a state's value are not passed on
    known_after: int  # tries of an entry before its model counts
    may_change: bool = True  # whether the world can


class Planner(NamedTuple):
    plan: Plan
    tally: Tally  # by entry, in place of state; an outcome's `choice` is the entry's state
    tries: np.ndarray  # int32 [entries]
    first_into: np.ndarray  # int32 [states]: an outcome that leads to each, or −1
    next_into: np.ndarray  # int32 [outcomes]: another that leads to the same state, or −1
    passed_on: np.ndarray  # float64 [states]: each one's value when its predecessors were last backed up
    queue: Heap  # of states, the largest change since then first
    account: np.ndarray  # _ACCOUNT [1]

    def with_room(self, outcomes: int) -> Planner:
        tally = self.tally.with_room(outcomes)
        return self._replace(tally=tally, next_into=lengthened(self.next_into, len(tally.outcomes)))

    def with_table(self, handover: Handover, q: QTable, initial_value: float) -> Planner:
        """The planner for another table, whose values are `q`. It forgets the entries that are gone."""
        new_entry = np.full(len(self.tries), -1)
        kept = np.flatnonzero((handover.old_entry >= 0) & (q.values > -np.inf))
        new_entry[handover.old_entry[kept]] = kept
        passed_on = np.append(self.passed_on, np.full(len(q.top) - len(self.passed_on), initial_value))
        tally, tries = regrouped(self.tally, new_entry, len(q.values)), handover.carried(self.tries, 0)
        if self.plan.kind == R_MAX:
            _bound_everywhere(self.plan, tries, handover.table, q)
        return _planner(self.plan, tally, tries, passed_on, q, self.account)


def new_planner(plan: Plan, q: QTable, initial_value: float) -> Planner:
    tries, passed_on = np.zeros(len(q.values), np.int32), np.full(len(q.top), initial_value)
    return _planner(plan, new_tally(len(q.values)), tries, passed_on, q, np.zeros(1, _ACCOUNT))


def _planner(
    plan: Plan, tally: Tally, tries: np.ndarray, passed_on: np.ndarray, q: QTable, account: np.ndarray
) -> Planner:
    change = np.where(q.top["ties"] > 0, np.abs(q.top["best"] - passed_on), 0)
    queue = new_heap(np.where(change > plan.threshold, -change, np.inf), np.random.default_rng(0))
    links = np.full(len(q.top), -1, np.int32), np.empty(len(tally.outcomes), np.int32)
    planner = Planner(plan, tally, tries, *links, passed_on, queue, account)
    _link(planner, 0)
    return planner


@hot
def _link(planner: Planner, first: int) -> None:
    """List the outcomes from `first` on under the states that they lead to."""
    for at in range(first, planner.tally.size[0]):
        outcome = planner.tally.outcomes[at]
        if not outcome.ends:
            planner.next_into[at] = planner.first_into[outcome.next_state]
            planner.first_into[outcome.next_state] = at


@portable
def learn_model(planner: Planner, table: SkillTable, q: QTable, jump: Jump, rates: Rates) -> None:
    """Count a jump that has really happened. The two planners that sweep then back up its entry."""
    state, entry, reward, discount, next_state, terminated = jump
    size, kind = planner.tally.size[0], planner.plan.kind
    news, contradicted = count_outcome(planner.tally, entry, state, next_state, terminated, reward, discount)
    _link(planner, size)
    if kind == R_MAX and contradicted and planner.plan.may_change and table.call[entry] < 0:
        _doubt_everything(planner, table, q, rates.initial_value)
    tries = planner.tries[entry] = min(planner.tries[entry] + 1, 2**30)
    # R-max plans in full each time, so it does that only when its model of an entry is new or twice as sure.
    known_after = planner.plan.known_after
    doubled = tries % known_after == 0 and (tries // known_after) & (tries // known_after - 1) == 0
    if kind == SWEEPING or (kind == R_MAX and tries >= known_after and (doubled or news > 0)):
        _back_up(planner, table, q, state, entry)


@portable
def _doubt_everything(planner: Planner, table: SkillTable, q: QTable, optimistic: float) -> None:
    """The world has changed. R-max has no other way to explore, so all becomes unknown again."""
    for at in range(planner.tally.size[0]):
        outcome = planner.tally.outcomes[at]
        if planner.tries[outcome.state]:
            planner.tries[outcome.state], planner.passed_on[outcome.choice] = 0, optimistic
            q.values[outcome.state] = optimistic
    _bound_everywhere(planner.plan, planner.tries, table, q)


@portable
def plan_ahead(planner: Planner, table: SkillTable, q: QTable, rates: Rates, stream: np.ndarray) -> None:
    """Make one step's share of backups."""
    account = planner.account[0]
    account.credit = min(account.credit, 0) + planner.plan.backups_per_step
    if planner.plan.kind == DYNA:
        while account.credit > 0 and planner.tally.size[0]:
            _simulate(planner, table, q, rates, stream)
        return
    while account.credit > 0 and planner.queue.key[0] < np.inf:
        state = index(planner.queue.item[0])
        remove(planner.queue, state)
        planner.passed_on[state] = q.top[state].best
        at: Any = np.int64(planner.first_into[state])
        while at >= 0:
            outcome = planner.tally.outcomes[index(at)]
            if outcome.count and planner.tries[outcome.state] >= planner.plan.known_after:
                _back_up(planner, table, q, index(outcome.choice), index(outcome.state))
            at = planner.next_into[index(at)]


@portable
def _simulate(planner: Planner, table: SkillTable, q: QTable, rates: Rates, stream: np.ndarray) -> None:
    """Dyna-Q (Sutton 1990): a Q-learning update of a random tried entry, on a draw from its counts."""
    outcomes = planner.tally.outcomes
    at = draw_index(stream, planner.tally.size[0])
    while planner.tally.first[outcomes[at].state] != at:  # Each entry has the same chance.
        at = draw_index(stream, planner.tally.size[0])
    chosen, total = at, 0
    while at >= 0:
        count = outcomes[index(at)].count
        total += count
        if count and (count == total or draw_index(stream, total) < count):
            chosen = at
        at = outcomes[index(at)].next
    outcome = outcomes[index(chosen)]
    later = 0.0 if outcome.ends else q.top[outcome.next_state].best
    state, entry = index(outcome.choice), index(outcome.state)
    if move_toward(q, state, entry, outcome.reward + outcome.length * later, rates):
        rank(table.first_entry, q, state)
    _pay(planner)


@portable
def _back_up(planner: Planner, table: SkillTable, q: QTable, state: int, entry: int) -> None:
    """Q(s, o) ← Σ p·(R + γᵏ·max Q(s′, ·)). Then s is queued by how far its value has moved."""
    total, tries = 0.0, 0
    at: Any = np.int64(planner.tally.first[entry])
    while at >= 0:
        outcome = planner.tally.outcomes[index(at)]
        if outcome.count:
            later = 0.0 if outcome.ends else q.top[outcome.next_state].best
            total += outcome.count * (outcome.reward + outcome.length * later)
            tries += outcome.count
        at = outcome.next
    moved = q.values[entry] != total / tries
    stale = set_value(q, state, entry, total / tries)
    if planner.plan.kind == R_MAX and moved and table.first_caller[entry]:
        stale |= _bound_unknown_skills(planner.plan, planner.tries, table, q, state)
    if stale:
        rank(table.first_entry, q, state)
    change = abs(q.top[state].best - planner.passed_on[state])
    if change > planner.plan.threshold:
        set_key(planner.queue, state, -change, np.int32(0))  # type: ignore[arg-type]
    _pay(planner)


@portable
def _bound_unknown_skills(plan: Plan, tries: np.ndarray, table: SkillTable, q: QTable, state: int) -> bool:
    """Give each unknown skill the value of what it calls first. Return whether to rank the state afresh.

    No skill can be worth more, so this is still optimistic. R-max then tries only the skills that begin as
    its best choice does, where trying each skill in each state would take longer than any trial.
    """
    stale = False
    for entry in range(table.first_entry[state], table.first_entry[state + 1]):
        if table.call[entry] >= 0 and tries[entry] < plan.known_after and q.values[entry] > -np.inf:
            stale |= set_value(q, state, entry, q.values[table.call[entry]])
    return stale


@hot
def _bound_everywhere(plan: Plan, tries: np.ndarray, table: SkillTable, q: QTable) -> None:
    for state in range(len(q.top)):
        _bound_unknown_skills(plan, tries, table, q, state)
        rank(table.first_entry, q, state)


@portable
def _pay(planner: Planner) -> None:
    account = planner.account[0]
    account.backups, account.credit = account.backups + 1, account.credit - 1
