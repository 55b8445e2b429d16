"""Where an environment's states are drawn: on the Pinball table, on the MiniGrid layout, or in a plane."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from skillexp.environments.environment import Environment
from skillexp.environments.pinball_table import PinballTable
from skillexp.errors import InputError
from skillexp.mdp.domain import Backdrop, Domain, Layout

MOST_ACROSS = 6  # states that are set side by side in one place; further ones cover them
OBSTACLE, GOAL = "#3C3C3C", "#8FD694"
_TILE_COLOURS = {"wall": OBSTACLE, "goal": GOAL, "lava": "#FF9955", "door": "#8B5A2B88"}
_SQUARE = np.array([[-0.5, -0.5], [-0.5, 0.5], [0.5, 0.5], [0.5, -0.5]])


def checked_plane(dimensions: int, plane: Any) -> tuple[int, int]:
    """The two dimensions that are drawn, which are the first two by default."""
    if plane is None:
        return 0, 1
    if not isinstance(plane, Sequence) or len(plane) != 2 or not all(n in range(dimensions) for n in plane):
        raise InputError(
            f"domain.plane must be two of an observation's {dimensions} dimensions, counted from 0, "
            f"such as [0,1], not {plane!r}."
        )
    return int(plane[0]), int(plane[1])


def scenery(environment: Environment, env: Any) -> Backdrop | None:
    """The table or the layout of an instance that has just been reset; None for any other environment."""
    if environment.table:
        return _pinball_scenery(environment.table)
    if not environment.is_minigrid:
        return None
    grid, shapes = env.unwrapped.grid, []
    for place, thing in enumerate(grid.grid):
        if thing:  # What can be carried is a small diamond, at its first place.
            outline = _SQUARE if thing.type in _TILE_COLOURS else _SQUARE @ [[0.3, 0.3], [-0.3, 0.3]]
            shapes.append((outline + divmod(place, grid.width), _TILE_COLOURS.get(thing.type, "#E6C200")))
    corners = np.concatenate([outline for outline, _ in shapes])[
        :, ::-1
    ]  # MultiRoom leaves most of it empty.
    return Backdrop(np.array([corners.min(axis=0), corners.max(axis=0)]), (0, 1), shapes)


def _pinball_scenery(table: PinballTable) -> Backdrop:
    (x, y, radius), turns = table.target, np.linspace(0, 2 * np.pi, 32, endpoint=False)
    shapes = [(corners[:, ::-1].clip(0, 1), OBSTACLE) for corners in table.polygons]
    shapes.append((np.column_stack([y + radius * np.sin(turns), x + radius * np.cos(turns)]), GOAL))
    return Backdrop(np.array([[0.0, 0], [1, 1]]), (0, 1), shapes)


def layout_of(
    points: np.ndarray,
    names: Sequence[str],
    plane: tuple[int, int],
    backdrop: Backdrop | None = None,
    has_axes: bool = True,
) -> Layout:
    """Positions for states at `points` [states, dimensions]. Without a backdrop, they get a frame.

    States in one place, such as those that differ only in velocity, are set side by side in a small square.
    """
    places = points[:, list(plane)]
    gaps = np.array([np.median(np.diff(np.unique(own))) if np.ptp(own) else 1.0 for own in places.T])
    if backdrop is None:
        bounds = np.array([places.min(axis=0) - gaps / 2, places.max(axis=0) + gaps / 2])
        backdrop = Backdrop(bounds, plane, [], has_axes=has_axes)
    backdrop = backdrop._replace(points=points, names=tuple(names))
    positions = backdrop.positions_of(points)
    pitch = (gaps / np.ptp(backdrop.bounds, axis=0))[::-1] * np.ptp(backdrop.box(), axis=0)
    slot = _slots(places, np.delete(points, plane, axis=1))
    across = min(int(np.ceil(np.sqrt(slot.max() + 1))), MOST_ACROSS)
    shape = np.array([across, min(slot.max() // across + 1, across)])  # rows and columns of slots
    offset = (np.column_stack([slot, slot // across]) % shape + 0.5) / shape - 0.5
    # Where states lie anywhere, and not on a lattice, the gaps between them say nothing of a good size.
    size = np.maximum(0.86 * pitch / shape, np.ptp(backdrop.box(), axis=0).max() / 120)
    return Layout(positions + 0.86 * offset * pitch, False, backdrop._replace(state_size=size))


def _slots(places: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """A state's number in its place: that of its other coordinates if those are few, else its rank."""
    place, kind = (np.unique(each, axis=0, return_inverse=True)[1] for each in (places, rest))
    if kind.max() < MOST_ACROSS**2 and len(np.unique(place * MOST_ACROSS**2 + kind)) > 0.9 * len(place):
        return kind
    order, slot = np.argsort(place, kind="stable"), np.empty(len(place), int)
    slot[order] = np.arange(len(place)) - np.searchsorted(place[order], place[order])
    return slot


def in_plane(domain: Domain, across: int, upwards: int) -> Domain:
    """The `domain` of a trial in an environment, to be drawn by two other numbers of its observations."""
    backdrop = getattr(getattr(domain, "layout", None), "backdrop", None)
    if backdrop is None:
        raise InputError("Give trial.domain of an environment whose observations are numbers.")
    plane = checked_plane(backdrop.points.shape[1], (across, upwards))
    return replace(domain, layout=layout_of(backdrop.points, backdrop.names, plane))
