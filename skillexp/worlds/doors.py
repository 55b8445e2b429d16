"""Closing one passage of a map and opening another."""

from dataclasses import replace
from typing import Any

import numpy as np

from skillexp.domains.cells import DIRECTIONS, cell_names, grid_moves
from skillexp.errors import InputError
from skillexp.mdp.build import Outcomes, build_domain
from skillexp.mdp.distances import Distances
from skillexp.mdp.domain import Domain, Layout
from skillexp.mdp.dynamics import owners


def check_doors(domain: Domain) -> None:
    """Refuse a map on which no door could ever change."""
    if not all(map(len, _candidates(domain))):
        raise InputError(
            "change=doors finds no passage to close, or no wall one cell thick to open. "
            "Use a map of rooms or a maze, or try change=phases."
        )


def with_other_door(domain: Domain, most_steps: int, rng: np.random.Generator) -> Domain:
    """The domain with a passage on a shortest route to the goal walled up, and a wall opened elsewhere.

    A passage is a floor cell between two walls, with floor before and behind it; a wall is opened where it
    then is one. The new door lies on the new shortest route if any can. No state is cut off, and the goal
    stays within `most_steps`. If the shortest routes have no passage that allows this, another one closes.
    """
    task, (closable, walls, sides) = domain.task, _candidates(domain)
    from_start, to_goal = _distances(domain)
    on_route = (from_start + to_goal)[closable] == from_start[task.goals].min()
    for closed in [*rng.permutation(closable[on_route]), *rng.permutation(closable[~on_route])]:
        from_start, to_goal = _distances(domain, closed)
        through = (from_start[sides] + 2 + to_goal[sides[:, ::-1]]).min(axis=1)
        without, lost = from_start[task.goals].min(), np.isinf(from_start[sides]).sum(axis=1)
        # If the closed passage was the only way to some states, the new door must lead to them.
        cuts_off = np.count_nonzero(np.isinf(from_start)) > 1
        usable = (
            (lost == cuts_off) & (np.minimum(through, without) <= most_steps) & (sides != closed).all(axis=1)
        )
        better = usable & (through < without)
        if len(choices := np.flatnonzero(better if better.any() else usable)):
            return _redrawn(domain, closed, walls[rng.choice(choices)])
    raise InputError(
        "change=doors finds no passage to close and wall to open that keep the goal within "
        f"evaluation.steps={most_steps}. Raise that, use a map with thin walls, or try change=phases."
    )


def _candidates(domain: Domain) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The states that could close; the cells that could open, and the two states that each would join."""
    task, cells = domain.task, _cells(domain)
    state_at = np.full(cells.max(axis=0) + 2, -1)
    state_at[tuple(cells.T)] = np.arange(domain.states)
    acting = np.append(np.diff(domain.dynamics.first_move) > 0, False)  # The last stands for walls.
    gaps, sides = _gaps(state_at, acting)
    here = state_at[tuple(gaps.T)]
    has_lift = np.bincount(domain.dynamics.move_state(), minlength=domain.states + 1) > len(DIRECTIONS)
    closable = here[acting[here] & ~has_lift[here] & ~np.isin(here, [*task.starts, *task.goals])]
    return closable, gaps[here < 0], sides[here < 0]


def _cells(domain: Domain) -> np.ndarray:
    assert domain.layout is not None
    return domain.layout.positions


def _gaps(state_at: np.ndarray, acting: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells with walls on two opposite sides and floor on the others, and the states of that floor."""
    up, down, left, right = state_at[:-2, 1:-1], state_at[2:, 1:-1], state_at[1:-1, :-2], state_at[1:-1, 2:]
    upright = acting[up] & acting[down] & (left < 0) & (right < 0)
    across = acting[left] & acting[right] & (up < 0) & (down < 0)
    sides = np.where(upright, [up, down], [left, right])[:, upright | across]
    return np.argwhere(upright | across) + 1, sides.T


def _distances(domain: Domain, closed: int = -1) -> tuple[np.ndarray, np.ndarray]:
    """Steps from the nearest start and to the nearest goal, if nothing leads into the state `closed`."""
    dynamics = domain.dynamics
    next_state = np.where(dynamics.next_state == closed, dynamics.outcome_state(), dynamics.next_state)
    distances = Distances(dynamics._replace(next_state=next_state))
    to_goal = np.min([distances.to_state(goal) for goal in domain.task.goals], axis=0)
    return distances.from_states(domain.task.starts), to_goal


def _redrawn(domain: Domain, closed: int, opened: np.ndarray) -> Domain:
    """The domain without the state `closed`, and with floor in the cell `opened`."""
    dynamics, task, cells = domain.dynamics, domain.task, np.vstack([_cells(domain), opened])
    floor = np.zeros(cells.max(axis=0) + 2, np.bool_)
    floor[tuple(cells.T)] = True
    floor[tuple(cells[closed])] = False
    state_at = np.zeros(floor.shape, np.int32)
    state_at[tuple(cells.T)] = np.arange(len(cells))
    states = state_at[floor]  # in reading order, in which `grid_moves` numbers them
    steps: Any = grid_moves(
        floor, domain.slip or 0.0, np.append(np.diff(dynamics.first_move) > 0, True)[states]
    )
    walking = np.broadcast_arrays(
        states[steps.state], steps.action, states[steps.next_state], steps.probability
    )
    action = dynamics.action[owners(dynamics.first_outcome)]
    lifts = dynamics.outcome_state(), action, dynamics.next_state, dynamics.probability
    columns = [
        np.append(own, other[action >= len(DIRECTIONS)]) for own, other in zip(walking, lifts, strict=True)
    ]
    redrawn = build_domain(
        Outcomes(*columns),
        [*domain.state_names, *cell_names(opened[None])],
        domain.action_names,
        task.starts,
        task.goals,
        start_probability=task.start_probability,
        step_cost=task.step_cost,
        schedule=domain.schedule,
        layout=Layout(cells, cells=True),
    )
    return replace(redrawn, slip=domain.slip)
