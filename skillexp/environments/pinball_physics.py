"""The Pinball domain of Konidaris and Barto (2009): a ball is steered through obstacles into a hole."""

import math
from typing import Any, NamedTuple

import numpy as np

from skillexp.compiled import draw_index, hot, index, new_stream, portable, record
from skillexp.environments.pinball_table import PinballTable
from skillexp.mdp.dynamics import offsets

ACTIONS = ("right", "down", "left", "up", "wait")
PUSH, DRAG, SUBSTEPS = 0.2, 0.995, 20
PUSH_COST, WAIT_COST, TARGET_REWARD = 5.0, 1.0, 10_000.0
MOST_BOUNCES = 8  # in one sub-step, which only a narrow wedge uses up
TILES = 32  # along each side of the table; each lists the edges that a step from it could touch

# An edge from (x, y) to (x + dx, y + dy), and 1 over its squared length.
_EDGE = record(x="f8", y="f8", dx="f8", dy="f8", inverse="f8")


class Physics(NamedTuple):
    radius: float
    target: tuple[float, float, float]
    starts: np.ndarray
    first_edge: np.ndarray  # int32 [TILES² + 1]
    edges: np.ndarray  # _EDGE, tile after tile
    near: np.ndarray  # int32: room for the edges of one tile


def new_physics(table: PinballTable) -> Physics:
    ends = table.edges()
    edges = np.zeros(len(ends), _EDGE)
    (edges["x"], edges["y"]), (edges["dx"], edges["dy"]) = ends[:, 0].T, (ends[:, 1] - ends[:, 0]).T
    edges["inverse"] = 1 / (edges["dx"] ** 2 + edges["dy"] ** 2)
    # From a tile's centre to its corner, then a step at the highest speed, then the ball itself.
    reach = math.sqrt(0.5) / TILES + (math.sqrt(2) + 1) * table.radius
    listed = np.zeros((TILES**2, len(edges)), np.bool_)
    _mark_edges_in_reach(edges, reach, listed)
    counts, near = listed.sum(axis=1), np.empty(len(edges), np.int32)
    return Physics(
        table.radius, table.target, table.starts, offsets(counts), edges[listed.nonzero()[1]], near
    )


@hot
def _mark_edges_in_reach(edges: np.ndarray, reach: float, listed: np.ndarray) -> None:
    for tile in range(TILES**2):
        for each in range(len(edges)):
            nx, ny = _away_from(edges[each], (tile // TILES + 0.5) / TILES, (tile % TILES + 0.5) / TILES)
            listed[tile, each] = nx * nx + ny * ny <= reach * reach


@portable
def _away_from(edge: Any, x: float, y: float) -> tuple[float, float]:
    """The vector to (x, y) from the nearest point of an edge."""
    x, y = x - edge.x, y - edge.y
    along = min(max((x * edge.dx + y * edge.dy) * edge.inverse, 0.0), 1.0)
    return x - along * edge.dx, y - along * edge.dy


@hot
def place_ball(physics: Physics, ball: np.ndarray, stream: np.ndarray) -> None:
    """Put the ball (x, y, ẋ, ẏ) at rest on a start."""
    start = draw_index(stream, len(physics.starts))
    ball[0], ball[1], ball[2], ball[3] = physics.starts[start, 0], physics.starts[start, 1], 0.0, 0.0


@hot
def move_ball(physics: Physics, ball: np.ndarray, action: int) -> tuple[float, bool]:
    """One step. Return its reward, and whether the ball has reached the target."""
    x, y, (target_x, target_y, target_radius) = ball[0], ball[1], physics.target
    vx = min(max(ball[2] + PUSH * (int(action == 0) - int(action == 2)), -1.0), 1.0)
    vy = min(max(ball[3] + PUSH * (int(action == 1) - int(action == 3)), -1.0), 1.0)
    near = _list_near_edges(physics, x, y, physics.radius * (1 + math.sqrt(vx * vx + vy * vy)))
    stride, arrived = physics.radius / SUBSTEPS, False
    for _ in range(SUBSTEPS):
        x, y = x + vx * stride, y + vy * stride
        if near:
            vx, vy = _bounce(physics, near, x, y, vx, vy)
        if (x - target_x) ** 2 + (y - target_y) ** 2 < target_radius**2:
            arrived = True
            break
    ball[0], ball[1], ball[2], ball[3] = x, y, vx * DRAG, vy * DRAG
    return TARGET_REWARD if arrived else -WAIT_COST if action == 4 else -PUSH_COST, arrived


@portable
def _list_near_edges(physics: Physics, x: float, y: float, reach: float) -> int:
    """Write the edges within `reach` into `physics.near`, and return how many there are."""
    tile, near = index(min(int(x * TILES), TILES - 1) * TILES + min(int(y * TILES), TILES - 1)), 0
    for each in range(physics.first_edge[tile], physics.first_edge[tile + 1]):
        nx, ny = _away_from(physics.edges[index(each)], x, y)
        physics.near[near] = each
        near += nx * nx + ny * ny <= reach * reach
    return near


@portable
def _bounce(physics: Physics, near: int, x: float, y: float, vx: float, vy: float) -> tuple[float, float]:
    """Reflect the velocity until it leads no nearer to any edge that the ball touches.

    So the ball sinks into a wall by at most one sub-step, which is under a tenth of its radius.
    """
    out_x, out_y = vx, vy
    for _ in range(MOST_BOUNCES):
        bounced = False
        for place in range(near):
            nx, ny = _away_from(physics.edges[index(physics.near[place])], x, y)
            squared, inward = nx * nx + ny * ny, nx * out_x + ny * out_y
            if squared < physics.radius**2 and inward < 0:
                out_x, out_y = out_x - 2 * inward / squared * nx, out_y - 2 * inward / squared * ny
                bounced = True
        if not bounced:
            return out_x, out_y
    return -vx, -vy


class PinballEnv:
    """The same physics behind Gymnasium's `reset` and `step`, for code that runs as Python."""

    def __init__(self, table: PinballTable) -> None:
        self.physics, self.ball = new_physics(table), np.zeros(4)
        self._stream = new_stream(np.random.default_rng())

    def reset(self, *, seed: int | None = None) -> tuple[np.ndarray, dict[str, Any]]:
        if seed is not None:
            self._stream = new_stream(np.random.default_rng(seed))
        place_ball(self.physics, self.ball, self._stream)
        return self.ball.copy(), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        reward, arrived = move_ball(self.physics, self.ball, action)
        return self.ball.copy(), reward, arrived, False, {}

    def close(self) -> None:
        pass
