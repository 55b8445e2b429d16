"""Keeping apart runs that have the same settings, but came from other code or ran on another domain."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from skillexp import domains
from skillexp.analysis.runs.settings import frozen, grouped, only, problem_part
from skillexp.tracking.read import StoredRun

VERSION_KEYS = ("method.version", "agent.version")
# A run's hash of its code is the same on all of these. Gymnasium's adds the environment's code.
_BUILT_IN_DOMAINS = frozenset(domains.__all__) - {"gymnasium"}


@dataclass(eq=False)
class Pool:
    """The runs of one configuration, before it is named. Versions are added to its settings."""

    settings: dict[str, Any]
    chosen: dict[str, Any]
    runs: list[StoredRun]


def last_requested(run: StoredRun) -> int:
    """When a command last ran this run or skipped it. The latest was asked for by the present code."""
    return max(run.requested, run.ended)


def version_labels(marks: Sequence[Hashable]) -> list[str | None]:
    """v1, v2, … for the distinct marks, the last of which gets the highest; None if all are equal."""
    order = list(dict.fromkeys(reversed(marks)))[::-1]
    return [f"v{order.index(mark) + 1}" if len(order) > 1 else None for mark in marks]


def mark_versions(pools: Sequence[Pool], all_runs: Sequence[StoredRun]) -> Iterator[str]:
    """Add `domain.version`, `method.version` and `agent.version` where needed, and yield a note on each.

    `all_runs` includes those that are in no pool, in the order in which they were requested.
    """
    pools = sorted(pools, key=lambda pool: max(map(last_requested, pool.runs)))
    outdated = _outdated_code(all_runs)

    def method_code(pool: Pool) -> Hashable:
        run = pool.runs[0]
        return run.variant_code.get("method"), (run.params["method"], run.code) in outdated and run.code

    for group, mark in (
        ("method", method_code),
        ("agent", lambda pool: pool.runs[0].variant_code.get("agent")),
    ):
        for same in grouped(pools, lambda p: (p.settings[group], p.runs[0].format)).values():  # noqa: B023
            yield from _mark(same, group, [mark(pool) for pool in same], "code")
    for same in grouped(pools, _where_versions_show).values():
        yield from _mark(same, "domain", _domain_marks(same), "domain")


def _mark(pools: Sequence[Pool], group: str, marks: Sequence[Hashable], what: str) -> Iterator[str]:
    key, labels = f"{group}.version", version_labels(marks)
    if labels[-1]:
        for pool, label in zip(pools, labels, strict=True):
            pool.settings[key] = label
            if key in VERSION_KEYS:
                pool.chosen[key] = label
        yield (
            f"The runs of {group}={pools[0].settings[group]} come from {len(set(labels))} versions of the "
            f"{what}, which are kept apart. {key}={labels[-1]} is the latest; train the others again."
        )


def _outdated_code(runs: Sequence[StoredRun]) -> set[tuple[str, str]]:
    """Each method and hash of code that another hash has followed, where the two should have been equal.

    `code` covers skillexp, the libraries, and the user's domain, method and agent. So it shows a change to
    skillexp, and in format 1 to the method, only among runs that agree in the rest.
    """

    def rest(run: StoredRun) -> Hashable:
        built_in = run.params["domain"] in _BUILT_IN_DOMAINS
        domain = built_in or (frozen(only(run.params, "domain")), run.domain_checksum)
        return run.format, run.params["method"], frozen(run.variant_code), domain

    return {
        (run.params["method"], run.code)
        for same in grouped(runs, rest).values()
        for run in same
        if run.code != same[-1].code
    }


def _where_versions_show(pool: Pool) -> Hashable:
    """A checksum is the same under every task and schedule. Format 1 has only the optima of each problem."""
    settings = pool.settings
    return frozen(problem_part(settings) if pool.runs[0].format == 1 else only(settings, "domain", "format"))


def _domain_marks(pools: Sequence[Pool]) -> list[Hashable]:
    """A mark for each pool, which is equal where the domain was the same."""
    if pools[0].runs[0].format > 1:
        return [pool.runs[0].domain_checksum for pool in pools]
    marks: list[Hashable] = []
    first_of_each: list[Pool] = []
    for pool in pools:
        if not (same := [first for first in first_of_each if _same_size_and_optima(pool, first)]):
            first_of_each.append(pool)
        marks.append(same[0] if same else pool)
    return marks


def _same_size_and_optima(one: Pool, other: Pool) -> bool:
    """Whether two pools agree on the number of states, and on the optimum of each task that both have."""
    if one.runs[0].metrics.get("states") != other.runs[0].metrics.get("states"):
        return False
    drawn = one.settings["task"] != "default"
    ours, theirs = ({drawn and r.seed: r.arrays["optimal_return"] for r in p.runs} for p in (one, other))
    return all(
        np.allclose(ours[seed][: len(theirs[seed])], theirs[seed][: len(ours[seed])], rtol=1e-6, atol=0)
        for seed in ours.keys() & theirs.keys()
    )
