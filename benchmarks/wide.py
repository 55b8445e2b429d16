"""Every method, domain, file reader and picture, small and large, on inputs that nothing was tuned to."""

import io
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from benchmarks import growth
from skillexp import InputError, Skills, Training, discovery, domains, run
from skillexp.csv_files import write_csv
from skillexp.discovery.hierarchy_file import write_hierarchy
from skillexp.plots.maps import draw_hierarchy, draw_skill

Row = tuple[str, str, str]
TRAIN = [sys.executable, str(Path(__file__).parents[1] / "train.py")]
SIDES = (5, 16, 52)  # rooms along a side: about 1,000, 10,000 and 100,000 states


def _rooms(side: int, slip: float = 0.0):
    return domains.rooms(side, side, room_size=6, seed=7, slip=slip)


def _seconds(work: Callable[[], object]) -> str:
    began = perf_counter()
    try:
        work()
    except InputError:
        return "refused"
    return f"{perf_counter() - began:.2f}"


def _by_size(what: str, prepare: Callable[[int], Callable[[], object]], sides=SIDES) -> Row:
    _seconds(prepare(2))  # Loads the kernels and libraries.
    return what, " / ".join(_seconds(prepare(side)) for side in sides) + " s", ""


def _skills(method, side: int, slip: float = 0.0, how: str = "planned") -> Callable[[], object]:
    return partial(run, _rooms(side, slip), method, trials=1, skills=Skills(how), training=Training(1, 1))


def _methods() -> Iterator[Row]:
    """The other four methods are in `growth`."""
    for name in sorted(set(discovery.METHODS) - {"file", *growth.METHODS}):
        yield _by_size(f"one trial's discovery and skills, {name}", partial(_skills, name))
        yield _by_size("  with slips", partial(_skills, name, slip=0.1), SIDES[:2])
    for name in ("louvain", "graphwave"):
        yield _by_size(f"macro_q, {name}", partial(_skills, name, how="macro_q"), SIDES[:2])


def _files(folder: Path) -> Iterator[Row]:
    path = folder / "input.csv"

    def a_map(side):
        cells = np.full((7 * side + 1,) * 2, "#")
        cells[tuple(_rooms(side).layout.positions.T)] = "."
        cells[1, 1], cells[-2, -2] = "S", "G"
        path.write_text("\n".join(map("".join, cells)))
        return partial(domains.grid, path)

    def a_table(side):
        moves = _rooms(side).dynamics
        rows = zip(moves.move_state().tolist(), moves.action.tolist(), moves.next_state.tolist(), strict=True)
        write_csv(path, ["state", "action", "next_state", "reward"], [(*row, -1) for row in rows])
        return partial(domains.table, path, start=0)

    def a_hierarchy(side):
        graph, rng = _rooms(side).graph, np.random.default_rng(0)
        write_hierarchy(path, discovery.louvain(graph, rng), graph.names)
        return partial(discovery.file, graph, rng, path)

    def a_network(side):
        return partial(domains.from_networkx, _rooms(side).graph.to_networkx(), 0, 9)

    for prepare in (a_map, a_table, a_hierarchy, a_network):
        yield _by_size("reading " + prepare.__name__.replace("_", " "), prepare)


def _pictures() -> Iterator[Row]:
    def picture(kind: str, side: int) -> Callable[[], object]:
        trial = _skills(discovery.louvain, side)().first
        domain, labels = trial.domain, trial.hierarchy.labels
        draw = {
            "a hierarchy": partial(draw_hierarchy, domain.graph.adjacency, domain.layout, labels),
            "a hierarchy without a map": partial(draw_hierarchy, domain.graph.adjacency, None, labels),
            "a skill": partial(draw_skill, domain, trial.skills, len(trial.skills.level) - 1),
        }[kind]
        return lambda: draw().savefig(io.BytesIO(), format="png")

    for kind in ("a hierarchy", "a hierarchy without a map", "a skill"):
        yield _by_size(f"drawing {kind}", partial(picture, kind))


def _commands(folder: Path) -> Iterator[Row]:
    def command(*arguments: str) -> str:
        return _seconds(
            partial(subprocess.run, [*TRAIN, *arguments], cwd=folder, check=True, capture_output=True)
        )

    command()
    groups = {
        "domain": [
            "empty_room",
            "two_rooms",
            "hanoi",
            "nine_rooms",
            "rooms",
            "maze",
            "taxi",
            "playroom",
            "office",
        ],
        "method": [name for name in discovery.METHODS if name != "file"],
        "skills": ["macro_q"],
        "task": ["random"],
    }
    for group, options in groups.items():
        times = ", ".join(f"{option} {command(f'{group}={option}', 'seed=1')}" for option in options)
        yield f"a command of 40 trials, by {group}", times + " s", ""


def measure() -> Iterator[Row]:
    yield "states", " / ".join(f"{_rooms(side).states:,}" for side in SIDES), ""
    with TemporaryDirectory() as name:
        for part in (_methods(), _files(Path(name)), _pictures(), _commands(Path(name))):
            yield from part
