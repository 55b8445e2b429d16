"""Runs are refused by the memory that the process may use, and not by what the machine has."""

import resource
import subprocess
import sys

import pytest

from skillexp import InputError, domains, run
from skillexp.memory_limit import cgroup_limit
from tests.cli.helpers import statuses, train, write


@pytest.mark.parametrize(
    ("listing", "folder", "name", "none"),
    [
        ("0::/slurm/job_7/step_0\n", "", "memory.max", "max"),
        ("5:cpu:/other\n4:memory:/slurm/job_7/step_0\n", "memory", "memory.limit_in_bytes", 2**63 - 4096),
    ],
)
def test_a_jobs_cgroup_limits_its_steps(listing, folder, name, none, tmp_path):
    write("cgroup", listing)
    for group, limit in [("slurm", 9000), ("slurm/job_7", 4000), ("slurm/job_7/step_0", none), ("other", 5)]:
        write(tmp_path / "mounts" / folder / group / name, f"{limit}\n")
    assert cgroup_limit(tmp_path / "cgroup", tmp_path / "mounts") == 4000


def test_a_table_that_fits_the_machine_but_not_ulimit_is_refused():
    code = """
import resource, numpy as np, skillexp as sx
from skillexp.skills.sizing import tables_that_fit
room, found = sx.domains.empty_room(100, 100), sx.Subgoals(np.arange(5000))
assert tables_that_fit(room.dynamics, found, sx.Skills()) > 0
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 10**9, resource.RLIM_INFINITY))
tables_that_fit(room.dynamics, found, sx.Skills())
"""
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "InputError: The skills would need about 1.6 GB, and at most 0." in error


@pytest.mark.parametrize(
    ("method", "what"),
    [("graphwave", "method=graphwave"), ("louvain", "method=louvain"), ("auto", "The skills")],
)
def test_what_cannot_fit_a_cgroup_is_refused_before_the_work(method, what, monkeypatch):
    domain = domains.empty_room(1, 100_000)
    monkeypatch.setattr("skillexp.memory_limit.usable_bytes", lambda: 10**8)
    monkeypatch.setattr("skillexp.experiment.runner.scored_tasks", None)
    with pytest.raises(InputError, match=f"{what} would need about .* at most 0.1 GB"):
        run(domain, method)
    with pytest.raises(InputError, match="The domain would need about"):
        domains.empty_room(1, 100_000, slip=0.1)


def test_memory_that_runs_out_all_the_same_gives_a_short_error():
    def greedy_method(graph, rng):
        return bytearray(2**60)

    with pytest.raises(InputError, match="Memory ran out"):
        run(domains.hanoi(), greedy_method, trials=1)


@pytest.mark.parametrize(
    ("job", "need"),
    [
        (["-m", "method=primitive,graphwave,louvain"], "graphwave would need about 4.5 GB"),
        (["method=louvain", "domain.slip=0.1"], "louvain would need about 3.6 GB"),
    ],
)
def test_the_command_refuses_a_domain_too_large_for_its_method_before_making_it(job, need):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (4 * 10**9, resource.RLIM_INFINITY))

    error = train("domain=office", "domain.floors=1400", *job, status=1, preexec_fn=limit).stderr
    assert error.startswith(f"Error: method={need}") and statuses() == []
