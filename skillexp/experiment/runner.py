"""A run's trials: what is checked before any of them trains, what they share, and the time of each stage."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Event
from typing import Any

from skillexp.discovery.calling import Method, discoverer
from skillexp.discovery.kinds import Discovery, Hierarchy
from skillexp.engine.driver import Protocol
from skillexp.environments.environment import Environment
from skillexp.errors import InputError
from skillexp.experiment.changes import Phase, phases_of
from skillexp.experiment.clock import Stopwatch, working_time
from skillexp.experiment.environment_trial import EnvironmentTrial
from skillexp.experiment.processes import in_processes
from skillexp.experiment.result import Trial
from skillexp.experiment.scoring import trial_score
from skillexp.experiment.seeds import Purpose, agent_streams, instance_seeds, rng_for
from skillexp.experiment.table_trial import TableTrial
from skillexp.experiment.tasks import check_room_for_tasks, scored_tasks
from skillexp.experiment.threads import in_threads
from skillexp.experiment.trial import Setup, TrialRecord
from skillexp.progress import progress_bar
from skillexp.rules import Section
from skillexp.settings import DoorChange, LearnedModel, NoChange, Phases, Skills
from skillexp.skills.build import Built, build_skills
from skillexp.skills.score import SkillScore
from skillexp.skills.sizing import tables_that_fit
from skillexp.worlds.live import live_worlds

Cache = Callable[[str, int, Callable[[], Any]], Any]

STAGES = ("hierarchy", "skills", "agent")


@dataclass
class Runner:
    """One run. Afterwards `first` holds its first trial, and `seconds` each stage's wall time."""

    domain: Any  # a Domain or an Environment
    method: Method
    skills: Skills
    agent: Any
    model: Any
    change: Any
    abstraction: Any
    protocol: Protocol
    seed: int
    cache: Cache
    first: Trial = field(init=False)
    seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(STAGES, 0.0))
    scores: dict[int, SkillScore | None] = field(default_factory=dict)  # of each trial's first skills
    _busy: list[tuple[str, float]] = field(default_factory=list)
    _stop: Event = field(default_factory=Event)

    def run(self, task: str, trials: int, threads: int, only: int | None) -> list[TrialRecord]:
        """With `only`, that trial runs alone, and counts as the first."""
        numbers = range(trials) if only is None else range(only, only + 1)
        setup = Setup(
            self.method,
            self.skills,
            self.agent,
            self.model,
            self.protocol,
            self.seed,
            self._stage,
            self._stop,
            only,
        )
        steps = len(numbers) * self.protocol.epochs * self.protocol.epoch_steps
        if isinstance(self.domain, Environment):
            return self._in_environment(setup, numbers, threads, steps)
        self._find = discoverer(self.method, self.domain.graph)
        known, found = not isinstance(self.model, LearnedModel), None

        def phases(trial: int) -> list[Phase]:
            if isinstance(self.change, NoChange):
                return [Phase(self.domain, drawn[trial])]
            rng = rng_for(self.seed, trial, Purpose.CHANGES)
            return phases_of(self.domain, drawn[trial], self.change, self.protocol, rng)

        # What can be refused is tried before any trial trains.
        check_room_for_tasks(self.domain.dynamics)
        if known:
            with self._timing(), progress_bar("discovery"):
                (found,) = in_threads(lambda _: self._discover_first(trials, only), 1, 1, self._stop)
            # The first trial's table stays in memory, to be returned.
            needed, enough = min(2, len(numbers)), min(threads + 1, len(numbers))
            tables = tables_that_fit(self.domain.dynamics, found, self.skills, needed, enough)
            threads = threads if tables == enough else tables - 1
        with self._timing(), self._stage("agent"):
            tasks = scored_tasks(self.domain, task, self.protocol, self.seed, numbers, threads, self._stop)
            drawn = dict(zip(numbers, tasks, strict=True))
            common = phases(numbers[0]) if isinstance(self.change, Phases) else None
            streams = [agent_streams(self.seed, trial) for trial in numbers]  # quicker in one go
        if not isinstance(self.agent, Section):  # Python runs one thread at a time.
            threads = 1

        def one(place: int) -> TrialRecord:
            trial = numbers[place]
            given: tuple[Built, Discovery] | None = None
            if known:
                built, hierarchy, self.scores[trial] = self.cache(
                    "skills", trial, lambda: self._build(trial, found, place == 0)
                )
                given = built, hierarchy if place else found
            with self._stage("agent"):
                runner = TableTrial(setup, trial, common or phases(trial), streams[place], given)
            record = runner.run(bar.update)
            if place == 0:
                self.first = runner.in_full()
            return record

        with self._timing(), progress_bar("training", steps, "steps") as bar:
            return in_threads(one, len(numbers), threads, self._stop)

    def _in_environment(self, setup: Setup, numbers: range, workers: int, steps: int) -> list[TrialRecord]:
        """Steps and rebuilds hold Python's global lock here, so trials run in processes."""
        ours = os.getpid()

        def one(place: int) -> tuple[TrialRecord, list[tuple[str, float]]]:
            trial, spans = numbers[place], list[tuple[str, float]]()
            seeds, streams = instance_seeds(self.seed, trial), agent_streams(self.seed, trial)
            with live_worlds(
                self.domain, self.abstraction, seeds, streams, self.protocol.evaluation_steps
            ) as live:
                runner = EnvironmentTrial(replace(setup, stage=partial(Stopwatch, spans)), trial, live)
                record = runner.run(bar.update if os.getpid() == ours else lambda steps: None)
                if place == 0 and not self._stop.is_set():
                    self.first = runner.in_full()
            return record, spans

        with self._timing(), progress_bar("training", steps, "steps") as bar:
            done = in_processes(
                one, len(numbers), workers, self._stop, lambda _: bar.update(steps // len(numbers))
            )
            self._busy += [span for _, spans in done for span in spans]
        return [record for record, _ in done]

    def _discover_first(self, trials: int, only: int | None) -> Discovery:
        """The first trial's discovery, once it is known that some trial has the level asked for."""
        first, deepest = self._discover(only or 0), 0
        if self.skills.level is None or first is None or only is not None:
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

    def _build(
        self, trial: int, first: Discovery, is_first: bool
    ) -> tuple[Built, Hierarchy | None, SkillScore | None]:
        """The skills, the hierarchy if there is one, and the score. Other discoveries may not fit a cache."""
        found = first if is_first else self._discover(trial)
        with self._stage("skills"), progress_bar("skills"):
            rng = rng_for(self.seed, trial, Purpose.SKILLS)
            built = build_skills(
                self.domain, found, self.skills, rng, isinstance(self.change, DoorChange | Phases)
            )
            score = trial_score(self.domain.dynamics, built.table, trial)
        return built, found if isinstance(found, Hierarchy) else None, score

    def _stage(self, name: str) -> Stopwatch:
        return Stopwatch(self._busy, name)

    @contextmanager
    def _timing(self) -> Iterator[None]:
        """Stages overlap across threads, so wall time is shared out by the time threads spent on each."""
        began, self._busy = working_time(), []
        yield
        scale = (working_time() - began) / (sum(span for _, span in self._busy) or 1)
        for name, span in self._busy:
            self.seconds[name] += scale * span
