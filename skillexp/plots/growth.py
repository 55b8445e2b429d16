"""A trial's hierarchy as it grew: a column for each moment, and a row for each level."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from skillexp.mdp.domain import Layout
from skillexp.plots.canvas import BLANK, WALL, colour_bytes, edges, paint, panel_size
from skillexp.plots.clusters import CLUSTER_COLOURS, colour_level, level_title, plot_borders
from skillexp.plots.moments import Growth, Moment, growth_of
from skillexp.plots.panels import ROW_INCHES, axes_at, write_at
from skillexp.plots.placement import graph_layout
from skillexp.plots.style import FONT_SIZE, NotebookFigure
from skillexp.rules import whole
lazy from skillexp.experiment.result import Trial

LEVELS = 3
SEEN = "#D2D2D2"
SIDE_INCHES = (2.1, 3.0)  # of a panel, from a small domain to a large one
HEADING_INCHES, CAPTION_INCHES, KEY_INCHES = 0.46, 0.2, 0.6
MOST_MARKS = 12  # of a kind, but for subgoals; more would hide the clusters
MARKS: dict[str, dict[str, Any]] = {
    "subgoal": {"marker": "D", "markersize": 4, "markerfacecolor": "#EE8866"},
    "start": {"marker": "o", "markersize": 5, "markerfacecolor": "black", "markeredgecolor": "white"},
    "goal": {"marker": "*", "markersize": 11, "markerfacecolor": "#FFE000"},
    "just closed": {"marker": "X", "markersize": 8, "markerfacecolor": "#EE3311", "markeredgecolor": "white"},
    "just opened": {"marker": "P", "markersize": 8, "markerfacecolor": "#009944", "markeredgecolor": "white"},
}
MARK_STYLE: dict[str, Any] = {
    "linestyle": "",
    "markeredgecolor": "black",
    "markeredgewidth": 0.6,
    "zorder": 5,
}


def draw_growth(trial: Trial, moments: int | None = None, levels: int = LEVELS) -> Figure:
    """What the agent had seen, and the clusters or subgoals that it had found, at several moments.

    `trial` is `Result.first` of a run with a learned model or a change. At most `moments` moments are drawn
    (by default 6, or 10 if the world changes), and at most `levels` levels, from the finest to the coarsest.
    """
    whole(1, 64).or_none().check("moments", moments)
    whole(1).check("levels", levels)
    return draw_moments(growth_of(trial, moments), levels)


def draw_moments(growth: Growth, levels: int = LEVELS) -> Figure:
    """The moments from left to right, in as many bands as they need."""
    moments = growth.moments
    layout = growth.layout or graph_layout(sum((m.adjacency for m in moments[1:]), moments[0].adjacency))
    depths = [len(moment.labels) for moment in moments]
    rows = np.unique(np.linspace(0, max(*depths, 1) - 1, levels).round().astype(int)).tolist()
    usual = panel_size(layout)
    zoom = float(np.clip(0.7 * max(usual), *SIDE_INCHES)) / max(usual)
    width, height = max(SIDE_INCHES[0], zoom * usual[0]), zoom * usual[1]
    bands = np.array_split(np.arange(len(moments)), -(-len(moments) // int(ROW_INCHES / width + 0.01)))
    # A moment that lacks a row's level ends with its own coarsest. One without any levels has one panel.
    shown = [sorted({min(row, max(depth - 1, 0)) for row in rows}) for depth in depths]
    tall = [HEADING_INCHES + (CAPTION_INCHES + height) * max(len(shown[i]) for i in band) for band in bands]
    across = max(len(bands[0]) * width, 7)
    figure = NotebookFigure(figsize=(across, sum(tall) + KEY_INCHES))
    earlier: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # each row's latest labels and colours
    for number, band in enumerate(bands):
        for column, index in enumerate(band):
            moment, top = moments[index], sum(tall[:number])
            middle, pairs = across / 2 + (column + 0.5 - len(bands[0]) / 2) * width, edges(moment.adjacency)
            write_at(figure, middle, top + 0.19, moment.title, FONT_SIZE)
            write_at(figure, middle, top + 0.36, _count_seen(moment), FONT_SIZE - 1)
            for place, row in enumerate(shown[index]):
                upper = top + HEADING_INCHES + place * (CAPTION_INCHES + height)
                level = moment.labels[row] if depths[index] else np.full(len(moment.seen), -1)
                colours = colour_level(pairs, level, earlier.get(place))
                earlier[place] = level, colours
                axes = axes_at(figure, middle - width / 2, upper + CAPTION_INCHES, width, height)
                _paint_moment(axes, layout, moment, colours, zoom)
                plot_borders(axes, layout, pairs, level, zoom)
                caption = level_title(row + 1, level) if depths[index] else _without_levels(moment)
                write_at(figure, middle, upper + CAPTION_INCHES / 2, caption, FONT_SIZE - 1)
    _add_key(figure, moments, layout.cells)
    write_at(figure, across / 2, sum(tall) + 0.45, _left_out(growth, rows, max(depths)), FONT_SIZE - 1)
    return figure


def _count_seen(moment: Moment) -> str:
    seen, states = np.count_nonzero(moment.seen & moment.exists), np.count_nonzero(moment.exists)
    return f"{seen:,} of {states:,} states seen" if seen < states else f"all {states:,} states"


def _without_levels(moment: Moment) -> str:
    count = len(moment.subgoals)
    return f"{count:,} subgoal{'s' * (count > 1)}" if count else "No clusters or subgoals"


def _paint_moment(axes: Axes, layout: Layout, moment: Moment, indices: np.ndarray, zoom: float) -> None:
    colours = np.vstack([CLUSTER_COLOURS, colour_bytes(SEEN)])[indices]
    colours[~moment.seen] = BLANK
    colours[~moment.exists] = WALL
    paint(axes, layout, colours, zoom)
    for name, states in _marks(moment).items():
        style = MARK_STYLE | MARKS[name]
        if len(states) > 4 * MOST_MARKS:  # many subgoals
            style |= {"markersize": 2, "markeredgewidth": 0.2}
        axes.plot(*layout.positions[states].T[::-1], scalex=False, scaley=False, **style)


def _to_mark(moment: Moment) -> dict[str, np.ndarray]:
    return {
        "subgoal": moment.subgoals,
        "start": moment.starts,
        "goal": moment.goals,
        "just closed": np.flatnonzero(moment.existed & ~moment.exists),
        "just opened": np.flatnonzero(moment.exists & ~moment.existed),
    }


def _marks(moment: Moment) -> dict[str, np.ndarray]:
    """The states of each kind of mark that is drawn."""
    wanted = ((name, states) for name, states in _to_mark(moment).items() if len(states))
    return {name: states for name, states in wanted if name == "subgoal" or len(states) <= MOST_MARKS}


def _add_key(figure: Figure, moments: Sequence[Moment], has_walls: bool) -> None:
    """A legend of those colours and marks that the picture has."""
    fills = {"wall": np.divide(WALL, 255)} if has_walls else {}
    if any((m.exists & ~m.seen).any() for m in moments):
        fills["not seen"] = np.divide(BLANK, 255)
    if any((m.exists & m.seen & (m.labels < 0).all(axis=0)).any() for m in moments):
        fills["seen" + ", in no cluster" * any(len(m.labels) for m in moments)] = colour_bytes(SEEN)[0] / 255
    styles: dict[str, dict[str, Any]] = {
        name: {"marker": "s", "markersize": 8, "markerfacecolor": fill} for name, fill in fills.items()
    }
    styles |= {name: style for name, style in MARKS.items() if any(name in _marks(m) for m in moments)}
    if styles:
        figure.legend(
            [Line2D([], [], **MARK_STYLE | style) for style in styles.values()],
            list(styles),
            loc="center",
            bbox_to_anchor=(0.5, (KEY_INCHES - 0.2) / figure.get_figheight()),
            ncols=len(styles),
            frameon=False,
            fontsize=FONT_SIZE - 1,
            handletextpad=0.2,
        )


def _left_out(growth: Growth, rows: Sequence[int], depth: int) -> str:
    """The sentence that says how much of the first trial the picture shows."""
    parts = [f"{len(growth.moments)} of {growth.kept} moments"] * (len(growth.moments) < growth.kept)
    parts += [f"up to {len(rows)} of {depth} levels"] * (len(rows) < depth)
    text = f"{' and '.join(parts)} are shown.".capitalize() if parts else ""
    crowded = [
        name
        for m in growth.moments
        for name, own in _to_mark(m).items()
        if len(own) and name not in _marks(m)
    ]
    if crowded:
        text += f" Too many to mark: {', '.join(dict.fromkeys(crowded))}."
    return text.strip()
