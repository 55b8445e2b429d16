"""Learning curves."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import ArrayLike

from skillexp.plots.style import DASHES, GUIDE, label_axes, look
from skillexp.scores import standard_error

MOST_POINTS = 2000  # more than a figure has pixels across
MARKERS = 6


def draw_curve(steps: np.ndarray, eval_return: np.ndarray, optimal: ArrayLike, method: str) -> Figure:
    """One run's mean return, from `eval_return` [trials, evaluations], and its mean optimum as a line."""
    figure = Figure(figsize=(5, 3.4))
    axes = figure.add_axes((0.14, 0.14, 0.82, 0.77))
    plot_curve(axes, steps, eval_return, method)
    trials = len(eval_return)
    sample = "one trial" if trials == 1 else f"mean ± standard error of {trials:,} trials"
    frame_curves(axes, float(np.mean(optimal)), f"{method}: {sample}")
    # Fixed places spare matplotlib from measuring the tick labels.
    axes.xaxis.set_label_coords(0.5, -0.11)
    axes.yaxis.set_label_coords(-0.125, 0.5)
    return figure


def plot_curve(axes: Axes, steps: np.ndarray, eval_return: np.ndarray, method: str, dash: int = 0) -> Line2D:
    kept = np.linspace(0, len(steps) - 1, min(len(steps), MOST_POINTS)).astype(int)
    returns = eval_return[:, kept]
    return plot_band(axes, steps[kept], returns.mean(axis=0), standard_error(returns), method, dash)


def plot_band(
    axes: Axes, x: np.ndarray, mean: np.ndarray, error: np.ndarray, method: str, dash: int = 0
) -> Line2D:
    """A line in the method's look, with a band wherever `error` is a number."""
    colour, marker = look(method)
    if np.isfinite(error).any():
        axes.fill_between(x, mean - error, mean + error, color=colour, alpha=0.2, linewidth=0)
    every = max(1, len(x) // MARKERS)
    style = {"color": colour, "marker": marker, "linestyle": DASHES[dash % len(DASHES)]}
    return axes.plot(x, mean, markevery=(every // 2, every), markersize=4, linewidth=1.3, **style)[0]


def frame_curves(axes: Axes, optimal: float, title: str) -> Line2D:
    """Label a panel of curves, and return the line that marks its optimum."""
    label_axes(axes, "Training steps", "Evaluation return", title)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    line = axes.axhline(optimal, **GUIDE)
    axes.set_xlim(left=0)
    return line
