"""How much memory this process may really use. On a cluster that is far less than the machine has."""

import os
import resource
from contextlib import suppress
from functools import cache
from pathlib import Path

_PAGE = os.sysconf("SC_PAGE_SIZE")
# A limit of `ulimit`, and the field of /proc/self/statm that says how much of it is in use.
_LIMITS = {resource.RLIMIT_AS: 0, resource.RLIMIT_DATA: 5}


def usable_bytes() -> int:
    """The least of the machine's memory, the limit of any cgroup of ours, and what `ulimit` leaves."""
    usable = min(_PAGE * os.sysconf("SC_PHYS_PAGES"), cgroup_limit())
    for kind, field in _LIMITS.items():
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            with suppress(OSError):  # Only Linux says.
                limit -= _PAGE * int(Path("/proc/self/statm").read_text().split()[field])
            usable = min(usable, max(limit, 0))
    return usable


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
