"""An episode, drawn on the domain and coloured by the skill that was running."""

import textwrap
from collections import Counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from skillexp.mdp.domain import Domain
from skillexp.plots.canvas import (
    MOST_SHAPES,
    WALL,
    colour_bytes,
    edges,
    paint,
    panel_size,
    plot_segments,
)
from skillexp.plots.growth import MARK_STYLE, MARKS, MOST_MARKS
from skillexp.plots.moments import existing_states
from skillexp.plots.placement import layout_of
from skillexp.plots.sampled import with_states
from skillexp.plots.style import FONT_SIZE, NotebookFigure, plain
lazy from skillexp.experiment.policy import Episode
lazy from skillexp.experiment.result import Trial

(FLOOR,) = colour_bytes("#ECECEC")
# Paul Tol's vibrant and muted palettes, for the skills that ran longest.
SKILL_COLOURS = ("#0077BB", "#EE7733", "#009988", "#EE3377", "#33BBEE", "#882255", "#999933", "#332288")
ACTION, OTHER_SKILLS = "#222222", "#AA99CC"
CUT_OFF: dict[str, Any] = {"marker": "X", "markersize": 8, "markerfacecolor": "#EE3311"}
WARNING = "#BB2200"
MOST_ARROWS = 25
MOST_UNZOOMED = 3000  # states


def draw_episode(trial: Trial, episode: Episode) -> Figure:
    """The episode's path. Each step has the colour of the top-level skill that took it, or is black."""
    trial = with_states(trial, episode)
    layout = layout_of(trial.domain)
    width, height = (1.3 * side for side in panel_size(layout))
    figure = NotebookFigure(figsize=(max(width, 4.6), height + 1.3), layout="constrained")
    plot_episode(figure.add_subplot(), trial, episode, zoom=1.3)
    return add_warning(figure, trial)


def add_warning(figure: Figure, trial: Trial) -> Figure:
    """Say under the figure if it shows a replay that may not be the original."""
    if warning := getattr(trial, "warning", ""):
        text = textwrap.fill(warning, int(figure.get_figwidth() / 0.078))
        if figure.get_layout_engine():
            figure.supxlabel(plain(text), color=WARNING, fontsize=FONT_SIZE + 1)
        else:  # The panels have fixed places, so it is saved with bbox_inches="tight".
            figure.text(0.5, 0, plain(text), color=WARNING, fontsize=FONT_SIZE + 1, ha="center", va="top")
    return figure


def paint_domain(axes: Axes, domain: Domain, colours: np.ndarray, zoom: float) -> None:
    """As `paint`, with the graph's edges, and without the states that this phase of the world lacks."""
    layout = layout_of(domain)
    paint(axes, layout, np.where(existing_states(domain)[:, None], colours, WALL).astype(np.uint8), zoom)
    if layout.is_graph and domain.states <= MOST_SHAPES:
        plot_segments(axes, layout.positions[edges(domain.graph.adjacency)], "#CCCCCC", 0.6)


def plot_episode(axes: Axes, trial: Trial, episode: Episode, zoom: float = 1) -> None:
    """Draw the domain, the path, a title and a legend."""
    positions, _, backdrop = layout_of(trial.domain)
    points = np.where(episode.states[:, None] >= 0, positions[episode.states], np.nan)
    paint_domain(axes, trial.domain, np.tile(FLOOR, (trial.domain.states, 1)), zoom)
    chosen = [running[0] if running else None for running in episode.skills]
    if backdrop and episode.points is not None and episode.held is not None:  # finer than the states
        points = backdrop.positions_of(episode.points)
        chosen = [skill for skill, steps in zip(chosen, episode.held, strict=True) for _ in range(steps)]
    colour_of, key = _colours(chosen, trial.skills.level)
    _plot_path(axes, np.asarray(points, float)[:, ::-1], np.array([colour_of[skill] for skill in chosen]))
    goals = positions[trial.task.goals if len(trial.task.goals) <= MOST_MARKS else []]
    marks = {"start": points[:1], "goal": goals, "cut off": points[-1:][: not episode.ended]}
    for name, places in marks.items():
        if len(places):
            key[name] = MARK_STYLE | MARKS.get(name, CUT_OFF) | {"zorder": 7}
            axes.plot(*places.T[::-1], scalex=False, scaley=False, **key[name])
    if len(positions) > MOST_UNZOOMED and not backdrop:
        _zoom_in(axes, points)
    axes.set_title(_title(episode), fontsize=FONT_SIZE + 1)
    key_below(axes, key)


def _zoom_in(axes: Axes, points: np.ndarray) -> None:
    """Show only the surroundings of a path that covers little of a large domain."""
    first, last = np.sort([axes.get_ylim(), axes.get_xlim()]).T
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    if (share := max(1.3 * ((high - low) / (last - first)).max(), 0.06)) < 0.5:
        size = share * (last - first)
        corner = np.clip((low + high - size) / 2, first, last - size)
        (top, left), (bottom, right) = corner, corner + size
        axes.set(xlim=(left, right), ylim=(bottom, top))


def key_below(axes: Axes, styles: dict[str, dict[str, Any]]) -> None:
    """A legend under a panel, from the keywords of each entry's line."""
    axes.legend(
        [Line2D([], [], **style) for style in styles.values()],
        list(styles),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=3,
        frameon=False,
        fontsize=FONT_SIZE - 1,
        handlelength=1.1,
        handletextpad=0.5,
        columnspacing=1,
        borderaxespad=0.1,
    )


def _colours(
    chosen: list[int | None], level: np.ndarray
) -> tuple[dict[int | None, str], dict[str, dict[str, Any]]]:
    """The colour of each top-level choice, and the legend, in the order of first use. None is an action."""
    longest = dict(Counter(skill for skill in chosen if skill is not None).most_common(len(SKILL_COLOURS)))
    colours: dict[int | None, str] = {}
    names, unused = {}, iter(SKILL_COLOURS)
    for skill in dict.fromkeys(chosen):
        if skill is None:
            names["an action"] = colours[skill] = ACTION
        elif skill in longest:
            names[f"skill {skill}, level {level[skill]}"] = colours[skill] = next(unused)
        else:
            names["other skills"] = colours[skill] = OTHER_SKILLS
    return colours, {name: {"color": colour, "linewidth": 3} for name, colour in names.items()}


def _plot_path(axes: Axes, points: np.ndarray, colours: np.ndarray) -> None:
    """`points` are (x, y). A step that goes nowhere, as into a wall, shows as a ring."""
    tails, heads = points[:-1], points[1:]
    length = np.hypot(*(heads - tails).T)
    moved, stayed = np.flatnonzero(length > 0), np.flatnonzero(length == 0)
    if len(moved):
        lines = np.stack([tails, heads], axis=1)[moved].tolist()
        style: dict[str, Any] = {"linewidths": 2.2, "capstyle": "round", "zorder": 5}
        axes.add_collection(LineCollection(lines, colors=colours[moved].tolist(), **style), autolim=False)
        some = moved[:: -(-len(moved) // MOST_ARROWS)]
        middles, directions = (tails + heads)[some] / 2, (heads - tails)[some] / length[some, None]
        head: dict[str, Any] = {"headwidth": 5, "headlength": 5, "headaxislength": 4.2, "pivot": "middle"}
        size: dict[str, Any] = {"units": "inches", "scale_units": "inches", "scale": 10, "width": 0.02}
        axes.quiver(*middles.T, *directions.T, color=colours[some], angles="xy", zorder=6, **size, **head)
    if len(stayed):
        x, y = tails[stayed].T
        axes.scatter(x, y, s=90, facecolors="none", edgecolors=colours[stayed].tolist(), zorder=6)


def _title(episode: Episode) -> str:
    steps = len(episode.actions) if episode.held is None else int(episode.held.sum())
    earned = episode.rewards.sum()
    length = f"{'' if episode.ended else 'cut off at '}{steps:,} step{'s' * (steps != 1)}"
    return f"A greedy episode: {length}" + (f", return {earned:.4g}" if np.isfinite(earned) else "")
