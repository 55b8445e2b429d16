"""A run: independent trials of one method on one domain."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from skillexp import discovery
from skillexp.discovery.calling import Method, function_of
from skillexp.engine.driver import Protocol
from skillexp.environments.environment import Environment
from skillexp.errors import InputError
from skillexp.experiment.changes import phase_ends
from skillexp.experiment.defaults import resolve
from skillexp.experiment.rebuilding import Rebuild
from skillexp.experiment.result import LevelSummary, Result
from skillexp.experiment.runner import Cache, Runner
from skillexp.experiment.threads import usable_cores
from skillexp.experiment.trial import TrialRecord
from skillexp.mdp.domain import Domain
from skillexp.mdp.returns import Bounds
from skillexp.memory_limit import short_memory_error
from skillexp.recipes import recipe_of
from skillexp.rules import Section, whole
from skillexp.settings import (
    Agent,
    DoorChange,
    Evaluation,
    LearnedModel,
    OwnAbstraction,
    SarsaLambda,
    Skills,
    Training,
    Trials,
)
from skillexp.skills.effects import LevelFacts
from skillexp.skills.score import SkillScore

MOST_POINTS = 10**8


def run(
    domain: Domain | Environment,
    method: Method | str,
    *,
    skills: Skills = Skills(),
    agent: Any = Agent(),
    model: Any = None,
    change: Any = None,
    abstraction: Any = None,
    training: Training = Training(),
    evaluation: Evaluation = Evaluation(),
    task: str = Trials.task,
    trials: int = Trials.trials,
    seed: int = Trials.seed,
    threads: int | None = Trials.threads,
    only: int | None = None,
    cache: Cache | None = None,
) -> Result:
    """Discover skills, train and evaluate, in each of `trials` trials.

    `method` is a built-in's name, or a function of a `StateGraph` and a NumPy generator. `agent`, `model`,
    `change` and `abstraction` are each an option's name or its settings. `agent` may be a class of your own,
    and `abstraction` a function. Trial i depends on the seed and on i alone, never on `trials` or `threads`;
    `only=i` runs it alone, and gives it in full as `first`. `cache(stage, trial, compute)` may return a
    stored copy of what `compute()` gives for the stages "hierarchy" and "skills", which a known model starts
    with.
    """
    Trials(task, trials, seed, threads)
    whole(0).or_none().check("only", only)
    if not isinstance(domain, Domain | Environment):
        raise InputError(
            f"The domain must be a Domain, such as skillexp.domains.four_rooms(), not {domain!r:.60}."
        )
    settings = resolve(
        domain,
        agent=agent,
        model=model,
        change=change,
        abstraction=abstraction,
        training=training,
        evaluation=evaluation,
        task=task,
        skills=skills,
    )
    protocol = _protocol(settings.training, settings.evaluation)
    if trials * protocol.epochs > MOST_POINTS:
        raise InputError(f"The curves would pass {MOST_POINTS:,} points. Lower trials or training.epochs.")

    function = discovery.method_function(method)
    if function_of(function) is discovery.file and isinstance(settings.change, DoorChange):
        raise InputError("method=file has no row for a door that opens later. Use another method or change.")
    if function_of(function) is discovery.file and isinstance(domain, Environment):
        raise InputError(
            "method=file needs a row for each state, which only a table has. Use another method."
        )
    if isinstance(settings.agent, SarsaLambda) and function_of(function) is not discovery.primitive:
        raise InputError("The agent sarsa_lambda uses no skills. Run it with the method primitive.")
    recipes = {"method": recipe_of(function)}
    if not isinstance(settings.agent, Section):
        recipes["agent"] = recipe_of(settings.agent)
    if isinstance(settings.abstraction, OwnAbstraction):
        recipes["abstraction"] = recipe_of(settings.abstraction.function)
    runner = Runner(domain, function, *settings[:5], protocol, seed, cache or _no_cache)
    with short_memory_error("Lower threads or skills.depth, or allow the process more."):
        records = runner.run(task, trials, threads or usable_cores(), only)
    return Result(
        domain,
        task,
        seed,
        **settings._asdict(),
        recipes=recipes,
        only=only,
        **_curves(records, protocol, isinstance(domain, Environment) and domain.success.rule != "none"),
        goal=np.array([each.tasks[0].goal if each.tasks else -1 for each in records]),
        goal_cluster_size=np.array([each.goal_cluster_size for each in records]),
        skill_steps=np.array([each.effort.steps for each in records], float),
        unconverged_skills=np.array([each.effort.unconverged for each in records]),
        states_seen=np.array([each.states_seen for each in records])
        if isinstance(settings.model, LearnedModel)
        else None,
        backups=np.array([each.backups for each in records])
        if any(each.backups for each in records)
        else None,
        **_rebuilds(records),
        levels=_summarize_levels(records, len(domain.action_names)),
        skill_score=_mean_score(runner.scores),
        seconds=runner.seconds,
        first=runner.first,
    )


def compare(
    domain: Domain | Environment, methods: Iterable[str] | Mapping[str, Method | str], **settings: Any
) -> dict[str, Result]:
    """`run` each method with the same settings. Give built-ins' names, or a dict from labels to methods."""
    named = methods if isinstance(methods, Mapping) else {name: name for name in methods}
    functions = {label: discovery.method_function(method) for label, method in named.items()}
    return {label: run(domain, function, **settings) for label, function in functions.items()}


def _protocol(training: Training, evaluation: Evaluation) -> Protocol:
    sizes: Any = training.epochs, training.epoch_steps, training.time_limit
    sizes += evaluation.every, evaluation.steps, evaluation.runs
    return Protocol._make([*map(int, sizes), evaluation.mode == "steps"])


def _curves(records: list[TrialRecord], protocol: Protocol, has_success: bool) -> dict[str, Any]:
    """The fields of a result that follow training and evaluation, each scored in the phase where it fell.

    Without a table nothing is scored, and `has_success` says whether there is such a thing as success.
    """
    train_steps = protocol.epoch_steps * np.arange(1, protocol.epochs + 1)
    steps = train_steps[protocol.every - 1 :: protocol.every]
    train_return, returns, success = (
        np.array(each) for each in zip(*(each.curves for each in records), strict=True)
    )
    curves = {
        "steps": steps,
        "eval_return": returns,
        "train_steps": train_steps,
        "train_return": train_return,
    }
    if records[0].tasks is None:
        unknown = dict.fromkeys(
            ["eval_optimal", "eval_regret", "optimal_return", "worst_return", "change_steps"]
        )
        return curves | unknown | {"eval_success": success if has_success else None}
    changes = np.array(phase_ends(len(records[0].tasks), protocol)[:-1], int)
    by_phase = np.array([[task.bounds for task in each.tasks or ()] for each in records])
    bounds = Bounds._make(by_phase[:, np.searchsorted(changes, steps)].transpose(2, 0, 1))
    # Without changes, a mean over evaluations could round the last digit.
    optimal, worst = (
        each.mean(axis=1) if len(changes) else each[:, 0].copy() for each in map(np.asarray, bounds[:2])
    )
    return curves | {
        "eval_optimal": np.ascontiguousarray(bounds.optimal),
        "eval_regret": bounds.regret(returns),
        "eval_success": success if np.any(bounds.has_goals) else None,
        "optimal_return": optimal,
        "worst_return": worst,
        "change_steps": changes if len(changes) else None,
    }


def _rebuilds(records: list[TrialRecord]) -> dict[str, Any]:
    """Each trial's rebuilds, filled up with NaN where it had fewer than others."""
    table = np.full((len(Rebuild._fields), len(records), max(len(each.rebuilds) for each in records)), np.nan)
    for trial, each in enumerate(records if table.size else []):
        table[:, trial, : len(each.rebuilds)] = np.transpose(each.rebuilds) if each.rebuilds else np.nan
    return {
        f"rebuild_{name}": own if table.size else None
        for name, own in zip(Rebuild._fields, table, strict=True)
    }


def _mean_score(by_trial: dict[int, SkillScore | None]) -> SkillScore | None:
    scores = [score for _, score in sorted(by_trial.items()) if score]
    return SkillScore._make(np.mean(scores, axis=0).tolist()) if scores else None


def _no_cache(stage: str, trial: int, compute: Callable[[], Any]) -> Any:
    return compute()


def _summarize_levels(records: list[TrialRecord], actions: int) -> list[LevelSummary]:
    rows: dict[int, list[tuple[float, ...]]] = {}
    for each in records:
        uses = each.uses.tolist() + [0] * len(each.levels)
        for facts in [LevelFacts(0, actions, 1.0, 1.0), *each.levels]:
            share = uses[facts.level] / sum(uses)
            rows.setdefault(facts.level, []).append((*facts[1:], share))
    summaries = []
    for level in sorted(rows):
        skills, duration, success, exact, share = np.mean(rows[level], axis=0).tolist()
        present = len(rows[level]) / len(records)
        summaries.append(
            LevelSummary(level, skills * present, duration, success, share * present, present, exact)
        )
    return summaries
