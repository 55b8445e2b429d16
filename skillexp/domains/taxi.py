"""Dietterich's Taxi (2000), in which the passenger gets out only at the destination."""

from dataclasses import replace
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from skillexp.domains.cells import DIRECTIONS
from skillexp.domains.naming import StateNames
from skillexp.domains.successors import from_successors
from skillexp.domains.tasks import with_task
from skillexp.mdp.domain import Domain, Layout, Schedule
from skillexp.recipes import with_recipe

SIZE = 5
STANDS = {"R": (1, 1), "G": (1, 5), "Y": (5, 1), "B": (5, 4)}
ABOARD = "T"
WALL_TO_THE_RIGHT = {(1, 2), (2, 2), (4, 1), (5, 1), (4, 3), (5, 3)}
CELLS = [(row + 1, column + 1) for row in range(SIZE) for column in range(SIZE)]


class State(NamedTuple):
    cell: tuple[int, int]
    passenger: str  # a stand, or ABOARD
    destination: str

    def name(self) -> str:
        return f"r{self.cell[0]}c{self.cell[1]}{self.passenger}{self.destination}"

    def delivered(self) -> bool:
        return self.passenger == self.destination

    def position(self) -> tuple[int, int]:
        """A copy of the town for each destination, downwards, and each place of the passenger, across."""
        down, across = [*STANDS].index(self.destination), [*STANDS, ABOARD].index(self.passenger)
        return self.cell[0] + (SIZE + 2) * down, self.cell[1] + (SIZE + 2) * across


@with_recipe
def taxi(start: StateNames = None, goal: StateNames = None) -> Domain:
    """Fetch the passenger from one taxi stand and deliver them to another.

    `r2c3GB` is the taxi at (2, 3) with the passenger at G, bound for B. T is a passenger in the taxi.
    """
    domain = from_successors(
        [State(cell, *trip) for trip in permutations(STANDS, 2) for cell in CELLS],
        _successors,
        State.delivered,
        name=State.name,
        schedule=Schedule(epochs=100, epoch_steps=300, evaluation_mode="steps", evaluation_steps=100),
    )
    position = {s.name(): s.position() for s in map(State._make, product(CELLS, [*STANDS, ABOARD], STANDS))}
    layout = Layout(np.array([position[name] for name in domain.state_names]), cells=False)
    return with_task(replace(domain, layout=layout), start, goal)


def _successors(state: State) -> dict[str, State]:
    if state.delivered():
        return {}
    moves = {name: state._replace(cell=_drive(state.cell, *step)) for name, step in DIRECTIONS.items()}
    waits_here = STANDS.get(state.passenger) == state.cell
    arrived = state.passenger == ABOARD and STANDS[state.destination] == state.cell
    moves["pick up"] = state._replace(passenger=ABOARD) if waits_here else state
    moves["put down"] = state._replace(passenger=state.destination) if arrived else state
    return moves


def _drive(cell: tuple[int, int], down: int, right: int) -> tuple[int, int]:
    target = (cell[0] + down, cell[1] + right)
    blocked = target not in CELLS or (right != 0 and min(cell, target) in WALL_TO_THE_RIGHT)
    return cell if blocked else target
