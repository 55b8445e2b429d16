"""Learning curves, and other lines with bands."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import ArrayLike

from skillexp.plots.panels import PANEL_INCHES, add_legend, panel_grid, wrapped
from skillexp.plots.style import GUIDE, SCORE_LABELS, NotebookFigure, label_axes, line_style, line_styles
from skillexp.scores import standard_error

MOST_POINTS = 2000  # more than a figure has pixels across
MARKERS = 6
FEW_LINES = 6
MOST_TICKS = 9


class Curve(NamedTuple):
    """A mean with a band round it. One without any `x` is a constant, drawn across its whole panel."""

    name: str
    method: str  # which decides the colour
    x: np.ndarray
    mean: np.ndarray
    error: np.ndarray  # NaN where there is no band


class Panel(NamedTuple):
    title: str
    curves: Sequence[Curve]
    optimum: Curve | None = None


def mean_curve(name: str, method: str, steps: np.ndarray, values: np.ndarray) -> Curve:
    """The mean and standard error of `values` [trials, evaluations]."""
    kept = np.linspace(0, len(steps) - 1, min(len(steps), MOST_POINTS)).astype(int)
    return Curve(name, method, steps[kept], values[:, kept].mean(axis=0), standard_error(values[:, kept]))


def optimum_curve(steps: np.ndarray, optimal: ArrayLike | None) -> Curve | None:
    """The mean optimum, from one number, one for each trial, or [trials, evaluations]."""
    if optimal is None:
        return None
    values = np.asarray(optimal, float)
    rows = values if values.ndim == 2 else np.full((1, len(steps)), values.mean())
    return mean_curve("optimum", "", steps, rows)


def draw_curve(steps: np.ndarray, eval_return: np.ndarray, optimal: ArrayLike | None, method: str) -> Figure:
    """One run's mean return, from `eval_return` [trials, evaluations], and its optimum if it has one."""
    figure = NotebookFigure(figsize=(5, 3.4))
    axes = figure.add_axes((0.14, 0.14, 0.82, 0.77))
    _plot_line(axes, mean_curve(method, method, steps, eval_return), line_style(method))
    trials = len(eval_return)
    sample = "one trial" if trials == 1 else f"mean ± standard error of {trials:,} trials"
    _frame_curves(axes, optimum_curve(steps, optimal), "return", f"{method}: {sample}")
    # Fixed places spare matplotlib from measuring the tick labels.
    axes.xaxis.set_label_coords(0.5, -0.11)
    axes.yaxis.set_label_coords(-0.125, 0.5)
    return figure


def draw_curves(panels: Sequence[Panel], note: str = "", score: str = "return") -> Figure:
    """Panels of learning curves, of return or of success, with one legend."""
    crowded = max(len(panel.curves) for panel in panels) > FEW_LINES
    figure, grid = panel_grid(len(panels), (4.6, 3.3) if crowded else PANEL_INCHES, note)
    legend = _plot_panels(grid, panels)
    for axes, panel in zip(grid, panels, strict=True):
        _frame_curves(axes, panel.optimum, score, wrapped(panel.title))
    add_legend(figure, legend | ({"optimum": GUIDE} if any(panel.optimum for panel in panels) else {}))
    return figure


def draw_ablation(key: str, score: str, panels: Sequence[Panel], note: str = "") -> Figure:
    """Panels of a score against the setting `key`, with one legend."""
    figure, grid = panel_grid(len(panels), note=note)
    legend = _plot_panels(grid, panels)
    for axes, panel in zip(grid, panels, strict=True):
        values = np.unique(np.concatenate([line.x for line in panel.curves]))
        gaps = np.diff(values)
        if values[0] > 0 and values[-1] >= 8 * values[0] and gaps.max() > 2 * gaps.min():
            axes.set_xscale("log")
            axes.tick_params(which="minor", labelbottom=False)
        if len(values) <= MOST_TICKS:
            axes.set_xticks(values, [f"{value:g}" for value in values])
            axes.minorticks_off()
        label_axes(axes, key, SCORE_LABELS[score], wrapped(panel.title))
    add_legend(figure, legend)
    return figure


def _plot_panels(grid: Sequence[Axes], panels: Sequence[Panel]) -> dict[str, dict[str, Any]]:
    """Draw every line, and return the style of each name."""
    styles = line_styles({line.name: line.method for panel in panels for line in panel.curves})
    for axes, panel in zip(grid, panels, strict=True):
        for index, line in enumerate(panel.curves):
            _plot_line(axes, line, styles[line.name], index, len(panel.curves))
    return styles


def _plot_line(axes: Axes, line: Curve, style: dict[str, Any], index: int = 0, lines: int = 1) -> None:
    """Draw number `index` of a panel's `lines`. Markers are staggered, and bands are fainter among many."""
    shift = (index + 0.5) / lines
    _, _, x, mean, error = line
    where: dict[str, Any] = {}
    if len(x) == 0:
        x, mean, error = np.array([0, shift / 2, (1 + shift) / 2, 1]), mean.repeat(4), error.repeat(4)
        where, style = {"transform": axes.get_yaxis_transform()}, style | {"markevery": [1, 2]}
        style |= {"linewidth": 0.8, "zorder": 1.5}  # thin, and behind the lines that the figure is about
    elif len(x) > 2 * MARKERS:
        style = style | {"markevery": (int(shift * len(x) / MARKERS), len(x) // MARKERS)}
    if np.isfinite(error).any():
        axes.fill_between(
            x,
            mean - error,
            mean + error,
            color=style["color"],
            alpha=0.2 if lines <= FEW_LINES else 0.1,
            linewidth=0,
            **where,
        )
    axes.plot(x, mean, **style, **where)


def _frame_curves(axes: Axes, optimum: Curve | None, score: str, title: str) -> None:
    label_axes(axes, "Training steps", f"Evaluation {score}", title)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if optimum and np.ptp(optimum.mean) == 0:
        axes.axhline(optimum.mean[0], **GUIDE)
    elif optimum:
        axes.step(optimum.x, optimum.mean, where="mid", **GUIDE)
    axes.autoscale(axis="y")  # or a line just inside the limits gets no margin
    axes.set_xlim(left=0)
    if score == "success":
        axes.set_ylim(-0.04, 1.04)
