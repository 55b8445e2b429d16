"""Computing one run and recording how it ended."""

import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from skillexp.cli.code import input_digest, versions
from skillexp.cli.plan import Plan, bound_method, built_domain, config_file
from skillexp.cli.stages import StageCache
from skillexp.errors import InputError
from skillexp.settings import Agent, Evaluation, Skills, Training
from skillexp.tracking.record import Heading, Record, make_record, now
from skillexp.tracking.recorder import Recorder


class Outcome(NamedTuple):
    name: str
    status: str  # finished, skipped or failed
    metrics: dict[str, float]
    error: str = ""


@dataclass(frozen=True)
class Context:
    """What the runs of one command have in common."""

    tags: dict[str, str]
    cache: Path
    shared_stages: frozenset[str]  # the keys that more than one run has


def execute(plan: Plan, threads: int | None, context: Context, tell: Callable[..., Any]) -> Outcome:
    """`tell(place, method, *arguments)` calls a method of the `Recorder`, wherever that is."""
    tags = context.tags | {
        "skillexp.identity": plan.identity,
        "skillexp.code": plan.code,
        "skillexp.versions": versions(),
    }
    if plan.job.preset:
        tags["skillexp.preset"] = plan.job.preset
    heading = Heading(plan.name, plan.params, tags, now())
    try:
        tell(plan.place, Recorder.start, heading)
        record = _compute(plan, heading, threads, context)
        tell(plan.place, Recorder.finish, record)
    except KeyboardInterrupt:
        tell(plan.place, Recorder.abandon, "KILLED", "The command was stopped.")
        raise
    except (Exception, SystemExit) as error:
        reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        if not isinstance(error, InputError):
            traceback.print_exc(file=sys.stderr)
        tell(plan.place, Recorder.abandon, "FAILED", reason)
        return Outcome(plan.name, "failed", {}, reason)
    return Outcome(plan.name, "finished", record.metrics)


def _compute(plan: Plan, heading: Heading, threads: int | None, context: Context) -> Record:
    from skillexp.experiment.run import run

    job = plan.job
    domain, seconds = built_domain(job.domain)
    result = run(
        domain,
        bound_method(job),
        skills=job.section(Skills),
        agent=job.section(Agent),
        training=job.section(Training),
        evaluation=job.section(Evaluation),
        task=job.settings["task"],
        trials=job.settings["trials"],
        seed=job.settings["seed"],
        threads=threads,
        cache=StageCache(context.cache, plan.stages) if plan.stages in context.shared_stages else None,
    )
    for part in (job.domain, job.method):
        if part.sha256 and input_digest(part) != part.sha256:
            raise InputError(f"{part.arguments['path']} changed while the command ran. Repeat the command.")
    return make_record(heading, result, config_file(plan), seconds)
