"""A run: independent trials of one method on one domain."""

from collections.abc import Callable, Iterable, Mapping
from threading import Event
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from skillexp import discovery
from skillexp.agent.learner import Course, Curves, Learner
from skillexp.discovery.check import checked
from skillexp.discovery.found import Found, Hierarchy
from skillexp.errors import InputError
from skillexp.experiment.result import LevelSummary, Result, Trial
from skillexp.experiment.schedule import resolve
from skillexp.experiment.seeds import Purpose, agent_streams, rng_for
from skillexp.experiment.tasks import Challenge, challenges
from skillexp.experiment.threads import in_threads, usable_cores
from skillexp.mdp.domain import Domain
from skillexp.mdp.graph import StateGraph
from skillexp.mdp.task import pose
from skillexp.progress import progress_bar
from skillexp.settings import Agent, Evaluation, Skills, Training, Trials
from skillexp.skills.build import Built, LevelFacts, build_skills, tables_that_fit

Method = Callable[[StateGraph, np.random.Generator], Any]
Cache = Callable[[str, int, Callable[[], Any]], Any]

STEPS_AT_A_TIME = 2**18
MOST_POINTS = 10**8


def run(
    domain: Domain,
    method: Method | str,
    *,
    skills: Skills = Skills(),
    agent: Agent = Agent(),
    training: Training = Training(),
    evaluation: Evaluation = Evaluation(),
    task: str = Trials.task,
    trials: int = Trials.trials,
    seed: int = Trials.seed,
    threads: int | None = Trials.threads,
    cache: Cache | None = None,
) -> Result:
    """Discover skills, train and evaluate, in each of `trials` trials.

    `method` is a built-in's name, or a function of a `StateGraph` and a NumPy generator. Trial i depends
    on the seed and on i alone, never on `trials` or `threads`. `cache(stage, trial, compute)` may return
    a stored copy of what `compute()` gives for the stages "hierarchy" and "skills".
    """
    Trials(task, trials, seed, threads)
    if not isinstance(domain, Domain):
        raise InputError(
            f"The domain must be a Domain, such as skillexp.domains.four_rooms(), not {domain!r:.60}."
        )
    for section, kind in ((skills, Skills), (agent, Agent), (training, Training), (evaluation, Evaluation)):
        if not isinstance(section, kind):
            raise InputError(
                f"{kind.__name__.lower()} must be skillexp.{kind.__name__}(…), not {section!r:.60}."
            )
    training, evaluation = resolve(domain, training, evaluation)
    runner = _Runner(
        domain, _method_function(method), skills, agent, _course(training, evaluation), seed, cache
    )
    return Result(
        domain, task, seed, training, evaluation, **runner.run(task, trials, threads or usable_cores())
    )


def compare(
    domain: Domain, methods: Iterable[str] | Mapping[str, Method | str], **settings: Any
) -> dict[str, Result]:
    """`run` each method with the same settings. Give built-ins' names, or a dict from labels to methods."""
    named = methods if isinstance(methods, Mapping) else {name: name for name in methods}
    functions = {label: _method_function(method) for label, method in named.items()}
    return {label: run(domain, function, **settings) for label, function in functions.items()}


def _method_function(method: Method | str) -> Method:
    if callable(method):
        return method
    if method not in discovery.METHODS:
        raise InputError(
            f"The method must be a function or one of {', '.join(discovery.METHODS)}, not {method!r}."
        )
    return getattr(discovery, method)


def _course(training: Training, evaluation: Evaluation) -> Course:
    sizes: Any = training.epochs, training.epoch_steps, evaluation.every, evaluation.steps, evaluation.runs
    return Course._make([*map(int, sizes), evaluation.mode == "steps"])


class _Outcome(NamedTuple):
    """What is kept of every trial."""

    curves: Curves
    goal_cluster_size: int
    levels: list[LevelFacts]
    uses: np.ndarray
    whole: Trial | None  # of the first alone


class _Runner:
    def __init__(
        self,
        domain: Domain,
        method: Method,
        skills: Skills,
        agent: Agent,
        course: Course,
        seed: int,
        cache: Cache | None,
    ) -> None:
        self.domain, self.method, self.skills, self.agent = domain, method, skills, agent
        self.course, self.seed = course, seed
        self.cache: Cache = cache or (lambda stage, trial, compute: compute())
        self.own_mdp = pose(domain.dynamics, domain.task)
        self.stop = Event()
        self.busy: dict[str, list[float]] = {"hierarchy": [], "skills": [], "agent": []}

    def run(self, task: str, trials: int, threads: int) -> dict[str, Any]:
        # Everything that can be refused is tried before any trial trains.
        if trials * self.course.epochs > MOST_POINTS:
            raise InputError(
                f"The curves would have over {MOST_POINTS:,} points. Lower trials or training.epochs."
            )
        began = perf_counter()
        drawn = challenges(self.domain, task, self.course, self.seed, trials, threads, self.stop)
        self.busy["agent"].append(perf_counter() - began)
        (self.first_found,) = in_threads(lambda _: self._check_first(trials), 1, 1, self.stop)
        serial = {stage: sum(spans) for stage, spans in self.busy.items()}
        # The first trial's table stays, to be returned.
        threads = min(threads, max(1, tables_that_fit(self.domain, self.first_found, self.skills) - 1))

        began = perf_counter()
        with progress_bar(
            "training", trials * self.course.epochs * self.course.epoch_steps, "steps"
        ) as self.bar:
            outcomes = in_threads(lambda trial: self._trial(trial, drawn[trial]), trials, threads, self.stop)
        # Stages overlap across threads, so the wall time is divided by the time that threads spent on each.
        busy = {stage: sum(spans) - serial[stage] for stage, spans in self.busy.items()}
        scale = (perf_counter() - began) / sum(busy.values())
        return self._result(drawn, outcomes, {stage: serial[stage] + scale * busy[stage] for stage in busy})

    def _check_first(self, trials: int) -> Found:
        """The first trial's discovery, once it is known that some trial has the level asked for."""
        first, deepest = self._discover(0), 0
        if self.skills.level is None or first is None:
            return first
        for trial in range(trials):
            found = self._discover(trial) if trial else first
            deepest = max(deepest, len(found.labels) if isinstance(found, Hierarchy) else 1)
            if deepest >= self.skills.level:
                return first
        raise InputError(
            f"skills.level={self.skills.level}, but no trial has more than {deepest} levels. Lower it."
        )

    def _discover(self, trial: int) -> Found:
        began, graph, rng = perf_counter(), self.domain.graph, rng_for(self.seed, trial, Purpose.DISCOVERY)
        found = self.cache("hierarchy", trial, lambda: checked(self.method(graph, rng), graph))
        self.busy["hierarchy"].append(perf_counter() - began)
        return found

    def _build(self, trial: int) -> tuple[Built, Hierarchy | None]:
        found = self._discover(trial) if trial else self.first_found
        began = perf_counter()
        built = build_skills(self.domain, found, self.skills, rng_for(self.seed, trial, Purpose.SKILLS))
        self.busy["skills"].append(perf_counter() - began)
        return built, found if isinstance(found, Hierarchy) else None

    def _trial(self, trial: int, challenge: Challenge) -> _Outcome:
        built, hierarchy = self.cache("skills", trial, lambda: self._build(trial))
        began = perf_counter()
        training, evaluation = agent_streams(self.seed, trial)
        mdp = (
            self.own_mdp if challenge.task is self.domain.task else pose(self.domain.dynamics, challenge.task)
        )
        learner = Learner(mdp, built.table, self.agent, self.course, training, evaluation)
        while learner.steps_left and not self.stop.is_set():
            steps = min(STEPS_AT_A_TIME, learner.steps_left)
            learner.advance(steps)
            self.bar.update(steps)
        size = 0
        if hierarchy is not None and len(hierarchy.labels) and challenge.goal >= 0:
            size = int(np.count_nonzero(hierarchy.labels[0] == hierarchy.labels[0, challenge.goal]))
        whole = (
            None
            if trial
            else Trial(self.domain, challenge.task, self.first_found, built.table, learner.mind.values)
        )
        self.busy["agent"].append(perf_counter() - began)
        return _Outcome(learner.curves, size, built.levels, learner.walk.uses, whole)

    def _result(
        self, drawn: list[Challenge], outcomes: list[_Outcome], seconds: dict[str, float]
    ) -> dict[str, Any]:
        train_steps = self.course.epoch_steps * np.arange(1, self.course.epochs + 1)
        assert outcomes[0].whole is not None
        return dict(
            steps=train_steps[self.course.every - 1 :: self.course.every],
            eval_return=np.array([outcome.curves.eval_return for outcome in outcomes]),
            train_steps=train_steps,
            train_return=np.array([outcome.curves.train_return for outcome in outcomes]),
            optimal_return=np.array([challenge.optimal for challenge in drawn]),
            worst_return=np.array([challenge.worst for challenge in drawn]),
            goal=np.array([challenge.goal for challenge in drawn]),
            goal_cluster_size=np.array([outcome.goal_cluster_size for outcome in outcomes]),
            skill_steps=np.array(
                [sum(f.learning_steps for f in outcome.levels) for outcome in outcomes], float
            ),
            unconverged_skills=np.array([sum(f.unconverged for f in outcome.levels) for outcome in outcomes]),
            levels=_summarize_levels(outcomes, len(self.domain.action_names)),
            seconds=seconds,
            first=outcomes[0].whole,
        )


def _summarize_levels(outcomes: list[_Outcome], actions: int) -> list[LevelSummary]:
    rows: dict[int, list[tuple[float, ...]]] = {}
    usage: dict[int, float] = {}
    for outcome in outcomes:
        shares = (outcome.uses / outcome.uses.sum() / len(outcomes)).tolist()
        for facts in [LevelFacts(0, actions, 1.0, 1.0), *outcome.levels]:
            rows.setdefault(facts.level, []).append((facts.skills, facts.duration, facts.success))
            usage[facts.level] = usage.get(facts.level, 0) + shares[facts.level]
    return [
        LevelSummary._make([level, *np.mean(rows[level], axis=0).tolist(), usage[level]])
        for level in sorted(rows)
    ]
