"""Hierarchies and skills, drawn on the domain."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import sparse

from skillexp.errors import InputError
from skillexp.mdp.domain import Domain, Layout
from skillexp.plots.canvas import (
    BLANK,
    MOST_SHAPES,
    WALL,
    colour_bytes,
    edges,
    paint,
    panel_size,
    plot_segments,
)
from skillexp.plots.clusters import CLUSTER_COLOURS, colour_level, level_title, plot_borders
from skillexp.plots.moments import existing_states
from skillexp.plots.panels import ROW_INCHES, axes_at, write_at
from skillexp.plots.placement import graph_layout, layout_of
from skillexp.plots.style import FONT_SIZE, NotebookFigure
lazy from skillexp.skills.table import SkillTable, find_moves, first_actions

ELSEWHERE, RUNS, ENDS = colour_bytes("#E4E4E4", "#99DDFF", "#EE8866")
TITLE_INCHES = 0.3
MOST_ARROWS = 1500
MOST_UNZOOMED = 600  # states


def draw_hierarchy(adjacency: sparse.csr_array, layout: Layout | None, labels: np.ndarray) -> Figure:
    """A panel for each level of `labels` [levels, states], in which neighbouring clusters differ.

    A state with the label −1 is blank. One without edges, which a change has removed, is a wall on a map.
    """
    states, pairs = adjacency.shape[0], edges(adjacency)
    titles = [level_title(number, level) for number, level in enumerate(labels, 1)]
    if len(labels) == 0:
        labels, titles = np.zeros((1, states), int), ["No levels"]
    _check_states("hierarchy", len(labels[0]), states)
    layout = layout or graph_layout(adjacency)
    gone = (np.diff(adjacency.indptr) == 0) & (layout.cells | (labels[0] < 0)) & (len(pairs) > 0)
    outside = ((labels[0] < 0) & ~gone).any()
    note = "States outside the agent’s graph are blank" if outside else ""
    figure, panels = _panels(layout, titles, note=note)
    for axes, level in zip(panels, labels, strict=True):
        colours = np.vstack([CLUSTER_COLOURS, BLANK])[colour_level(pairs, level)]
        colours[gone] = WALL
        paint(axes, layout, colours)
        plot_borders(axes, layout, pairs, level)
    return figure


def _check_states(what: str, own: int, of_domain: int) -> None:
    if own != of_domain:
        raise InputError(
            f"The {what} is for {own:,} states, and the domain has {of_domain:,}. "
            "Draw on trial.domain, which is the world as the trial left it."
        )


def draw_skill(domain: Domain, table: SkillTable, skill: int) -> Figure:
    """An arrow from each state where the skill runs to the likeliest result of its first action.

    States that the agent has not seen are blank.
    """
    _check_states("skill table", len(table.first_entry) - 1, domain.states)
    (states, actions), dynamics = first_actions(table, skill), domain.dynamics
    moves = find_moves(dynamics, states, actions).clip(max=len(dynamics.action) - 1)
    # A change of the world may have removed some of these moves.
    allowed = (dynamics.move_state()[moves] == states) & (dynamics.action[moves] == actions)
    states, reached = states[allowed], _likeliest_next_states(domain, moves[allowed])
    colours = np.tile(ELSEWHERE, (domain.states, 1))
    colours[(np.diff(table.first_entry) == 0) & (np.diff(dynamics.first_move) > 0)] = BLANK
    colours[~existing_states(domain)] = WALL
    colours[reached], colours[states] = ENDS, RUNS
    adjacency = domain.graph.adjacency
    whole = layout_of(domain)
    shown = _surroundings(whole, np.concatenate([states, reached]))
    layout = whole._replace(positions=whole.positions[shown])
    title = f"Skill {skill}, level {table.level[skill]}: from blue to orange"
    figure, (axes,) = _panels(layout, [title], zoom=1.4)
    paint(axes, layout, colours[shown])
    if layout.cells and len(shown) < domain.states:  # the margin would pass for a wall
        (top, left), (bottom, right) = layout.positions.min(axis=0) - 0.5, layout.positions.max(axis=0) + 0.5
        axes.set(xlim=(left, right), ylim=(bottom, top))
    if layout.is_graph and len(shown) <= MOST_SHAPES:
        plot_segments(axes, layout.positions[edges(adjacency[shown][:, shown])], "#CCCCCC", 0.6)
    some = np.random.default_rng(0).permutation(len(states))[:MOST_ARROWS]
    # States that share a place are drawn side by side, which says nothing of the way from one to the other.
    places = whole.backdrop.positions_of(whole.backdrop.points) if whole.backdrop else whole.positions
    _plot_arrows(axes, whole.positions[states[some]], (places[reached] - places[states])[some], layout)
    return figure


def _likeliest_next_states(domain: Domain, moves: np.ndarray) -> np.ndarray:
    dynamics = domain.dynamics
    first = dynamics.first_outcome[:-1]
    likeliest = np.repeat(np.maximum.reduceat(dynamics.probability, first), np.diff(dynamics.first_outcome))
    outcomes = np.flatnonzero(dynamics.probability == likeliest)
    return dynamics.next_state[outcomes[np.searchsorted(outcomes, first[moves])]]


def _surroundings(layout: Layout, states: np.ndarray) -> np.ndarray:
    """Every state of a small domain; of a large one, those in a box round `states`."""
    positions = layout.positions
    if len(positions) <= MOST_UNZOOMED or len(states) == 0 or layout.backdrop:
        return np.arange(len(positions))
    low, high = positions[states].min(axis=0), positions[states].max(axis=0)
    margin = (high - low).max() / 2 + 3 * layout.cells
    return np.flatnonzero(((positions >= low - margin) & (positions <= high + margin)).all(axis=1))


def _plot_arrows(axes: Axes, tails: np.ndarray, steps: np.ndarray, layout: Layout) -> None:
    steps = steps.astype(float)
    if layout.cells:  # a jump, as by a lift, stays within its cell
        steps /= np.maximum(1, np.abs(steps).max(axis=1, keepdims=True))
        tails = tails - 0.35 * steps
    elif layout.backdrop:  # The next state may be far off, so only the direction is shown.
        steps *= 1.3 * layout.backdrop.state_size.max() / np.maximum(np.hypot(*steps.T), 1e-9)[:, None]
        tails = tails - 0.4 * steps
    width = min(0.006, 0.055 / np.sqrt(min(len(layout.positions), 2 * MOST_ARROWS)))
    scale = 1.4 if layout.cells else 1.15
    axes.quiver(
        *tails.T[::-1], *steps.T[::-1], angles="xy", scale_units="xy", scale=scale, width=width, zorder=4
    )


def _panels(layout: Layout, titles: list[str], zoom: float = 1, note: str = "") -> tuple[Figure, list[Axes]]:
    """A panel for each title. They have fixed places, since a layout engine is slower than drawing."""
    width, height = (zoom * side for side in panel_size(layout))
    columns = min(len(titles), int(ROW_INCHES // width))
    rows = -(-len(titles) // columns)
    size = columns * width, rows * (height + TITLE_INCHES) + TITLE_INCHES * bool(note)
    figure, panels = NotebookFigure(figsize=size), []
    for index, title in enumerate(titles):
        left, top = index % columns * width, index // columns * (height + TITLE_INCHES)
        write_at(figure, left + width / 2, top + TITLE_INCHES / 2, title, FONT_SIZE + 1)
        panels.append(axes_at(figure, left, top + TITLE_INCHES, width, height))
    if note:
        write_at(figure, size[0] / 2, size[1] - TITLE_INCHES / 2, note, FONT_SIZE - 1)
    return figure, panels
