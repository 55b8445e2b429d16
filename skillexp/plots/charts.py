"""Heat maps, intervals, scatter plots and maps over goals."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from skillexp.mdp.domain import Layout
from skillexp.plots.canvas import paint, panel_size
from skillexp.plots.panels import LETTER_INCHES, LINE_INCHES, add_legend, panel_grid, wrapped
from skillexp.plots.style import FONT_SIZE, GUIDE, SCORE_LABELS, label_axes, method_style, plain

NO_DATA = "#B4B4B4"
REGRET_COLOURS = colormaps["viridis_r"].with_extremes(bad=NO_DATA)
DIFFERENCE_COLOURS = colormaps["RdBu_r"].with_extremes(bad=NO_DATA)
FAMILY_COLOURS = ("#332288", "#DDAA33", "#44AA99", "#AA3377", "#66CCEE", "#000000", "#EE6677")
MOST_LABELS = 10  # along a side of a heat map
WIDEST_INTERVAL = 16  # a ratio axis ends this many times beyond its outermost value


class HeatMap(NamedTuple):
    problem: str
    variant: str
    x: Sequence[float]
    y: Sequence[float]
    values: np.ndarray  # [y, x]; NaN where nothing was run


class Interval(NamedTuple):
    """A row of a panel. A ratio and its ends may be 0 or infinite, and a ratio of 0 to 0 is NaN."""

    name: str
    method: str
    value: float
    low: float
    high: float


def draw_heat_maps(x_key: str, y_key: str, score: str, maps: Sequence[HeatMap], note: str = "") -> Figure:
    """A score against two settings, where yellow is best. Returns have a scale for each problem."""
    figure, grid = panel_grid(len(maps), (3.2 + 0.6 * (score == "return"), 2.7), note)
    colours = REGRET_COLOURS if score == "regret" else REGRET_COLOURS.reversed()
    for axes, heat_map in zip(grid, maps, strict=True):
        sharing = [other for other in maps if score != "return" or other.problem == heat_map.problem]
        values = np.concatenate([other.values.ravel() for other in sharing])
        scale = ScalarMappable(Normalize(np.nanmin(values), np.nanmax(values)), colours)
        if score == "return" or axes is grid[0]:
            _add_scale(figure, scale, [axes] if score == "return" else grid, SCORE_LABELS[score])
        _plot_heat_map(axes, heat_map, scale)
        label_axes(axes, x_key, y_key, wrapped(f"{heat_map.problem}: {heat_map.variant}", 30))
    return figure


def _plot_heat_map(axes: Axes, heat_map: HeatMap, scale: ScalarMappable) -> None:
    *_, x, y, values = heat_map
    axes.imshow(
        values, scale.cmap, Normalize(*scale.get_clim()), origin="lower", aspect="auto", interpolation="none"
    )
    for axis, settings in (axes.xaxis, x), (axes.yaxis, y):
        ticks = range(0, len(settings), -(-len(settings) // MOST_LABELS))
        axis.set_ticks(ticks, [f"{settings[tick]:g}" for tick in ticks])
    dark = scale.to_rgba(values)[..., 1] < 0.6  # by the share of green, which rises all along viridis
    digits = 2 if np.nanmax(np.abs(values)) < 10 else 0
    for row, column in np.argwhere(np.isfinite(values)) if max(values.shape) <= MOST_LABELS else []:
        text, colour = f"{values[row, column]:.{digits}f}", "white" if dark[row, column] else "black"
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=FONT_SIZE - 2)


def _add_scale(figure: Figure, scale: ScalarMappable, panels: Sequence[Axes], label: str) -> None:
    inches = figure.get_figwidth()
    bar = figure.colorbar(scale, ax=panels, pad=0.1 / inches, fraction=0.15 / inches, aspect=30)
    bar.set_label(plain(label), fontsize=FONT_SIZE - 1)
    bar.ax.tick_params(labelsize=FONT_SIZE - 2)


def draw_intervals(
    panels: Mapping[str, Sequence[Interval]], label: str, ratio: bool = False, note: str = ""
) -> Figure:
    """A row for each name, the same in every panel. Ratios get a logarithmic axis and a line at 1."""
    names = list(dict.fromkeys(item.name for items in panels.values() for item in items))
    ticks = [plain(wrapped(name, 60)) for name in names]
    height = 0.9 + (LINE_INCHES + 0.04) * len(names) * max(tick.count("\n") + 1 for tick in ticks)
    columns = len(panels) if len(panels) <= 4 else 3 if len(panels) in (5, 6, 9) else 4
    margin = LETTER_INCHES * min(60, max(map(len, names)))
    figure, grid = panel_grid(len(panels), (2.8 + margin / columns, height), note, columns)
    limits = (
        _ratio_limits([item for items in panels.values() for item in items]) if ratio else (-np.inf, np.inf)
    )
    for index, (axes, (title, items)) in enumerate(zip(grid, panels.items(), strict=True)):
        for item in items:
            _plot_interval(axes, item, names.index(item.name), limits)
        if index:
            axes.sharex(grid[0])
        axes.set_yticks(range(len(names)), [] if index % columns else ticks)
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.grid(axis="y", color="#EEEEEE")
        label_axes(axes, wrapped(label, 38), "", wrapped(title, 34))
    if ratio:
        _ratio_axis(grid, *limits)
    return figure


def _plot_interval(axes: Axes, item: Interval, row: int, limits: tuple[float, float]) -> None:
    """An end beyond the axis gets an arrowhead. A value that the axis cannot show is written out."""
    colour, marker = method_style(item.method)
    axes.plot(np.clip([item.low, item.high], *limits), [row, row], color=colour, linewidth=1.6)
    for beyond, edge, head in (item.low < limits[0], limits[0], "<"), (item.high > limits[1], limits[1], ">"):
        if beyond:
            axes.plot(edge, row, color=colour, marker=head, markersize=4, clip_on=False)
    if limits[0] < item.value < limits[1]:
        axes.plot(item.value, row, color=colour, marker=marker, markersize=5)
        return
    text = "no ratio: a score is 0" if np.isnan(item.value) else "∞" if item.value > 1 else "0"
    place, side = (0.95, "right") if item.value > 1 else (0.05, "left")
    box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    style: dict[str, Any] = {
        "ha": side,
        "va": "center",
        "fontsize": FONT_SIZE - 1,
        "color": colour,
        "bbox": box,
    }
    axes.text(place, row, text, transform=axes.get_yaxis_transform(), **style)


def _ratio_limits(items: Sequence[Interval]) -> tuple[float, float]:
    """The ends of a logarithmic axis that holds ½, 2, every positive ratio, and all but extreme intervals."""
    values = [0.5, 2, *(item.value for item in items if 0 < item.value < np.inf)]
    least, most = min(values) / WIDEST_INTERVAL, max(values) * WIDEST_INTERVAL
    shown = values + [end for item in items for end in (item.low, item.high) if least < end < most]
    margin = (max(shown) / min(shown)) ** 0.08
    return min(shown) / margin, max(shown) * margin


def _ratio_axis(grid: Sequence[Axes], low: float, high: float) -> None:
    for axes in grid:
        axes.axvline(1, **GUIDE)
        axes.tick_params(which="minor", length=0)
    # The panels share this axis.
    axes.set_xscale("log")
    axes.set_xlim(low, high)
    axes.xaxis.set_major_locator(
        LogLocator(2 if high / low < 40 else 4 if high / low < 300 else 10, numticks=6)
    )
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def draw_scatter(
    measures: Mapping[str, np.ndarray],
    titles: Sequence[str],
    y: np.ndarray,
    families: np.ndarray,
    label: str,
    note: str,
) -> Figure:
    """`y` against each measure, with a marker for each family."""
    columns = min(len(measures), 5 if len(measures) > 12 else 4 if len(measures) > 9 else 3)
    figure, grid = panel_grid(len(measures), (2.6, 2.3), note, columns)
    looks = zip(np.unique(families), cycle(FAMILY_COLOURS), cycle("os^Dv<>P"))
    styles: dict[str, dict[str, Any]] = {
        family: {"color": colour, "marker": marker, "linestyle": "", "markersize": 4, "alpha": 0.7}
        for family, colour, marker in looks
    }
    for axes, title, (name, x) in zip(grid, titles, measures.items(), strict=True):
        for family, style in styles.items():
            axes.plot(x[families == family], y[families == family], markeredgewidth=0, **style)
        if x.min() > 0 and x.max() > 20 * x.min():
            axes.set_xscale("log")
            axes.tick_params(which="minor", labelbottom=False)  # On a short axis they overlap.
        else:
            axes.locator_params(axis="x", nbins=5)
        axes.axhline(0, **GUIDE)
        label_axes(axes, name, label if axes in grid[::columns] else "", title)
    add_legend(figure, styles)
    return figure


def draw_goal_maps(
    layout: Layout,
    regrets: Mapping[str, np.ndarray],
    differences: Mapping[str, tuple[str, np.ndarray]],
    note: str,
    score: str,
) -> Figure:
    """A column for each variant: its regret or failure by goal and, under it, the excess over a baseline."""
    width, height = panel_size(layout)
    rows, columns = 1 + bool(differences), len(regrets)
    figure, grid = panel_grid(
        rows * columns, (2.4 + 0.8 / columns, 2.4 * height / width + 0.5), note, columns
    )
    worst = max(np.nanmax(regret) for regret in regrets.values())
    scale = ScalarMappable(Normalize(0, max(worst, 0.01)), REGRET_COLOURS)
    for axes, (name, regret) in zip(grid, regrets.items(), strict=False):
        _paint_values(axes, layout, scale, regret, name)
    _add_scale(figure, scale, grid[:columns], score.capitalize())
    if differences:
        reach = max(0.01, *(np.nanmax(np.abs(values), initial=0) for _, values in differences.values()))
        scale = ScalarMappable(Normalize(-reach, reach), DIFFERENCE_COLOURS)
        for axes, name in zip(grid[columns:], regrets, strict=True):
            axes.set_axis_off()
            if name in differences:
                baseline, values = differences[name]
                _paint_values(axes, layout, scale, values, f"{name} − {baseline}")
        _add_scale(figure, scale, grid[columns:], "Difference (blue is better)")
    return figure


def _paint_values(axes: Axes, layout: Layout, scale: ScalarMappable, values: np.ndarray, title: str) -> None:
    paint(axes, layout, scale.to_rgba(values, bytes=True))
    for dots in axes.collections:  # outlined, since no difference is white
        dots.set(edgecolor="#555555", linewidth=0.3)
    axes.set_title(plain(wrapped(title, 32)), fontsize=FONT_SIZE, y=1)
