"""Colouring the states of a layout: cells on a map, nodes of a graph, or tiles on a backdrop."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Rectangle
from scipy import sparse

from skillexp.mdp.domain import Backdrop, Layout
from skillexp.mdp.graph import edge_list

WALL = (60, 60, 60, 255)
BLANK = (255, 255, 255, 255)  # a state that the agent has not seen
FAINT = (238, 238, 238, 255)
MOST_SHAPES = 5000  # more states than this are drawn as pixels, without edges or borders
PIXELS = 400


def colour_bytes(*colours: str) -> np.ndarray:
    """[colours, 4], as `paint` takes them."""
    return np.round(255 * to_rgba_array(colours)).astype(np.uint8)


def extent(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest (row, column) of the picture, which has a margin round the states."""
    if layout.backdrop:
        low, high = layout.backdrop.box()
        margins = (
            np.array([[0.03, 0.14], [0.14, 0.03]]) if layout.backdrop.has_axes else np.full((2, 2), 0.03)
        )
        return low - margins[0] * (high - low).max(), high + margins[1] * (high - low).max()
    low, high = layout.positions.min(axis=0), layout.positions.max(axis=0)
    margin = 1.5 if layout.cells else 0.06 * ((high - low).max() or 1)
    return low - margin, high + margin


def panel_size(layout: Layout) -> tuple[float, float]:
    """Width and height in inches, larger for more states."""
    low, high = extent(layout)
    side = float(np.clip(np.sqrt(len(layout.positions)) / (10 if layout.cells else 4.5), 2.8, 7))
    side = 3.6 if layout.backdrop else side
    height, width = side * (high - low) / (high - low).max()
    return max(width, 2.2), max(height, 0.6)


def paint(axes: Axes, layout: Layout, colours: np.ndarray, zoom: float = 1) -> None:
    """Give each state its colour, from RGBA bytes [states, 4], in a panel of `zoom` times the usual size.

    Only a map has walls: elsewhere a state of the colour `WALL` is left out, and a `BLANK` one is faint.
    """
    low, high = extent(layout)
    box = (low[1], high[1], high[0], low[0])
    there, blank = (colours != WALL).any(axis=1), (colours == BLANK).all(axis=1)
    if layout.backdrop:
        _paint_on(axes, layout.backdrop, layout.positions[there & ~blank], colours[there & ~blank], zoom)
    elif layout.cells or len(colours) > MOST_SHAPES:
        pixel = 1 if layout.cells else (high - low).max() / min(PIXELS, np.sqrt(len(colours)))
        image = np.zeros((*np.ceil((high - low) / pixel).astype(int), 4), np.uint8)
        image[:] = WALL if layout.cells else BLANK
        pixels = ((layout.positions - low) // pixel).astype(int)
        image[*pixels[blank].T] = BLANK if layout.cells else FAINT
        image[*pixels[there & ~blank].T] = colours[there & ~blank]
        axes.imshow(image, extent=box, interpolation="none")
    else:
        area = zoom**2 * min(190, 480 * max(panel_size(layout)) ** 2 / len(colours) ** 1.05)
        if blank.any():
            outline: dict[str, Any] = {"c": "white", "edgecolors": "#CCCCCC", "linewidths": 0.4}
            rows, columns = layout.positions[blank].T
            axes.scatter(columns, rows, s=area / 2, zorder=3, **outline)
        rows, columns = layout.positions[there & ~blank].T
        axes.scatter(columns, rows, s=area, c=colours[there & ~blank] / 255, linewidths=0, zorder=3)
    axes.set(xlim=box[:2], ylim=box[2:], aspect="equal")
    axes.set_axis_off()


def _paint_on(
    axes: Axes, backdrop: Backdrop, positions: np.ndarray, colours: np.ndarray, zoom: float
) -> None:
    """Each state is a tile. The scenery lies over them, since a cell may be partly inside an obstacle."""
    corners = np.array([[-0.5, -0.5], [-0.5, 0.5], [0.5, 0.5], [0.5, -0.5]])
    # Where tiles cover each other, coloured ones lie on grey ones, and those met first on later ones.
    order = np.lexsort((-np.arange(len(colours)), np.ptp(colours[:, :3], axis=1) > 0))
    tiles: Any = (positions[order, None] + corners * backdrop.state_size)[:, :, ::-1]
    axes.add_collection(PolyCollection(tiles, facecolors=colours[order] / 255, linewidths=0), autolim=False)
    if backdrop.shapes:
        shapes, fills = (
            [shape[:, ::-1] for shape, _ in backdrop.shapes],
            [fill for _, fill in backdrop.shapes],
        )
        scenery = PolyCollection(shapes, facecolors=fills, edgecolors=fills, linewidths=0.3, zorder=3.5)
        axes.add_collection(scenery, autolim=False)
    (top, left), (bottom, right) = backdrop.box()
    axes.add_patch(Rectangle((left, top), right - left, bottom - top, fill=False, linewidth=0.8, zorder=3.6))
    if backdrop.has_axes:
        style: dict[str, Any] = {"fontsize": 8 if zoom >= 1 else 7, "parse_math": False}
        upright: dict[str, Any] = {"va": "bottom", "rotation": 90, "rotation_mode": "anchor"}
        low, high = ([f"{bound:.2g}" for bound in own] for own in backdrop.bounds)
        names = [backdrop.names[dimension] for dimension in backdrop.plane]
        for place, side, (across, up) in [(0.0, "left", low), (0.5, "center", names), (1.0, "right", high)]:
            axes.text(place, 1.02, across, ha=side, va="top", **style)
            axes.text(-0.02, 1 - place, up, ha=side, **upright, **style)


def edges(adjacency: sparse.csr_array) -> np.ndarray:
    """Each edge once, as [edges, 2] states."""
    return np.column_stack(edge_list(adjacency))


def plot_segments(axes: Axes, ends: np.ndarray, colour: str, width: float) -> None:
    """Lines between the (row, column) pairs of `ends` [lines, 2, 2], as one artist."""
    if len(ends) <= 4 * MOST_SHAPES:
        points = np.concatenate([ends, np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(-1, 2)
        axes.plot(*points.T[::-1], color=colour, linewidth=width, scalex=False, scaley=False)
