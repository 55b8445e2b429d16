"""Learning curves, and other lines with bands."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, StrMethodFormatter
from numpy.typing import ArrayLike

from skillexp.colours import method_colour
from skillexp.plots.panels import Shape, Sheet, pages
from skillexp.plots.style import CHANGE, FONT_SIZE, GUIDE, LineStyle, NotebookFigure, label_axes
from skillexp.scores import standard_error

MOST_POINTS = 2000  # more than a figure has pixels across
MARKERS = 5
FEW_LINES = 6
MOST_TICKS = 9
STEPS = "Training steps"
NORMALISED = "Normalised return"
OPTIMUM, CHANGES = "optimum", "the world changes"


class Curve(NamedTuple):
    """A mean with a band round it. One without any `x` is a constant, drawn across its whole panel."""

    name: str
    x: np.ndarray
    mean: np.ndarray
    error: np.ndarray  # NaN where there is no band


class Optimum(NamedTuple):
    """A line of steps."""

    x: np.ndarray
    y: np.ndarray
    where: str  # as matplotlib's `step` takes it: pre or mid


class Panel(NamedTuple):
    title: str
    label: str  # of the y axis
    curves: Sequence[Curve]
    optimum: Optimum | None = None
    changes: Sequence[int] = ()  # the training steps before each change of the world
    share: bool = False  # whether the y axis runs from 0 to 1, whatever the values
    log: bool = False  # whether the x axis is logarithmic

    @property
    def x_values(self) -> np.ndarray:
        return np.unique(np.concatenate([line.x for line in self.curves]))


class Lines(NamedTuple):
    """Panels of curves against the training steps or a setting, with one legend."""

    panels: Sequence[Panel]
    styles: Mapping[str, LineStyle]  # by the name of a curve
    x_label: str = STEPS

    @property
    def guides(self) -> dict[str, dict[str, Any]]:
        """The legend's entries for the lines that are not results."""
        optimum = {OPTIMUM: GUIDE} if any(panel.optimum for panel in self.panels) else {}
        return optimum | ({CHANGES: CHANGE} if any(len(panel.changes) for panel in self.panels) else {})

    def ticks(self, panel: Panel) -> dict[float, str]:
        """The values of a setting, if they are few enough to be the ticks."""
        values = panel.x_values if self.x_label != STEPS else np.empty(0)
        return {float(value): f"{value:g}" for value in values} if len(values) <= MOST_TICKS else {}

    def draw(self, sheet: Sheet, note: str = "") -> Iterator[Figure]:
        crowded = max(len(panel.curves) for panel in self.panels) > FEW_LINES
        shape = Shape(2.1 if crowded else 1.5, 1.5, 0.8, 0.95)
        legend = {name: style.keywords for name, style in self.styles.items()} | self.guides
        for page in pages([panel.title for panel in self.panels], shape, sheet, note, legend):
            for index, axes in page.grid.items():
                panel = self.panels[index]
                self.plot(axes, panel)
                repeated = index % page.columns and panel.label == self.panels[index - 1].label
                page.label(index, self.x_label, "" if repeated else panel.label, panel.title)
            yield page.figure

    def plot(self, axes: Axes, panel: Panel) -> None:
        for index, line in enumerate(panel.curves):
            _plot_line(axes, line, self.styles[line.name].keywords, index, len(panel.curves))
        for step in panel.changes:
            axes.axvline(step, **CHANGE)
        if panel.optimum:
            axes.plot(*panel.optimum[:2], drawstyle=f"steps-{panel.optimum.where}", **GUIDE)
        if panel.log:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))  # Exponents would be too small.
            axes.tick_params(which="minor", labelbottom=False)
        elif self.x_label == STEPS:
            axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], integer=True))
            axes.set_xlim(left=0)
        if self.x_label == STEPS:
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if ticks := self.ticks(panel):
            axes.set_xticks(list(ticks), ticks.values())
            axes.minorticks_off()
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        if panel.share:
            axes.set_ylim(-0.04, 1.04)


def mean_curve(name: str, steps: np.ndarray, values: np.ndarray) -> Curve:
    """The mean and standard error of `values` [trials, evaluations]."""
    kept = spread(len(steps), MOST_POINTS)
    return Curve(name, steps[kept], values[:, kept].mean(axis=0), standard_error(values[:, kept]))


def spread(count: int, most: int) -> np.ndarray:
    """At most `most` evenly spaced indices below `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).astype(int)


def optimum_line(steps: np.ndarray, optimal: ArrayLike | None, changes: Sequence[int] = ()) -> Optimum | None:
    """The mean optimum, from one number, one for each trial, or [trials, evaluations]."""
    if optimal is None:
        return None
    values = np.asarray(optimal, float)
    mean = values.mean(axis=0) if values.ndim == 2 else np.full(len(steps), values.mean())
    if np.ptp(mean) and not len(changes):
        kept = spread(len(steps), MOST_POINTS)
        return Optimum(steps[kept], mean[kept], "mid")
    ends = np.array([0, *changes, steps[-1]])  # Each phase has the optimum of its last evaluation.
    return Optimum(ends, mean[np.maximum(np.searchsorted(steps, ends, side="right") - 1, 0)], "pre")


def draw_curve(
    steps: np.ndarray,
    eval_return: np.ndarray,
    optimal: ArrayLike | None,
    method: str,
    changes: Sequence[int] = (),
    eval_regret: np.ndarray | None = None,
) -> Figure:
    """One run's mean return, from `eval_return` [trials, evaluations], with its optimum and its changes.

    Where each trial has its own task, give `eval_regret` too, and each trial is normalised by its optimum.
    """
    label = "Evaluation return"
    if eval_regret is not None:
        label, eval_return, optimal = NORMALISED, 1 - eval_regret, 1
    figure = NotebookFigure(figsize=(5, 3.4))
    axes = figure.add_axes((0.14, 0.14, 0.82, 0.77))
    panel = Panel(
        "", label, [mean_curve(method, steps, eval_return)], optimum_line(steps, optimal, changes), changes
    )
    Lines([panel], {method: LineStyle(method, method_colour(method))}).plot(axes, panel)
    trials = len(eval_return)
    sample = "one trial" if trials == 1 else f"mean ± standard error of {trials:,} trials"
    label_axes(axes, STEPS, label, f"{method}: {sample}", FONT_SIZE)
    if len(changes):
        figure.text(0.96, 0.03, "grey lines: changes", ha="right", color="#666666", fontsize=FONT_SIZE - 2)
    # Fixed places spare matplotlib from measuring the tick labels.
    axes.xaxis.set_label_coords(0.5, -0.11)
    axes.yaxis.set_label_coords(-0.125, 0.5)
    return figure


def _plot_line(axes: Axes, line: Curve, style: dict[str, Any], index: int, lines: int) -> None:
    """Draw number `index` of a panel's `lines`. Markers are staggered, and bands are fainter among many."""
    shift = (index + 0.5) / lines
    _, x, mean, error = line
    where: dict[str, Any] = {}
    if len(x) == 0:
        x, mean, error = np.array([0, shift / 2, (1 + shift) / 2, 1]), mean.repeat(4), error.repeat(4)
        where, style = {"transform": axes.get_yaxis_transform()}, style | {"markevery": [1, 2]}
        style |= {"linewidth": 0.7, "zorder": 1.5}  # thin, and behind the lines that the figure is about
    elif len(x) > 2 * MARKERS:
        markers = MARKERS if lines <= FEW_LINES else 3
        style = style | {"markevery": (int(shift * len(x) / markers), len(x) // markers)}
        style |= {"linewidth": 0.7} if lines > FEW_LINES else {}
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
