"""A run: independent trials of one method on one domain."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from skillexp import discovery
from skillexp.discovery.calling import Method
from skillexp.engine.driver import Protocol
from skillexp.errors import InputError
from skillexp.experiment.defaults import resolve
from skillexp.experiment.result import LevelSummary, Result
from skillexp.experiment.threads import usable_cores
from skillexp.experiment.trials import Cache, Runner, TrialRecord
from skillexp.mdp.domain import Domain
from skillexp.settings import Agent, Evaluation, Skills, Training, Trials
from skillexp.skills.build import LevelFacts

MOST_POINTS = 10**8


def run(
    domain: Domain,
    method: Method | str,
    *,
    skills: Skills = Skills(),
    agent: Any = Agent(),
    model: Any = None,
    change: Any = None,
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
    settings = resolve(
        domain,
        agent=agent,
        model=model,
        change=change,
        training=training,
        evaluation=evaluation,
        task=task,
        skills=skills,
    )
    protocol = _protocol(settings.training, settings.evaluation)
    if trials * protocol.epochs > MOST_POINTS:
        raise InputError(f"The curves would pass {MOST_POINTS:,} points. Lower trials or training.epochs.")

    runner = Runner(
        domain, _method_function(method), skills, settings.agent, protocol, seed, cache or _no_cache
    )
    records = runner.run(task, trials, threads or usable_cores())
    train_steps = protocol.epoch_steps * np.arange(1, protocol.epochs + 1)
    bounds, returns = (
        [each.task.bounds for each in records],
        np.array([each.curves.eval_return for each in records]),
    )
    optimal = np.array([each.optimal for each in bounds])
    has_goals = any(each.has_goals for each in bounds)
    return Result(
        domain,
        task,
        seed,
        *settings,
        steps=train_steps[protocol.every - 1 :: protocol.every],
        eval_return=returns,
        eval_optimal=np.repeat(optimal[:, None], returns.shape[1], axis=1),
        eval_regret=np.array([each.regret(row) for each, row in zip(bounds, returns, strict=True)]),
        eval_success=np.array([each.curves.eval_success for each in records]) if has_goals else None,
        train_steps=train_steps,
        train_return=np.array([each.curves.train_return for each in records]),
        optimal_return=optimal,
        worst_return=np.array([each.worst for each in bounds]),
        goal=np.array([each.task.goal for each in records]),
        goal_cluster_size=np.array([each.goal_cluster_size for each in records]),
        skill_steps=np.array([sum(f.learning_steps for f in each.levels) for each in records], float),
        unconverged_skills=np.array([sum(f.unconverged for f in each.levels) for each in records]),
        levels=_summarize_levels(records, len(domain.action_names)),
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


def _protocol(training: Training, evaluation: Evaluation) -> Protocol:
    sizes: Any = training.epochs, training.epoch_steps, training.time_limit
    sizes += evaluation.every, evaluation.steps, evaluation.runs
    return Protocol._make([*map(int, sizes), evaluation.mode == "steps"])


def _no_cache(stage: str, trial: int, compute: Callable[[], Any]) -> Any:
    return compute()


def _summarize_levels(records: list[TrialRecord], actions: int) -> list[LevelSummary]:
    rows: dict[int, list[tuple[float, ...]]] = {}
    for each in records:
        uses = each.uses.tolist()
        for facts in [LevelFacts(0, actions, 1.0, 1.0), *each.levels]:
            share = uses[facts.level] / sum(uses)
            rows.setdefault(facts.level, []).append((facts.skills, facts.duration, facts.success, share))
    summaries = []
    for level in sorted(rows):
        skills, duration, success, share = np.mean(rows[level], axis=0).tolist()
        present = len(rows[level]) / len(records)
        summaries.append(LevelSummary(level, skills * present, duration, success, share * present, present))
    return summaries
