"""Colouring the states of a layout: cells on a map, or nodes of a graph."""

import numpy as np
from matplotlib.axes import Axes
from scipy import sparse

from skillexp.mdp.domain import Layout

WALL = (60, 60, 60, 255)
MOST_SHAPES = 5000  # more states than this are drawn as pixels, without edges or borders
PIXELS = 400


def extent(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest (row, column) of the picture, which has a margin round the states."""
    low, high = layout.positions.min(axis=0), layout.positions.max(axis=0)
    margin = 1.5 if layout.cells else 0.06 * ((high - low).max() or 1)
    return low - margin, high + margin


def panel_size(layout: Layout) -> tuple[float, float]:
    """Width and height in inches, larger for more states."""
    low, high = extent(layout)
    side = float(np.clip(np.sqrt(len(layout.positions)) / (10 if layout.cells else 4.5), 2.8, 7))
    height, width = side * (high - low) / (high - low).max()
    return max(width, 2.2), max(height, 0.6)


def paint(axes: Axes, layout: Layout, colours: np.ndarray) -> None:
    """Give each state its colour, from RGBA bytes [states, 4]."""
    low, high = extent(layout)
    box = (low[1], high[1], high[0], low[0])
    if layout.cells or len(colours) > MOST_SHAPES:
        pixel = 1 if layout.cells else (high - low).max() / min(PIXELS, np.sqrt(len(colours)))
        image = np.zeros((*np.ceil((high - low) / pixel).astype(int), 4), np.uint8)
        image[:] = WALL if layout.cells else 255
        image[*((layout.positions - low) // pixel).astype(int).T] = colours
        axes.imshow(image, extent=box, interpolation="none")
    else:
        area = min(190, 480 * max(panel_size(layout)) ** 2 / len(colours) ** 1.05)
        rows, columns = layout.positions.T
        axes.scatter(columns, rows, s=area, c=colours / 255, linewidths=0, zorder=3)
    axes.set(xlim=box[:2], ylim=box[2:], aspect="equal")
    axes.set_axis_off()


def edges(adjacency: sparse.csr_array) -> np.ndarray:
    """Each edge once, as [edges, 2] states."""
    return np.column_stack(sparse.triu(adjacency, format="coo").coords)


def plot_segments(axes: Axes, ends: np.ndarray, colour: str, width: float) -> None:
    """Lines between the (row, column) pairs of `ends` [lines, 2, 2], as one artist."""
    if len(ends) <= 4 * MOST_SHAPES:
        points = np.concatenate([ends, np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(-1, 2)
        axes.plot(*points.T[::-1], color=colour, linewidth=width, scalex=False, scaley=False)
