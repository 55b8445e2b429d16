"""A run: independent trials of one method on one domain."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from skillexp import discovery
from skillexp.agent.learner import Course
from skillexp.errors import InputError
from skillexp.experiment.result import LevelSummary, Result
from skillexp.experiment.schedule import resolve
from skillexp.experiment.threads import usable_cores
from skillexp.experiment.trials import Cache, Method, Outcome, Runner
from skillexp.mdp.domain import Domain
from skillexp.settings import Agent, Evaluation, Skills, Training, Trials
from skillexp.skills.build import LevelFacts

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
    course = _course(training, evaluation)
    if trials * course.epochs > MOST_POINTS:
        raise InputError(f"The curves would pass {MOST_POINTS:,} points. Lower trials or training.epochs.")

    runner = Runner(domain, _method_function(method), skills, agent, course, seed, cache or _no_cache)
    outcomes = runner.run(task, trials, threads or usable_cores())
    train_steps = course.epoch_steps * np.arange(1, course.epochs + 1)
    return Result(
        domain,
        task,
        seed,
        training,
        evaluation,
        steps=train_steps[course.every - 1 :: course.every],
        eval_return=np.array([each.curves.eval_return for each in outcomes]),
        train_steps=train_steps,
        train_return=np.array([each.curves.train_return for each in outcomes]),
        optimal_return=np.array([each.challenge.optimal for each in outcomes]),
        worst_return=np.array([each.challenge.worst for each in outcomes]),
        goal=np.array([each.challenge.goal for each in outcomes]),
        goal_cluster_size=np.array([each.goal_cluster_size for each in outcomes]),
        skill_steps=np.array([sum(f.learning_steps for f in each.levels) for each in outcomes], float),
        unconverged_skills=np.array([sum(f.unconverged for f in each.levels) for each in outcomes]),
        levels=_summarize_levels(outcomes, len(domain.action_names)),
        seconds=runner.seconds,
        first=runner.first,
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


def _no_cache(stage: str, trial: int, compute: Callable[[], Any]) -> Any:
    return compute()


def _summarize_levels(outcomes: list[Outcome], actions: int) -> list[LevelSummary]:
    rows: dict[int, list[tuple[float, ...]]] = {}
    for outcome in outcomes:
        uses = outcome.uses.tolist()
        for facts in [LevelFacts(0, actions, 1.0, 1.0), *outcome.levels]:
            share = uses[facts.level] / sum(uses)
            rows.setdefault(facts.level, []).append((facts.skills, facts.duration, facts.success, share))
    summaries = []
    for level in sorted(rows):
        skills, duration, success, share = np.mean(rows[level], axis=0).tolist()
        summaries.append(
            LevelSummary(level, skills, duration, success, share * len(rows[level]) / len(outcomes))
        )
    return summaries
