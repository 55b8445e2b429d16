"""A grid domain from a text map."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from skillexp.catalog import PATH
from skillexp.domains.cells import DIRECTIONS, cell_names, grid_moves
from skillexp.domains.map_files import Cell, read_map
from skillexp.domains.naming import StateNames, states_named
from skillexp.errors import InputError
from skillexp.mdp.build import build_domain
from skillexp.mdp.domain import Domain, Layout
from skillexp.mdp.task import STEP_COST
from skillexp.recipes import with_recipe


@with_recipe
def grid(path: str | Path, slip: float = 0.0, start: StateNames = None, goal: StateNames = None) -> Domain:
    """The map in a text file, of walls, floor, starts, goals, holes and rewards; see docs/domains.md.

    A hole ends the episode and pays nothing. A number is added to the reward of each step that ends on it.
    `start` and `goal` name cells, such as "r2c3", in place of those that the map marks.
    """
    PATH.check("domain.path", path)
    cells, numbers = read_map(path)
    floor = cells != Cell.WALL
    positions, kinds, reward = np.argwhere(floor), cells[floor], numbers[floor]
    names = cell_names(positions)
    if not names:
        raise InputError(f"{path} has only walls. Add some floor.")
    starts, goals = (
        np.flatnonzero(kinds == kind) if named is None else states_named(key, named, names)
        for key, named, kind in (("domain.start", start, Cell.START), ("domain.goal", goal, Cell.GOAL))
    )
    # Rewards can stand in for a goal.
    found = {"start": len(starts) > 0, "goal": len(goals) > 0 or (reward > 0).any()}
    examples = {"start": names[0], "goal": names[-1]}
    if lacking := [part for part in found if not found[part]]:
        marks = " and ".join(part[0].upper() for part in lacking)
        settings = " ".join(f"domain.{part}={examples[part]}" for part in lacking)
        raise InputError(
            f"{path} has no {' and no '.join(lacking)}. Mark {marks} on it, "
            f"or name cells by row and column, as in {settings}."
        )
    moves = grid_moves(floor, slip, acting=kinds != Cell.HOLE)
    if reward.any():
        moves = replace(moves, reward=reward[np.asarray(moves.next_state)] - STEP_COST)
    layout = Layout(positions, cells=True)
    return replace(build_domain(moves, names, tuple(DIRECTIONS), starts, goals, layout=layout), slip=slip)
