"""A run's domain and first trial as NumPy files, which are read back without running any code."""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from skillexp.discovery.kinds import Hierarchy
from skillexp.errors import InputError
from skillexp.experiment.result import Result, Trial
from skillexp.mdp.domain import Backdrop, Domain, Layout, Schedule
from skillexp.mdp.dynamics import Dynamics
from skillexp.mdp.task import Task
from skillexp.skills.table import SkillTable

DOMAIN_FILE, TRIAL_FILE = "domain.npz", "trial.npz"

Arrays = dict[str, Any]  # NumPy's, or single numbers and text


def kept_files(result: Result, most_bytes: float) -> dict[str, bytes]:
    """The domain, and then the first trial, as far as their arrays fit into `most_bytes` uncompressed."""
    files, trial = {}, result.first
    if _size(trial.domain.dynamics._asdict()) > most_bytes:  # Do not even list the names of a large domain.
        return {}
    own = _under("skills", trial.skills._asdict()) | _under("task", vars(trial.task))
    own |= {"values": trial.values, "visits": trial.visits}
    own["hierarchy"] = trial.hierarchy and trial.hierarchy.labels
    if trial.domain is not result.domain:
        own |= _under("domain", _domain_arrays(trial.domain))
    wanted = {DOMAIN_FILE: _domain_arrays(result.domain)} if isinstance(result.domain, Domain) else {}
    for name, arrays in (wanted | {TRIAL_FILE: own}).items():
        if (most_bytes := most_bytes - _size(arrays)) >= 0:
            files[name] = npz_bytes(arrays)
    return files


def npz_bytes(arrays: Mapping[str, Any]) -> bytes:
    """A compressed file of those arrays that are not None."""
    np.savez_compressed(file := io.BytesIO(), **{key: a for key, a in arrays.items() if a is not None})
    return file.getvalue()


def read_domain(content: bytes) -> Domain:
    return _domain_from(_arrays_in(content))


class _NoEnvironment:
    """In place of a `Replica`. Without it, `play` would take the trial's counts for the world."""

    @property
    def environment(self) -> Any:
        raise InputError("A loaded trial cannot act in its environment. One from replay(run_id) can.")


def read_trial(content: bytes, domain: Any, agent: Any) -> Trial:
    """`domain` is the run's. `agent` stands for a user's own agent, which is never stored."""
    arrays = _arrays_in(content)
    replica: Any = None if isinstance(domain, Domain) else _NoEnvironment()
    return Trial(
        _domain_from(own) if (own := _within("domain", arrays)) else domain,
        _task_from(arrays),
        Hierarchy(arrays["hierarchy"]) if "hierarchy" in arrays else None,
        SkillTable(**_within("skills", arrays)),
        arrays["values"],
        agent,
        visits=arrays.get("visits"),
        replica=replica,
    )


def _domain_arrays(domain: Domain) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "state_names": list(domain.state_names),
        "action_names": list(domain.action_names),
    }
    facts |= {name: getattr(domain, name) for name in ("schedule", "time_limit", "slip")}
    arrays = _under("dynamics", domain.dynamics._asdict()) | _under("task", vars(domain.task))
    arrays |= _under("layout", domain.layout._asdict() if domain.layout else {})
    if backdrop := arrays.pop("layout.backdrop", None):
        parts = backdrop._asdict()
        arrays |= _under("backdrop", {key: parts.pop(key) for key in ("bounds", "points", "state_size")})
        facts["backdrop"] = parts
    text = json.dumps(facts, default=lambda numbers: numbers.tolist())
    return arrays | {"facts": np.array(text.encode())}


def _domain_from(arrays: Arrays) -> Domain:
    facts, layout = json.loads(arrays["facts"]), _within("layout", arrays)
    if parts := facts.get("backdrop"):
        parts["shapes"] = [(np.array(corners), colour) for corners, colour in parts["shapes"]]
        layout["backdrop"] = Backdrop(
            **parts | {"plane": tuple(parts["plane"])}, **_within("backdrop", arrays)
        )
    return Domain(
        Dynamics(**_within("dynamics", arrays)),
        _task_from(arrays),
        tuple(facts["state_names"]),
        tuple(facts["action_names"]),
        Schedule(*facts["schedule"]),
        Layout(**layout) if layout else None,
        facts["time_limit"],
        facts["slip"],
    )


def _task_from(arrays: Arrays) -> Task:
    return Task(**_within("task", arrays))


def _arrays_in(content: bytes) -> Arrays:
    with np.load(io.BytesIO(content), allow_pickle=False) as file:
        return {key: array if array.ndim else array.item() for key, array in file.items()}


def _under(prefix: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}.{key}": array for key, array in arrays.items()}


def _within(prefix: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(f"{prefix}.")}


def _size(arrays: Mapping[str, Any]) -> int:
    return sum(getattr(array, "nbytes", 0) for array in arrays.values())
