"""What every domain promises."""

import inspect
import pickle
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import yaml
from scipy.sparse.csgraph import shortest_path

from skillexp import domains
from skillexp.errors import InputError
from skillexp.mdp.distances import Distances
from tests.domains.helpers import described

ROOT = Path(__file__).parents[2]
CONFIGS = {path.stem: yaml.safe_load(path.read_text()) for path in (ROOT / "conf/domain").glob("*.yaml")}
FROM_PYTHON = {"with_task", "from_networkx", "from_successors"}
NEEDED = {
    "with_task": {"domain": domains.four_rooms(), "start": "r1c1", "goal": "r11c1"},
    "grid": {"path": ROOT / "examples/pillars.txt"},
    "table": {"path": ROOT / "examples/commute.csv", "start": "home"},
    "gymnasium": {"id": "FrozenLake-v1"},
    "from_networkx": {"graph": nx.karate_club_graph(), "start": 16, "goal": 26},
    "from_successors": {"start": 1, "successors": lambda n: [(n + 1) % 50, 2 * n % 50], "goal": 49},
}
CASES = [(name, NEEDED.get(name, {})) for name in domains.__all__ if name != "pinball"] + [
    ("empty_room", {"rows": 1, "columns": 2}),
    ("empty_room", {"rows": 3, "columns": 3}),
    ("empty_room", {"rows": 2, "columns": 150}),
    ("two_rooms", {"rows": 1, "columns": 3}),
    ("two_rooms", {"rows": 8, "columns": 8, "slip": 1}),
    ("four_rooms", {"rows": 3, "columns": 5}),
    ("four_rooms", {"rows": 20, "columns": 14, "slip": 0.2}),
    ("nine_rooms", {"room_size": 2}),
    ("rooms", {"rows": 1, "columns": 1, "room_size": 2}),
    ("rooms", {"rows": 3, "columns": 2, "room_size": 3, "door_width": 3}),
    ("hanoi", {"disks": 1}),
    ("hanoi", {"disks": 7}),
    ("maze", {"size": 2, "loops": 1}),
    ("maze", {"size": 20, "loops": 0}),
    ("office", {"floors": 2, "seed": 5, "slip": 0.1}),
]


@pytest.mark.parametrize(("name", "settings"), CASES, ids=[name for name, _ in CASES])
def test_contract(name, settings):
    domain = getattr(domains, name)(**settings)
    dynamics, task = domain.dynamics, domain.task
    assert len(set(domain.state_names)) == domain.states == dynamics.states
    assert np.add.reduceat(dynamics.probability, dynamics.first_outcome[:-1]) == pytest.approx(1)
    assert dynamics.action.max() < len(domain.action_names)
    assert dynamics.ends[np.diff(dynamics.first_move)[dynamics.next_state] == 0].all()
    assert task.start_probability.sum() == pytest.approx(1)
    assert len(task.goals) > 0 or task.reward is not None
    assert np.isfinite(Distances(dynamics).from_states(task.starts)).all()

    steps = shortest_path(domain.graph.adjacency, unweighted=True)
    assert steps[np.isfinite(steps)].max() <= domain.schedule.evaluation_steps
    if domain.layout is not None:
        assert np.unique(domain.layout.positions, axis=0).shape == (domain.states, 2)
    again = pickle.loads(pickle.dumps(getattr(domains, name)(**settings)))
    assert described(again) == described(domain)


@pytest.mark.parametrize("name", sorted(set(domains.__all__) - FROM_PYTHON | set(CONFIGS)))
def test_config_has_the_defaults_of_the_function(name):
    parameters = inspect.signature(getattr(domains, name)).parameters
    defaults = {key: "???" if p.default is p.empty else p.default for key, p in parameters.items()}
    task = {} if name == "pinball" else {"start": None, "goal": None}
    assert CONFIGS[name] | task == {"_target_": f"skillexp.domains.{name}", **defaults}


@pytest.mark.parametrize("bad", [-1, "many", 2.5, None, True, float("nan")])
@pytest.mark.parametrize("name", sorted(set(CONFIGS) - set(NEEDED)))
def test_a_bad_setting_is_named(name, bad):
    for key in CONFIGS[name].keys() - {"_target_", "path"}:
        with pytest.raises(InputError, match=f"domain.{key} must be"):
            getattr(domains, name)(**{key: bad})


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("hanoi", "disks"),
        ("empty_room", "rows"),
        ("two_rooms", "columns"),
        ("four_rooms", "rows"),
        ("nine_rooms", "room_size"),
        ("rooms", "columns"),
        ("maze", "size"),
        ("office", "floors"),
    ],
)
@pytest.mark.parametrize("size", [10**6, 10**30, np.int32(2**31 - 1)])
def test_a_huge_domain_is_refused_before_it_is_built(name, key, size):
    with pytest.raises(InputError, match="more than 2,000,000 states"):
        getattr(domains, name)(**{key: size})


def test_importing_domains_loads_no_heavy_library():
    heavy = {"networkx", "igraph", "pandas", "gymnasium", "matplotlib", "numba"}
    code = f"import sys, skillexp.domains; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
