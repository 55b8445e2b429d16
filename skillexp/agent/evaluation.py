"""Running the greedy policy without learning."""

from typing import NamedTuple

import numpy as np

from skillexp.agent.choosing import Mind, draw_outcome, draw_start, going_on, greedy
from skillexp.compiled import hot
from skillexp.mdp.task import MDP
from skillexp.skills.table import SkillTable

# The last top-level choice made in a state: when, and with how much earned by then.
VISIT = np.dtype([("time", "i8"), ("total", "f8")], align=True)


class Exam(NamedTuple):
    steps: int
    runs: int
    restart: bool  # otherwise a run stops with its first episode
    stack: np.ndarray  # int32 [levels]: the entry of each running skill
    visits: np.ndarray  # VISIT [states]
    clock: np.ndarray  # int64 [1]: rises through all runs, so that old visits need no clearing
    stream: np.ndarray


@hot
def descend(table: SkillTable, stack: np.ndarray, depth: int, entry: int) -> tuple[int, int]:
    """Call skills from `entry` down to an action. Return its move, and the new depth."""
    while table.call[entry] >= 0:
        stack[depth] = entry
        entry, depth = table.call[entry], depth + 1
    return ~table.call[entry], depth


@hot
def ascend(table: SkillTable, mind: Mind, stack: np.ndarray, depth: int, state: int) -> int:
    """Return from the skills that end in `state`, innermost first. Return the new depth."""
    while depth > 0:
        stack[depth - 1] = going_on(table, mind, stack[depth - 1], state)
        if stack[depth - 1] >= 0:
            break
        depth -= 1
    return depth


@hot
def _run(mdp: MDP, table: SkillTable, mind: Mind, exam: Exam) -> float:
    """One run's total reward.

    A top-level choice in a state seen since the last random draw begins a loop that repeats exactly,
    so its whole rounds are added up without being run.
    """
    time, stream = exam.clock[0], exam.stream
    stop = exam.clock[0] = time + exam.steps
    state, depth, total = draw_start(mdp, stream), 0, 0.0
    certain_since, word = time, stream[0]
    while time < stop:
        if depth == 0:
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
            entry = greedy(table, mind, state, stream)
        else:
            entry = table.call[exam.stack[depth - 1]]
        move, depth = descend(table, exam.stack, depth, entry)
        outcome = draw_outcome(mdp, move, stream)
        time, total = time + 1, total + mdp.reward[outcome]
        if not mdp.ends[outcome]:
            state = mdp.next_state[outcome]
            depth = ascend(table, mind, exam.stack, depth, state)
        elif exam.restart:
            state, depth = draw_start(mdp, stream), 0
        else:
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
