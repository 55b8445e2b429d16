"""An office building of any height (after Evans and Şimşek, 2023)."""

from dataclasses import replace
from math import ceil, sqrt

import numpy as np

from skillexp.domains.cells import DIRECTIONS, cell_states, grid_moves, map_rng
from skillexp.domains.floor_plan import COLUMNS, ROWS, floor_plan
from skillexp.domains.naming import StateNames
from skillexp.domains.tasks import with_task
from skillexp.mdp.build import Outcomes, build_domain, check_size, in_hundreds
from skillexp.mdp.distances import Distances
from skillexp.mdp.domain import Domain, Layout, Schedule
from skillexp.recipes import with_recipe
from skillexp.rules import whole

STEP_COST = 0.0001
LEAST_STATES_A_FLOOR = 1300


@with_recipe
def office(
    floors: int = 1, seed: int = 0, slip: float = 0.0, start: StateNames = None, goal: StateNames = None
) -> Domain:
    """Floors that all differ, and a lift in the main hall that goes up or down one floor in a step.

    The task runs from a corner of the first floor to the opposite corner of the last.
    For one seed, a taller building has the same lower floors.
    """
    whole(1).check("domain.floors", floors)
    check_size(int(floors) * LEAST_STATES_A_FLOOR, "Lower domain.floors.")
    rng = map_rng(seed)
    lift_row, lift_column = (int(rng.integers(side // 3, 2 * side // 3)) for side in (ROWS, COLUMNS))
    building = np.stack([floor_plan(lift_column, rng) for _ in range(floors)])
    check_size(int(building.sum()), "Lower domain.floors.")
    states, cells = cell_states(building), np.argwhere(building)
    lifts = states[:, lift_row, lift_column]
    schedule = Schedule(epochs=200, epoch_steps=1000 * floors, evaluation_mode="steps", evaluation_steps=0)
    domain = build_domain(
        _with_lift(grid_moves(building.reshape(-1, COLUMNS), slip), lifts),
        [f"f{floor + 1}r{row}c{column}" for floor, row, column in zip(*cells.T.tolist(), strict=True)],
        (*DIRECTIONS, "lift up", "lift down"),
        starts=states[0, 2, 2],
        goals=states[-1, -3, -3],
        step_cost=STEP_COST,
        schedule=schedule,
        layout=Layout(_on_one_sheet(cells, floors), cells=True),
    )
    schedule = schedule._replace(evaluation_steps=_evaluation_steps(domain, lifts))
    return with_task(replace(domain, schedule=schedule, slip=slip), start, goal)


def _with_lift(steps: Outcomes, lifts: np.ndarray) -> Outcomes:
    """The steps within floors, and the rides between the states `lifts`, one for each floor."""
    below, above, up = lifts[:-1], lifts[1:], len(DIRECTIONS)
    parts = (steps, Outcomes(below, up, above), Outcomes(above, up + 1, below))
    columns = [
        np.broadcast_arrays(part.state, part.action, part.next_state, part.probability) for part in parts
    ]
    return Outcomes(*(np.concatenate(column, axis=None) for column in zip(*columns, strict=True)))


def _on_one_sheet(cells: np.ndarray, floors: int) -> np.ndarray:
    """Positions with the floors side by side, in reading order."""
    tiles = np.stack(np.divmod(cells[:, 0], ceil(sqrt(floors))), axis=1)
    return tiles * (ROWS, COLUMNS) + cells[:, 1:]


def _evaluation_steps(domain: Domain, lifts: np.ndarray) -> int:
    """The length of an evaluation: the longest ride, and twice the longest walk to the lift and from it."""
    longest_walk = Distances(domain.dynamics).from_states(lifts).max()
    return in_hundreds(len(lifts) + 4 * int(longest_walk))
