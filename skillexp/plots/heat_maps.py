"""Scores as colours: over a grid of two settings, or over the goals of a domain."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from skillexp.mdp.domain import Layout
from skillexp.plots.canvas import paint, panel_size
from skillexp.plots.panels import SMALL_LINE_INCHES, Page, Shape, Sheet, column_count, pages, wrapped
from skillexp.plots.style import SMALL_SIZE, plain
from skillexp.plots.text import measure

NO_DATA = "#B4B4B4"
_SCALE_INCHES = 0.65


class Scale(NamedTuple):
    """The colours of a range of values. Panels with equal scales share a colour bar."""

    label: str
    colours: str  # a name of matplotlib's
    low: float
    high: float

    @property
    def mappable(self) -> ScalarMappable:
        return ScalarMappable(
            Normalize(self.low, self.high), colormaps[self.colours].with_extremes(bad=NO_DATA)
        )


class HeatMap(NamedTuple):
    title: str
    scale: Scale
    x: Sequence[float]
    y: Sequence[float]
    values: np.ndarray  # [y, x]; NaN where nothing was run


class HeatMaps(NamedTuple):
    """A score against two settings."""

    panels: Sequence[HeatMap]
    x_label: str
    y_label: str

    def draw(self, sheet: Sheet, note: str = "") -> Iterator[Figure]:
        shared = len({panel.scale for panel in self.panels}) == 1
        own = 0 if shared else _SCALE_INCHES
        shape = Shape(1.9 + own, 1.25 + own, 0.85, 1.2, 1.9, margin=_SCALE_INCHES - own)
        for page in pages([panel.title for panel in self.panels], shape, sheet, note):
            for index, axes in page.grid.items():
                panel = self.panels[index]
                _plot_heat_map(axes, panel, page.panel[0] - own - 0.45, page.panel[1] - 0.25)
                page.label(index, self.x_label, "" if index % page.columns else self.y_label, panel.title)
            for indices in [list(page.grid)] if shared else [[index] for index in page.grid]:
                _add_scale(page, self.panels[indices[0]].scale, indices)
            yield page.figure


def _plot_heat_map(axes: Axes, panel: HeatMap, width: float, height: float) -> None:
    """The values are written in the cells, if there is room in these inches."""
    _, scale, x, y, values = panel
    colours = scale.mappable
    axes.imshow(
        values,
        colours.cmap,
        Normalize(scale.low, scale.high),
        origin="lower",
        aspect="auto",
        interpolation="none",
    )
    stride = int(np.ceil(len(y) * SMALL_LINE_INCHES / height))
    axes.set_xticks(range(len(x)), [f"{value:g}" for value in x])
    axes.set_yticks(range(0, len(y), stride), [f"{value:g}" for value in y[::stride]])
    dark = colours.to_rgba(values)[..., 1] < 0.6  # by the share of green, which rises all along viridis
    digits = 2 if np.nanmax(np.abs(values)) < 10 else 0
    texts = {
        (row, column): f"{values[row, column]:.{digits}f}" for row, column in np.argwhere(np.isfinite(values))
    }
    if stride == 1 and max(map(measure(SMALL_SIZE), texts.values())) + 0.03 < width / len(x):
        for (row, column), text in texts.items():
            colour = "white" if dark[row, column] else "black"
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=SMALL_SIZE)


def _add_scale(page: Page, scale: Scale, indices: Sequence[int]) -> None:
    """A colour bar to the right of these panels."""
    width = page.panel[0] * min(len(indices), page.columns)
    height = page.panel[1] * len({index // page.columns for index in indices})
    panels = [page.grid[index] for index in indices]
    bar = page.figure.colorbar(
        scale.mappable, ax=panels, pad=0.05 / width, fraction=0.1 / width, aspect=height / 0.08
    )
    bar.set_label(plain(wrapped(scale.label, height, SMALL_SIZE)), fontsize=SMALL_SIZE)
    bar.ax.tick_params(labelsize=SMALL_SIZE, length=2, pad=1)
    bar.ax.yaxis.get_offset_text().set_fontsize(SMALL_SIZE)


class GoalMap(NamedTuple):
    title: str
    scale: Scale
    values: np.ndarray  # for each state; NaN where it was never a goal


class GoalMaps(NamedTuple):
    """Rows of maps of one layout: each variant's score by goal, then its excess over a baseline."""

    title: str
    layout: Layout
    rows: Sequence[Sequence[GoalMap | None]]  # equally long, and each with one scale

    def draw(self, sheet: Sheet, note: str = "") -> Iterator[Figure]:
        note, (width, height) = f"{self.title}. {note}", panel_size(self.layout)
        shape = Shape(
            1.2, 1.2, height / width, min(1.1, 1.2 * height / width), 2, _SCALE_INCHES, 0, len(self.rows)
        )
        columns = column_count(len(self.rows[0]), sheet.width - _SCALE_INCHES, shape.width)
        # A row that is too long is folded, and each map stays above its difference.
        maps = [
            panel
            for first in range(0, len(self.rows[0]), columns)
            for row in self.rows
            for panel in [*row[first : first + columns], *[None] * columns][:columns]
        ]
        for page in pages(
            [panel.title if panel else "" for panel in maps], shape, sheet, note, columns=columns
        ):
            for index, axes in page.grid.items():
                axes.set_axis_off()
                if panel := maps[index]:
                    zoom = 1.25 * min(page.panel[0] / width, page.panel[1] / height)
                    paint(axes, self.layout, panel.scale.mappable.to_rgba(panel.values, bytes=True), zoom)
                    for dots in axes.collections:  # outlined, since no difference is white
                        dots.set(edgecolor="#555555", linewidth=0.3)
                    page.label(index, "", "", panel.title)
            for first in list(page.grid)[::columns]:
                if panel := next(filter(None, maps[first : first + columns]), None):
                    _add_scale(page, panel.scale, range(first, first + columns))
            yield page.figure
