"""Storing results from Python as the runs that the training command would have made of them."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
lazy from mlflow import MlflowClient

from skillexp.catalog import METHODS
from skillexp.cli.config import METHOD_SECTIONS, SECTIONS, Config, TopLevel, Tracking, defaults_of
from skillexp.cli.heading import differing_keys, make_heading
from skillexp.cli.job import make_section
from skillexp.cli.plan import RUN_KEYS, Made, Plan, code_of_option, config_file, make_plan, own_code
from skillexp.cli.targets import COMMON_KEYS
from skillexp.environments.environment import Environment
from skillexp.errors import InputError
from skillexp.experiment.result import Result
from skillexp.own_code import is_built_in
from skillexp.recipes import Recipe, plain
from skillexp.settings import OPTIONS, OwnAbstraction, Phases, option_name
from skillexp.stored.load import StoredResult
from skillexp.stored.remake import LOGGED_OBJECTS
from skillexp.tracking.finished import finished_runs, mark_requested
from skillexp.tracking.read import read_run
from skillexp.tracking.record import Heading, Record, curve_points, make_record, now, with_pictures
from skillexp.tracking.store import EXPERIMENT, check_writable, describe, open_experiment, open_store
from skillexp.tracking.write import finish_run, start_run

COMMAND = "# skillexp.log, in Python"


def log(
    results: Mapping[Any, Result] | Result,
    experiment: str = EXPERIMENT,
    *,
    uri: str | None = None,
    keep_source: bool = TopLevel.keep_source,
    keep_megabytes: float = TopLevel.keep_megabytes,
) -> dict[Any, str]:
    """Store what `compare` or `run` returned, and give the id of each run by its label.

    A label names the run's method; a pair names its domain and its method. A result that the experiment
    holds already is not stored twice. A result from `load_runs` is copied as it is.
    """
    top = vars(TopLevel(keep_source=keep_source, keep_megabytes=keep_megabytes))
    top["tracking"], results = vars(Tracking(uri, experiment)), _labelled(results)
    fresh = {key: each for key, each in results.items() if not isinstance(each, StoredResult)}
    plans = {key: _plan(key, result, top) for key, result in fresh.items()}
    differing = differing_keys(list(plans.values()))
    facts = {"command": COMMAND, "launch": os.urandom(8).hex(), "requested": str(now())}
    client, ids = open_store(uri, create=True), {}
    try:
        check_writable(client, experiment_id := open_experiment(client, experiment))
        for key, result in results.items():
            if isinstance(result, StoredResult):
                heading = _heading_of(result)
            else:
                heading = make_heading(plans[key], differing, facts)
            run_id = _stored_already(client, experiment_id, heading, result)
            ids[key] = run_id or _store(client, experiment_id, _record(heading, result, plans.get(key)))
            LOGGED_OBJECTS.setdefault(ids[key], {}).update(_objects(result))
    except InputError:
        raise
    except Exception as error:  # MLflow passes on those of requests, SQLAlchemy and the file system.
        raise InputError(
            f"The store failed after {len(ids)} of {len(results)} results: {describe(error)}\n"
            "Call log again when it works; it stores only what is missing."
        ) from error
    return ids


def _labelled(results: Any) -> Mapping[Any, Result]:
    if isinstance(results, Result):
        results = {
            results.name if isinstance(results, StoredResult) else results.recipes["method"].name: results
        }
    if not isinstance(results, Mapping) or not results:
        raise InputError("Give a Result, or a mapping from labels to results, as `compare` returns.")
    for key, result in results.items():
        if not isinstance(result, Result):
            raise InputError(
                f"The value of {key!r} must be a Result from `run`, not {type(result).__name__}."
            )
        if result.only is not None:
            raise InputError(f"{key!r} holds trial {result.only} alone. Run it without `only` to log it.")
    return results


def _plan(key: Any, result: Result, top: Config) -> Plan:
    domain_name, label = key if isinstance(key, tuple) and len(key) == 2 else (None, key)
    job: Config = top | {"task": result.task, "trials": len(result.eval_return), "seed": plain(result.seed)}
    recipes, made = {"domain": result.domain.recipe, **result.recipes}, {}
    for group, recipe in recipes.items():
        job[group] = _option(group, recipe, {"domain": domain_name, "method": label}.get(group))
        # The domain's checksum covers all that its code did.
        code = recipe.code if recipe and group != "domain" else None
        defaults = COMMON_KEYS.get(group, {}) | (recipe.defaults if recipe else {})
        made[group] = Made(getattr(result, group, None), defaults, code or code_of_option(job[group]))
    if isinstance(result.abstraction, OwnAbstraction):
        job["abstraction"].setdefault("hold", result.abstraction.hold)
    kind = getattr(result.domain, "name", "custom")
    job["domain"]["_name_"] = job["domain"]["_name_"] or f"{kind}_{result.domain.checksum[:6]}"
    job |= {
        name: job["method"].pop(name) for name in METHOD_SECTIONS if type(job["method"].get(name)) is dict
    }
    for group in (group for group in RUN_KEYS if group not in job):
        section = getattr(result, group)
        name = option_name(group, section) if group in OPTIONS else None
        job[group] = (plain(section) or {}) | ({"_option_": name, "_name_": name} if name else {})
    if "change" in _objects(result):
        made["change"] = Made(result.change, defaults_of(Phases), None)
    for name in (name for name in job if name in SECTIONS):
        job[name] |= vars(make_section(SECTIONS[name], job[name]))  # which makes a scale of 2 into 2.0
    return make_plan(job, made)


def _option(group: str, recipe: Recipe | None, label: Any) -> Config:
    """The option as a composed configuration has it. Its target is None where only Python can make it."""
    if recipe is None or (group == "domain" and not is_built_in(recipe.target)):
        return {"_target_": None, "_name_": label and str(label)}
    target, arguments = recipe.target, recipe.arguments
    if is_built_in(target) and (group == "domain" or recipe.name in METHODS):
        target = f"skillexp.{'domains' if group == 'domain' else 'discovery'}.{recipe.name}"
        arguments = recipe.defaults | arguments
    option = {"_target_": target, **arguments, "_name_": recipe.name if label is None else str(label)}
    return option | ({"_sha256_": recipe.sha256} if recipe.sha256 else {})


def _objects(result: Result) -> dict[str, Any]:
    """What a replay in this process may need of a result, since no configuration can name it."""
    objects = {group: own.function for group, own in result.recipes.items() if own.code and own.function}
    if isinstance(result.change, Phases) and any(hasattr(each, "checksum") for each in result.change.paths):
        objects["change"] = result.change
    if isinstance(result.domain, Environment):  # A run keeps a copy of any other domain.
        objects["domain"] = result.domain
    return objects


def _heading_of(result: StoredResult) -> Heading:
    tags = {key: value for key, value in result.run.tags.items() if key != "mlflow.runName"}
    return Heading(result.name, dict(result.params), tags, now())


def _record(heading: Heading, result: Result, plan: Plan | None) -> Record:
    if plan is None:
        assert isinstance(result, StoredResult)
        return Record(heading, result.metrics(), curve_points(result), result.run.files(""))
    recipes = {"domain": result.domain.recipe, **result.recipes}
    # A recipe has the code as it was when it ran.
    code = own_code(plan.config) | {group: own.code for group, own in recipes.items() if own and own.code}
    code = code if plan.job["keep_source"] else {}
    return with_pictures(make_record(heading, result, config_file(plan), code, plan.job["keep_megabytes"]))


def _stored_already(client: MlflowClient, experiment_id: str, heading: Heading, result: Result) -> str | None:
    """The id of a finished run that has the same identity and, since no hash covers all, the same curves."""
    for run in finished_runs(client, experiment_id, [heading.tags["skillexp.identity"]]).values():
        stored = read_run(client, run)
        if stored and np.array_equal(stored.arrays["eval_return"], result.eval_return):
            mark_requested(client, experiment_id, [run], now())
            return stored.id
    return None


def _store(client: MlflowClient, experiment_id: str, record: Record) -> str:
    run = start_run(client, experiment_id, record.heading)
    try:
        finish_run(client, run, record)
    except BaseException:
        with suppress(Exception):
            client.set_terminated(run.info.run_id, "FAILED")
        raise
    return run.info.run_id
