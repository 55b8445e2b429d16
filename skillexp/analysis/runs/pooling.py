"""From a store's runs to configurations."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from skillexp.analysis.runs.configurations import REBUILD_ARRAYS, TRIAL_ARRAYS, Configuration
from skillexp.analysis.runs.defaults import readings_of, stored_settings, stored_variants, with_swept_defaults
from skillexp.analysis.runs.labels import Labels
from skillexp.analysis.runs.names import Variant, problem_names, variant_names
from skillexp.analysis.runs.settings import (
    Frozen,
    Settings,
    frozen,
    grouped,
    is_number,
    problem_part,
    sort_key,
    variant_part,
    without,
)
from skillexp.analysis.runs.versions import VERSION_KEYS, Pool, last_requested, mark_versions
from skillexp.colours import BUILT_IN
from skillexp.tracking.format import scored_arrays
from skillexp.tracking.read import StoredRun


def pool_runs(runs: Sequence[StoredRun], labels: Labels = Labels()) -> tuple[list[Configuration], list[str]]:
    """A configuration for each set of runs that differ only in `seed` and `trials`, and notes on them."""
    runs, notes = sorted(runs, key=last_requested), []
    everyone = [stored_settings(run) for run in runs]
    if len({run.format for run in runs}) > 1:
        everyone = [settings | {"format": run.format} for run, settings in zip(runs, everyone, strict=True)]
        notes.append(
            "Runs marked format=1 were stored by a release that scored regret against the worst policy. "
            "They keep their numbers, and are never pooled or compared with the others."
        )
    pools, outdated = _present_pools(runs, everyone)
    if outdated:
        notes.append(
            f"Left out {outdated:,} of the runs, because their settings have since been run with other code "
            "or on a changed domain. A filter on tags.skillexp.code brings them back."
        )
    notes += dict.fromkeys(mark_versions(pools, runs))
    configurations = labels.apply(sorted(_configurations(pools), key=_order))
    return configurations, [*notes, *labels.unknown(configurations)]


def _configurations(pools: Sequence[Pool]) -> Iterator[Configuration]:
    as_run = [Variant(variant_part(pool.settings), pool.chosen) for pool in pools]
    variants = with_swept_defaults(as_run)
    names = dict(zip((frozen(variant.chosen) for variant in variants), variant_names(variants), strict=True))
    departures: dict[Frozen, int] = {}
    for variant, pool in zip(variants, pools, strict=True):
        count = len(without(pool.chosen, "method", *VERSION_KEYS))
        departures[frozen(variant.chosen)] = min(count, departures.get(frozen(variant.chosen), count))
    problems = problem_names([problem_part(pool.settings) for pool in pools])
    for problem, variant, readings, pool in zip(problems, variants, readings_of(as_run), pools, strict=True):
        key, runs = frozen(variant.chosen), pool.runs
        yield Configuration(
            problem,
            names[key],
            pool.settings,
            variant.chosen,
            trial_ids=[(run.seed, trial) for run in runs for trial in range(run.trials)],
            arrays=_pooled_arrays(runs),
            runs=runs,
            format=runs[0].format,
            departures=departures[key],
            equal_variants=[names[r] for r in map(frozen, readings) if r in names and r != key],
            seconds=_pooled_seconds(runs),
        )


def _present_pools(runs: Sequence[StoredRun], everyone: Sequence[Settings]) -> tuple[list[Pool], int]:
    """For each variant on each problem, the runs that are like the last requested; and how many are not."""
    variants = stored_variants(runs, everyone)

    def configuration(index: int) -> tuple[Any, ...]:
        return frozen(problem_part(everyone[index])), frozen(variants[index].chosen)

    def origin(index: int) -> tuple[Any, ...]:
        return runs[index].code, runs[index].variant_code, runs[index].domain_checksum, everyone[index]

    pools, outdated = [], 0
    for same in grouped(range(len(runs)), configuration).values():
        present = [runs[index] for index in same if origin(index) == origin(same[-1])]
        outdated += len(same) - len(present)
        by_seed = grouped(present, lambda run: run.seed)
        counted = [_longest(by_seed[seed]) for seed in sorted(by_seed)]
        pools.append(Pool(dict(sorted(everyone[same[-1]].items())), dict(variants[same[-1]].chosen), counted))
    return pools, outdated


def _longest(runs: Sequence[StoredRun]) -> StoredRun:
    """The run of one seed that counts. Trial i is the same whatever `trials` is, so the longest holds all.

    A longer run that disagrees with the last came from a change that no hash covers, and is passed over.
    """
    last = runs[-1].arrays["eval_return"]
    agreeing = [run for run in runs[::-1] if np.array_equal(run.arrays["eval_return"][: len(last)], last)]
    return max(agreeing or runs[-1:], key=lambda run: run.trials)


def _order(c: Configuration) -> tuple[Any, ...]:
    """By problem; then users' methods before the built-in ones; then a method's plainest variant first."""
    place = list(BUILT_IN).index(c.method) if c.method in BUILT_IN else -1
    problem, variant = sort_key(problem_part(c.settings)), sort_key(variant_part(c.settings))
    options = sort_key(
        {key: value for key, value in without(c.chosen, "method").items() if not is_number(value)}
    )
    return c.settings["domain"], problem, place, c.method, c.variant != c.method, options, variant


def _pooled_arrays(runs: Sequence[StoredRun]) -> dict[str, np.ndarray]:
    """The arrays that all the runs have, with their trials end to end."""
    each = [scored_arrays(run.arrays, run.format) for run in runs]
    pooled = {
        key: np.concatenate([own[key] for own in each]) if key in TRIAL_ARRAYS and len(runs) > 1 else first
        for key, first in each[0].items()
        if all(key in own for own in each)
    }
    for key in REBUILD_ARRAYS.intersection(chain(*each)):
        parts = [run.arrays.get(key, np.empty((run.trials, 0))) for run in runs]
        most = max(part.shape[1] for part in parts)
        pooled[key] = np.vstack(
            [np.pad(part, [(0, 0), (0, most - part.shape[1])], constant_values=np.nan) for part in parts]
        )
    return pooled


def _pooled_seconds(runs: Sequence[StoredRun]) -> dict[str, float]:
    keys = [key for key in runs[0].metrics if key.startswith("seconds/")]
    return {key.removeprefix("seconds/"): sum(run.metrics.get(key, np.nan) for run in runs) for key in keys}
