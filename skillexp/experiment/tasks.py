"""Each trial's task, with the best and worst that can be scored on it."""

from collections.abc import Iterable
from threading import Event
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from skillexp.engine.driver import Protocol
from skillexp.errors import InputError
from skillexp.experiment.large_optimum import estimated_optimum
from skillexp.experiment.seeds import Purpose, rng_for
from skillexp.experiment.threads import in_threads
from skillexp.mdp.distances import Distances
from skillexp.mdp.domain import Domain
from skillexp.mdp.dynamics import Dynamics
from skillexp.mdp.returns import Bounds, exceeds, return_bounds
from skillexp.mdp.task import MDP, Task, arrivals, make_mdp
from skillexp.mdp.traits import delivery_goals
from skillexp.memory_limit import copies_that_fit
from skillexp.progress import progress_bar
from skillexp.skills import model

ATTEMPTS = 20
BYTES_PER_OUTCOME = 50  # for a task and its bounds


class ScoredTask(NamedTuple):
    task: Task
    bounds: Bounds
    shared_mdp: MDP | None = None  # kept only where all trials have this task

    def mdp(self, domain: Domain) -> MDP:
        return self.shared_mdp or make_mdp(domain.dynamics, self.task)

    @property
    def goal(self) -> int:
        return int(self.task.goals[0]) if len(self.task.goals) == 1 else -1


# A domain's own task, by the length and mode of an evaluation. The runs of a sweep share it.
_own_tasks: WeakKeyDictionary[Domain, dict[tuple[int, bool], ScoredTask]] = WeakKeyDictionary()


def check_room_for_tasks(dynamics: Dynamics) -> None:
    """Under chance, a large task's optimum is planned as a skill, which takes more."""
    each = BYTES_PER_OUTCOME + (0 if dynamics.deterministic else model.BYTES_PER_OUTCOME)
    copies_that_fit(len(dynamics.next_state), each, "Use a smaller domain.", "The task")


def scored_tasks(
    domain: Domain, kind: str, protocol: Protocol, seed: int, trials: range, threads: int, stop: Event
) -> list[ScoredTask]:
    """One for each trial. They do not depend on the method, so every method meets the same."""
    if kind == "default":
        known, evaluation = _own_tasks.setdefault(domain, {}), (protocol.evaluation_steps, protocol.restart)
        if evaluation not in known:
            with progress_bar("task"):
                (known[evaluation],) = in_threads(
                    lambda _: score_task(domain, [domain.task], protocol), 1, 1, stop
                )
        own = known[evaluation]
        return [own._replace(shared_mdp=own.mdp(domain))] * len(trials)
    draw = getattr(TaskDrawer(domain), kind)

    def one(trial: int) -> ScoredTask:
        rng = rng_for(seed, trial, Purpose.TASK)
        # A drawn task may leave no choice, as on a one-way path. Then other starts and goals are tried.
        tasks = (draw(trial + attempt // ATTEMPTS, rng) for attempt in range(ATTEMPTS**2))
        scored = score_task(domain, tasks, protocol)
        bar.update()
        return scored

    with progress_bar("tasks", len(trials), "tasks") as bar:
        return in_threads(lambda place: one(trials[place]), len(trials), threads, stop)


def score_task(domain: Domain, candidates: Iterable[Task], protocol: Protocol) -> ScoredTask:
    """The first of the candidates on which some policies score more than others."""
    steps = protocol.evaluation_steps
    for task in candidates:
        bounds = return_bounds(make_mdp(domain.dynamics, task), steps, protocol.restart, estimated_optimum)
        if not bounds.has_goals:
            _check_goal_in_reach(domain, task, steps)
        if exceeds(bounds.optimal, bounds.worst):
            return ScoredTask(task, bounds)
    raise InputError(
        f"Every policy scores {bounds.optimal:.6g} in an evaluation of {steps} steps, so there is nothing "
        "to measure. Raise evaluation.steps, or give the agent a real choice."
    )


def _check_goal_in_reach(domain: Domain, task: Task, steps: int) -> None:
    goals = domain.dynamics.next_state[arrivals(domain.dynamics, task)]
    distance = Distances(domain.dynamics).from_states(task.starts)[goals].min(initial=np.inf)
    if steps < distance < np.inf:
        raise InputError(
            f"No policy can score in an evaluation of {steps} steps. "
            f"The goal is {distance:.0f} steps away: raise evaluation.steps to at least that."
        )


class TaskDrawer:
    """Drawn tasks pay the step cost and the goal's reward, whatever the domain's own rewards.

    Where the start decides the goal, as in Taxi, a drawn task is one of its own starts with that goal.
    """

    def __init__(self, domain: Domain) -> None:
        dynamics, self._step_cost = domain.dynamics, domain.task.step_cost
        moved = dynamics.outcome_state() != dynamics.next_state
        if not moved.any():
            raise InputError(
                "No action leads from one state to another, so no task can be drawn. Use task=default."
            )
        self._starts, self._goals = (
            np.unique(dynamics.outcome_state()[moved]),
            np.unique(dynamics.next_state[moved]),
        )
        self._distances = Distances(dynamics)
        self._deliveries = {
            int(goal): domain.task.starts[np.isfinite(self._distances.to_state(goal)[domain.task.starts])]
            for goal in delivery_goals(domain)
        }

    def random(self, turn: int, rng: np.random.Generator) -> Task:
        """A uniform start, then a uniform goal among the states at least the median distance from it."""
        if self._deliveries:
            return self.each_goal(int(rng.integers(len(self._deliveries))), rng)
        start = rng.choice(self._starts)
        return self._task(start, far_state(self._distances.from_states(start), rng))

    def each_goal(self, turn: int, rng: np.random.Generator) -> Task:
        """Each possible goal in turn, from a uniform start at least the median distance from it."""
        if self._deliveries:
            goal = list(self._deliveries)[turn % len(self._deliveries)]
            return self._task(rng.choice(self._deliveries[goal]), goal)
        goal = self._goals[turn % len(self._goals)]
        return self._task(far_state(self._distances.to_state(goal), rng), goal)

    def _task(self, start: int, goal: int) -> Task:
        return Task(np.array([start], np.int32), np.ones(1), np.array([goal], np.int32), self._step_cost)


def far_state(distance: np.ndarray, rng: np.random.Generator) -> int:
    """A uniform draw among the states whose distance is finite and at least the median."""
    reachable = np.isfinite(distance)
    return int(rng.choice(np.flatnonzero(reachable & (distance >= np.median(distance[reachable])))))
