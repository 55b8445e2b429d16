"""Taking trials through their stages: hierarchy, skills, agent."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from skillexp.agents.building import new_agent
from skillexp.discovery.calling import Method, discoverer
from skillexp.discovery.kinds import Discovery, Hierarchy
from skillexp.engine.driver import Curves, Protocol
from skillexp.errors import InputError
from skillexp.experiment.clock import working_time
from skillexp.experiment.learner import Learner
from skillexp.experiment.result import Trial
from skillexp.experiment.seeds import Purpose, agent_streams, rng_for
from skillexp.experiment.tasks import ScoredTask, scored_tasks
from skillexp.experiment.threads import in_threads
from skillexp.mdp.domain import Domain
from skillexp.mdp.task import MDP, make_mdp
from skillexp.models.known import TrueModel
from skillexp.progress import progress_bar
from skillexp.settings import Section, Skills
from skillexp.skills.build import Built, LevelFacts, build_skills, tables_that_fit

Cache = Callable[[str, int, Callable[[], Any]], Any]

STAGES = ("hierarchy", "skills", "agent")
STEPS_AT_A_TIME = 2**18


class TrialRecord(NamedTuple):
    """What is kept of every trial."""

    task: ScoredTask
    curves: Curves
    goal_cluster_size: int
    levels: list[LevelFacts]
    uses: np.ndarray


@dataclass
class Runner:
    """One run. Afterwards `first` holds its first trial, and `seconds` each stage's wall time."""

    domain: Domain
    method: Method
    skills: Skills
    agent: Any
    protocol: Protocol
    seed: int
    cache: Cache
    first: Trial = field(init=False)
    seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(STAGES, 0.0))
    _busy: list[tuple[str, float]] = field(default_factory=list)
    _stop: Event = field(default_factory=Event)

    def run(self, task: str, trials: int, threads: int) -> list[TrialRecord]:
        self._find = discoverer(self.method, self.domain.graph)
        # What can be refused is tried before any trial trains.
        with self._phase(), self._stage("agent"):
            drawn = scored_tasks(self.domain, task, self.protocol, self.seed, trials, threads, self._stop)
            common = make_mdp(self.domain.dynamics, self.domain.task) if task == "default" else None
        with self._phase():
            (found,) = in_threads(lambda _: self._discover_first(trials), 1, 1, self._stop)
        # The first trial's table stays in memory, to be returned.
        threads = min(threads, max(1, tables_that_fit(self.domain, found, self.skills) - 1))
        if not isinstance(self.agent, Section):  # Python runs one thread at a time.
            threads = 1

        def one(trial: int) -> TrialRecord:
            built, hierarchy = self.cache("skills", trial, lambda: self._build(trial, found))
            with self._stage("agent"):
                scored = drawn[trial]
                learner = self._train(
                    trial, common or make_mdp(self.domain.dynamics, scored.task), built, bar.update
                )
                if trial == 0:
                    self.first = Trial(
                        self.domain,
                        scored.task,
                        found,
                        built.table,
                        learner.agent.final_values(),
                        getattr(learner.agent, "own", None),
                    )
                size = _cluster_size(hierarchy, scored.goal)
                return TrialRecord(scored, learner.curves, size, built.levels, learner.agent.uses)

        steps = trials * self.protocol.epochs * self.protocol.epoch_steps
        with self._phase(), progress_bar("training", steps, "steps") as bar:
            return in_threads(one, trials, threads, self._stop)

    def _discover_first(self, trials: int) -> Discovery:
        """The first trial's discovery, once it is known that some trial has the level asked for."""
        first, deepest = self._discover(0), 0
        if self.skills.level is None or first is None:
            return first
        for trial in range(trials):
            found = self._discover(trial) if trial else first
            deepest = max(deepest, len(found.labels) if isinstance(found, Hierarchy) else self.skills.level)
            if deepest >= self.skills.level:
                return first
        raise InputError(
            f"skills.level={self.skills.level}, but no trial has more than {deepest} levels. Lower it."
        )

    def _discover(self, trial: int) -> Discovery:
        with self._stage("hierarchy"):
            rng = rng_for(self.seed, trial, Purpose.DISCOVERY)
            return self.cache("hierarchy", trial, lambda: self._find(rng))

    def _build(self, trial: int, first: Discovery) -> tuple[Built, Hierarchy | None]:
        found = self._discover(trial) if trial else first
        with self._stage("skills"):
            built = build_skills(self.domain, found, self.skills, rng_for(self.seed, trial, Purpose.SKILLS))
        return built, found if isinstance(found, Hierarchy) else None

    def _train(self, trial: int, mdp: MDP, built: Built, report: Callable[[int], object]) -> Learner:
        streams = agent_streams(self.seed, trial)
        agent = new_agent(self.agent, built.table, streams)
        learner = Learner(mdp, TrueModel(self.domain.states), agent, self.protocol, streams)
        while learner.steps_left and not self._stop.is_set():
            steps = min(STEPS_AT_A_TIME, learner.steps_left)
            learner.advance(steps)
            report(steps)
        return learner

    @contextmanager
    def _stage(self, name: str) -> Iterator[None]:
        began = working_time()
        yield
        self._busy.append((name, working_time() - began))

    @contextmanager
    def _phase(self) -> Iterator[None]:
        """Stages overlap across threads, so wall time is shared out by the time threads spent on each."""
        began, self._busy = working_time(), []
        yield
        scale = (working_time() - began) / (sum(span for _, span in self._busy) or 1)
        for name, span in self._busy:
            self.seconds[name] += scale * span


def _cluster_size(hierarchy: Hierarchy | None, goal: int) -> int:
    if hierarchy is None or len(hierarchy.labels) == 0 or goal < 0:
        return 0
    return int(np.count_nonzero(hierarchy.labels[0] == hierarchy.labels[0, goal]))
