"""How much memory this process may really use. On a cluster that is far less than the machine has."""

import os
import resource
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from skillexp.errors import InputError

_PAGE = os.sysconf("SC_PAGE_SIZE")
# A limit of `ulimit`, and the field of /proc/self/statm that says how much of it is in use.
_LIMITS = {resource.RLIMIT_AS: 0, resource.RLIMIT_DATA: 5}
_RESIDENT = 1
_ahead: ContextVar[tuple[str, int] | None] = ContextVar("ahead", default=None)


def usable_bytes() -> int:
    """What the process may still take of the machine's memory, of any cgroup's, and under `ulimit`."""
    used = [0] * 6
    with suppress(OSError), open("/proc/self/statm") as pages:  # Only Linux says.
        used = [_PAGE * int(count) for count in pages.read().split()]
    usable = min(_PAGE * os.sysconf("SC_PHYS_PAGES"), cgroup_limit()) - used[_RESIDENT]
    for kind, field in _LIMITS.items():
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            usable = min(usable, limit - used[field])
    return max(usable, 0)


@cache
def cgroup_limit(listing: Path = Path("/proc/self/cgroup"), mounts: Path = Path("/sys/fs/cgroup")) -> int:
    """The lowest limit on the way from our cgroup up to the root, in cgroups of either version.

    SLURM sets it on the job, which lies above the step that a process belongs to.
    """
    limits = [2**63]
    for line in listing.read_text().splitlines() if listing.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controllers == "" or "memory" in controllers.split(","):
            root, name = (
                (mounts / "memory", "memory.limit_in_bytes") if controllers else (mounts, "memory.max")
            )
            own = Path(path.lstrip("/"))
            for group in (own, *own.parents):
                with suppress(OSError, ValueError):  # It has no such file, or the limit is "max".
                    limits.append(int((root / group / name).read_text()))
    return min(limits)


def most_items(bytes_each: int) -> float:
    """How many fit in three quarters of the memory that the process may still use, and can be numbered."""
    return min(0.75 * usable_bytes() / bytes_each, 2**31 - 1)


def copies_that_fit(
    items: float, bytes_each: int, cure: str, what: str = "The skills", needed: int = 1
) -> int:
    """How many times the items fit. Short of `needed`, the error begins with `what` and ends with `cure`."""
    most = most_items(bytes_each)
    if needed * items > most:
        raise InputError(
            f"{what} would need about {needed * items * bytes_each / 1e9:,.1f} GB, and at most "
            f"{most * bytes_each / 1e9:,.1f} GB can be used here. {cure}"
        )
    return int(most / max(items, 1))


def check_states(states: float, method: str, bytes_each: int) -> None:
    """Refuse more states than a method has room for."""
    cure = "Use a smaller domain, or allow the process more."
    copies_that_fit(states, bytes_each, cure, f"method={method}")


@contextmanager
def method_ahead(method: str, bytes_each: int) -> Iterator[None]:
    """Within this, `check_method_ahead` refuses a domain before it is made, which can take seconds."""
    token = _ahead.set((method, bytes_each))
    try:
        yield
    finally:
        _ahead.reset(token)


def check_method_ahead(states: float) -> None:
    if ahead := _ahead.get():
        check_states(states, *ahead)


@contextmanager
def short_memory_error(cure: str) -> Iterator[None]:
    """For what no estimate foresaw."""
    try:
        yield
    except MemoryError as error:
        raise InputError(f"Memory ran out. {cure}") from error
