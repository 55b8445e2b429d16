"""Learning curves, and other lines with bands."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import ArrayLike

from skillexp.plots.panels import PANEL_INCHES, add_legend, panel_grid, wrapped
from skillexp.plots.style import (
    CHANGE,
    FONT_SIZE,
    GUIDE,
    SCORE_LABELS,
    NotebookFigure,
    label_axes,
    line_style,
    line_styles,
)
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
    changes: Sequence[int] = ()  # the training steps before each change of the world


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


def draw_curve(
    steps: np.ndarray,
    eval_return: np.ndarray,
    optimal: ArrayLike | None,
    method: str,
    changes: Sequence[int] = (),
) -> Figure:
    """One run's mean return, from `eval_return` [trials, evaluations], with its optimum and its changes."""
    figure = NotebookFigure(figsize=(5, 3.4))
    axes = figure.add_axes((0.14, 0.14, 0.82, 0.77))
    _plot_line(axes, mean_curve(method, method, steps, eval_return), line_style(method))
    trials = len(eval_return)
    sample = "one trial" if trials == 1 else f"mean ± standard error of {trials:,} trials"
    _frame_curves(axes, optimum_curve(steps, optimal), changes, "return", f"{method}: {sample}")
    if len(changes):
        figure.text(0.96, 0.03, "grey lines: changes", ha="right", color="#666666", fontsize=FONT_SIZE - 2)
    # Fixed places spare matplotlib from measuring the tick labels.
    axes.xaxis.set_label_coords(0.5, -0.11)
    axes.yaxis.set_label_coords(-0.125, 0.5)
    return figure


def draw_curves(panels: Sequence[Panel], note: str = "", score: str = "return") -> Figure:
    """Panels of learning curves, of return or of success, with one legend."""
    figure, grid = _curve_grid(panels, note)
    legend = _plot_panels(grid, panels)
    for axes, panel in zip(grid, panels, strict=True):
        _frame_curves(axes, panel.optimum, panel.changes, score, wrapped(panel.title))
    add_legend(figure, legend | _guides(panels))
    return figure


def draw_survival(panels: Sequence[Panel], note: str = "") -> Figure:
    """Panels of the share of skills that outlast a rebuild, against the training steps before it."""
    figure, grid = _curve_grid(panels, note)
    legend = _plot_panels(grid, panels)
    for axes, panel in zip(grid, panels, strict=True):
        _frame_steps(axes, panel.changes, "Share of skills that survive", wrapped(panel.title))
        steps = np.concatenate([line.x for line in panel.curves])
        if steps.max() > 10 * steps.min():  # Rebuilds come ever more rarely.
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.tick_params(which="minor", labelbottom=False)
        axes.set_ylim(-0.04, 1.04)
    add_legend(figure, legend | _guides(panels))
    return figure


def _curve_grid(panels: Sequence[Panel], note: str) -> tuple[Figure, list[Axes]]:
    crowded = max(len(panel.curves) for panel in panels) > FEW_LINES
    return panel_grid(len(panels), (4.6, 3.3) if crowded else PANEL_INCHES, note)


def _guides(panels: Sequence[Panel]) -> dict[str, dict[str, Any]]:
    """The legend's entries for the lines that are not results."""
    optimum = {"optimum": GUIDE} if any(panel.optimum for panel in panels) else {}
    return optimum | ({"the world changes": CHANGE} if any(len(panel.changes) for panel in panels) else {})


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


def _frame_steps(axes: Axes, changes: Sequence[int], label: str, title: str) -> None:
    """Label a panel whose x is the training steps, and mark the changes."""
    label_axes(axes, "Training steps", label, title)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    for step in changes:
        axes.axvline(step, **CHANGE)


def _frame_curves(axes: Axes, optimum: Curve | None, changes: Sequence[int], score: str, title: str) -> None:
    _frame_steps(axes, changes, f"Evaluation {score}", title)
    if optimum and np.ptp(optimum.mean) == 0:
        axes.axhline(optimum.mean[0], **GUIDE)
    elif optimum and len(changes):
        ends = [0, *changes, optimum.x[-1]]  # Each phase has the optimum of its last evaluation.
        last = np.maximum(np.searchsorted(optimum.x, ends, side="right") - 1, 0)
        axes.step(ends, optimum.mean[last], where="pre", **GUIDE)
    elif optimum:
        axes.step(optimum.x, optimum.mean, where="mid", **GUIDE)
    axes.autoscale(axis="y")  # or a line just inside the limits gets no margin
    axes.set_xlim(left=0)
    if score == "success":
        axes.set_ylim(-0.04, 1.04)
