"""Running the greedy policy without learning. What must repeat exactly is added up, not run again."""

from typing import NamedTuple

import numpy as np

from skillexp.agent.choosing import SLOTS, Mind, draw_outcome, draw_start, going_on, greedy
from skillexp.compiled import hot, index, record
from skillexp.mdp.task import MDP
from skillexp.skills.table import SkillTable

OVER = -1  # in place of a state, once the episode has ended

# What a top-level choice does, if nothing in it is random. Skills and task never change, so it stays true.
LEAP = record(entry="i4", steps="u4", state="i4", reward="f8")
# The last top-level choice made in a state: when, and with how much earned by then.
VISIT = record(time="i8", total="f8")


class Exam(NamedTuple):
    steps: int
    runs: int
    restart: bool  # otherwise a run stops with its first episode
    stack: np.ndarray  # int32 [levels]: the entry of each running skill
    leaps: np.ndarray  # LEAP [slots]
    visits: np.ndarray  # VISIT [states]
    clock: np.ndarray  # int64 [1]: rises through all runs, so that old visits need no clearing
    stream: np.ndarray


def new_exam(table: SkillTable, steps: int, runs: int, restart: bool, stream: np.ndarray) -> Exam:
    leaps, visits = np.zeros(min(len(table.skill), SLOTS), LEAP), np.zeros(len(table.first_entry), VISIT)
    stack = np.zeros(table.level[-1] + 1, np.int32)
    return Exam(steps, runs, restart, stack, leaps, visits, np.ones(1, np.int64), stream)


@hot
def _leap(exam: Exam, entry: int) -> tuple[int, int, float]:
    """Its steps, last state and reward; 0 steps if it is not known."""
    leap = exam.leaps[entry & (SLOTS - 1)]
    return index(leap.steps) if leap.entry == entry else 0, int(np.int64(leap.state)), leap.reward


@hot
def descend(table: SkillTable, stack: np.ndarray, depth: int, entry: int) -> tuple[int, int]:
    """Call skills from `entry` down to an action. Return its move, and the new depth."""
    while table.call[entry] >= 0:
        stack[depth] = entry
        entry, depth = index(table.call[entry]), depth + 1
    return index(~table.call[entry]), depth


@hot
def ascend(table: SkillTable, mind: Mind, stack: np.ndarray, depth: int, state: int) -> int:
    """Return from the skills that end in `state`, innermost first. Return the new depth."""
    while depth > 0:
        stack[depth - 1] = going_on(table, mind, index(stack[depth - 1]), state)
        if stack[depth - 1] >= 0:
            break
        depth -= 1
    return depth


@hot
def _carry_out(
    mdp: MDP, table: SkillTable, mind: Mind, exam: Exam, chosen: int, most: int
) -> tuple[int, int, float]:
    """Run a top-level choice to its end, or for `most` steps. Return the steps, last state and reward."""
    known = _leap(exam, chosen)
    if 0 < known[0] <= most:
        return known
    word, entry, depth, steps, reward = exam.stream[0], chosen, 0, 0, 0.0
    while True:
        move, depth = descend(table, exam.stack, depth, entry)
        outcome = draw_outcome(mdp, move, exam.stream)
        steps, reward = steps + 1, reward + mdp.reward[outcome]
        state = OVER if mdp.ends[outcome] else index(mdp.next_state[outcome])
        depth = 0 if state == OVER else ascend(table, mind, exam.stack, depth, state)
        if depth == 0 and exam.stream[0] == word:
            leap = exam.leaps[chosen & (SLOTS - 1)]
            leap.entry, leap.steps, leap.state, leap.reward = chosen, steps, state, reward
        if depth == 0 or steps == most:
            return steps, state, reward
        entry = index(table.call[exam.stack[depth - 1]])


@hot
def _choose(mind: Mind, exam: Exam, state: int, left: int) -> int:
    """A greedy entry. Nothing is drawn if the tied ones are known to do the same, as skills often do."""
    top = mind.top[state]
    entry, ties = index(top.leader), top.ties
    if ties > 1:
        one = _leap(exam, entry)
        # Cut short, two ways to one place could earn differently.
        alike = 0 < one[0] <= left
        while alike and ties > 1:
            entry += 1
            if mind.values[index(entry)] == top.best:
                alike, ties = _leap(exam, entry) == one, ties - 1
        if not alike:
            return greedy(mind, state, exam.stream)
    return index(top.leader)


@hot
def _run(mdp: MDP, table: SkillTable, mind: Mind, exam: Exam) -> float:
    """One run's total reward. A state seen since the last random draw begins a loop that repeats exactly."""
    time, stream = exam.clock[0], exam.stream
    stop = exam.clock[0] = time + exam.steps
    state, total = OVER, 0.0
    certain_since, word = time, stream[0]
    while time < stop:
        state = draw_start(mdp, stream) if state == OVER else index(state)
        if stream[0] != word:
            certain_since, word = time, stream[0]
        visit = exam.visits[state]
        if visit.time >= certain_since:
            rounds = (stop - time) // (time - visit.time)
            total += rounds * (total - visit.total)
            time += rounds * (time - visit.time)
            certain_since = stop
            if time == stop:
                break
        visit.time, visit.total = time, total
        steps, state, reward = _carry_out(
            mdp, table, mind, exam, _choose(mind, exam, state, stop - time), stop - time
        )
        time, total = time + steps, total + reward
        if state == OVER and not exam.restart:
            break
    return total


@hot
def evaluate(mdp: MDP, table: SkillTable, mind: Mind, exam: Exam) -> float:
    """The mean of the runs. If one draws nothing random, they are all the same."""
    word, total = exam.stream[0], 0.0
    for _ in range(exam.runs):
        total += _run(mdp, table, mind, exam)
        if exam.stream[0] == word:
            return total
    return total / exam.runs
