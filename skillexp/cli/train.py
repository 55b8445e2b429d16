"""The training command: check every job, skip those that are finished, and run the rest."""

import gc
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from importlib import import_module
from itertools import chain, groupby
from pathlib import Path

from skillexp.cli.code import make_importable
from skillexp.cli.execute import Context, Outcome, execute
from skillexp.cli.job import SECTIONS, Job
from skillexp.cli.launch import CommandLine, short_errors, stop_on_signals
from skillexp.cli.launchers import Launcher
from skillexp.cli.messages import command_text, help_text, summary
from skillexp.cli.plan import Plan, forget_domain, make_plan, named
from skillexp.cli.sweep import Sweep
from skillexp.errors import InputError
from skillexp.tracking import unsent
from skillexp.tracking.background import Background
from skillexp.tracking.recorder import Recorder

Pair = tuple[Job, Plan]


def main() -> None:
    # The libraries make a million objects that never die, and each collection would visit them all.
    gc.set_threshold(200_000, 20, 20)
    with short_errors():
        stop_on_signals()
        line = CommandLine("train", SECTIONS)
        if line.flags.help:
            print(help_text(line))
            return
        sweep = Sweep(line.composer, line.overrides, line.flags.multirun)
        jobs = sweep.jobs()
        launcher = _launcher(line, sweep, jobs)
        make_importable(line.folders)
        with closing(Background()) as background:
            outcomes = _run(distinct_runs(jobs), launcher, background)
            places = {job.place for job in jobs}
            waiting = sum(background.ask(place, Recorder.send_waiting).result() for place in places)
        print(summary(outcomes, jobs[0].place), flush=True)
        gc.freeze()
        _raise_failures(outcomes, waiting)


def _launcher(line: CommandLine, sweep: Sweep, jobs: Sequence[Job]) -> Launcher | None:
    if sweep.launcher == "basic":
        return None
    overrides = sweep.for_hydra + ([f"experiment={jobs[0].preset}"] if jobs[0].preset else [])
    launcher = Launcher(line.composer, overrides, line.folders)
    launcher.check(jobs)
    return launcher


def distinct_runs(jobs: Sequence[Job]) -> list[Pair]:
    """Each distinct run once, grouped by domain and then by skills, so that caches need hold little."""
    from skillexp.progress import progress_bar

    by_domain: dict[str, list[Job]] = {}
    for job in jobs:
        by_domain.setdefault(job.domain.key, []).append(job)
    by_stages: dict[str, dict[object, Pair]] = {}
    with progress_bar("checking", len(jobs), "jobs") as bar:
        for job in chain.from_iterable(by_domain.values()):
            plan = make_plan(job)
            by_stages.setdefault(plan.stages, {}).setdefault((plan.place, plan.identity), (job, plan))
            bar.update()
    kept, plans = zip(*(pair for group in by_stages.values() for pair in group.values()), strict=True)
    return list(zip(kept, named(plans), strict=True))


def _run(pairs: Sequence[Pair], launcher: Launcher | None, background: Background) -> list[Outcome]:
    skipped = _skipped(pairs, background)
    pending = [pair for number, pair in enumerate(pairs) if number not in skipped]
    uses = Counter(plan.stages for _, plan in pending if not plan.own_code)
    tags = {"skillexp.command": command_text(sys.argv[1:]), "skillexp.launch": os.urandom(8).hex()}
    computed = []
    with tempfile.TemporaryDirectory(prefix="skillexp-") as scratch:
        context = Context(tags, Path(scratch), frozenset(key for key in uses if uses[key] > 1))
        outcomes = _here(pending, context, background)
        if launcher and pending:
            outcomes = _elsewhere(pending, context, background, launcher)
        for outcome in outcomes:
            computed.append(outcome)
            if len(pending) > 1:
                print(f"[{len(computed)}/{len(pending)}] {outcome.name}: {outcome.status}", file=sys.stderr)
    rest = iter(computed)
    return [skipped.get(number) or next(rest) for number in range(len(pairs))]


def _skipped(pairs: Sequence[Pair], background: Background) -> dict[int, Outcome]:
    """This opens every store, so one that cannot be used is found before anything is computed."""
    answers = {
        place: background.ask(
            place, Recorder.finished, {plan.identity for _, plan in pairs if plan.place == place}
        )
        for place in {plan.place for _, plan in pairs}
    }
    _load_engine()
    finished = {place: answer.result() for place, answer in answers.items()}
    return {
        number: Outcome(plan.name, "skipped", finished[plan.place][plan.identity])
        for number, (job, plan) in enumerate(pairs)
        if plan.identity in finished[plan.place] and not (plan.own_code or job.settings["force"])
    }


def _load_engine() -> None:
    """While MLflow loads. A first call of any kernel loads half of numba."""
    import numpy as np

    from skillexp.compiled import uniform

    import_module("skillexp.experiment.run")
    uniform(np.zeros(1, np.uint64))
    if hasattr(uniform, "stats") and uniform.stats.cache_misses:
        print("Compiling the engine. Later commands start much sooner.", file=sys.stderr)


def _here(pending: Sequence[Pair], context: Context, background: Background) -> Iterator[Outcome]:
    for _, group in groupby(pending, lambda pair: pair[0].domain.key):
        for job, plan in group:
            yield execute(plan, job.settings["threads"], context, background.tell)
        forget_domain(plan.job.domain)


def _elsewhere(
    pending: Sequence[Pair], context: Context, background: Background, launcher: Launcher
) -> Iterator[Outcome]:
    try:
        yield from launcher.run(pending, context, context.cache)
    except BaseException:
        if launcher.kind == "joblib":  # It kills its processes outright. A cluster's jobs go on.
            for place in {plan.place for _, plan in pending}:
                background.tell(place, Recorder.abandon_all, context.tags["skillexp.launch"])
        raise


def _raise_failures(outcomes: Sequence[Outcome], waiting: int) -> None:
    failed: dict[str, list[str]] = {}
    for outcome in outcomes:
        if outcome.status == "failed":
            failed.setdefault(outcome.error, []).append(outcome.name)
    lines = [
        f"{names[0]}{f' and {len(names) - 1} more' if len(names) > 1 else ''} failed. {error}"
        for error, names in failed.items()
    ]
    if waiting:
        lines.append(
            f"The store did not take {waiting} of the results. They are safe in {unsent.FOLDER}/: "
            "repeat the command when it works again, and they will be sent without computing."
        )
    if lines:
        raise InputError("\n".join(lines))
