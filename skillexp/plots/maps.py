"""Hierarchies and skills, drawn on the domain."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from scipy import sparse

from skillexp.mdp.domain import Domain, Layout
from skillexp.mdp.dynamics import edge_matrix
from skillexp.plots.canvas import MOST_SHAPES, edges, paint, panel_size, plot_segments
from skillexp.plots.placement import graph_layout
from skillexp.plots.style import FONT_SIZE, NotebookFigure

if TYPE_CHECKING:
    from skillexp.skills.table import SkillTable


def _bytes(*colours: str) -> np.ndarray:
    return np.round(255 * to_rgba_array(colours)).astype(np.uint8)


# Paul Tol's light palette, which is colour-blind safe, with a darker grey.
CLUSTER_COLOURS = _bytes(
    "#77AADD", "#EE8866", "#EEDD88", "#44BB99", "#FFAABB", "#99DDFF", "#AAAA00", "#BBBBBB", "#BBCC33"
)
ELSEWHERE, RUNS, ENDS = _bytes("#E4E4E4", "#99DDFF", "#EE8866")
TITLE_INCHES = 0.3
ROW_INCHES = 15
MOST_ARROWS = 1500
MOST_UNZOOMED = 600  # states


def draw_hierarchy(adjacency: sparse.csr_array, layout: Layout | None, labels: np.ndarray) -> Figure:
    """A panel for each level of `labels` [levels, states], in which neighbouring clusters differ."""
    layout = layout or graph_layout(adjacency)
    pairs = edges(adjacency)
    titles = [f"Level {k}: {level.max() + 1:,} clusters" for k, level in enumerate(labels, 1)]
    if len(labels) == 0:
        labels, titles = np.zeros((1, adjacency.shape[0]), int), ["No levels"]
    figure, panels = _panels(layout, titles)
    for axes, level in zip(panels, labels, strict=True):
        crossing = level[pairs[:, 0]] != level[pairs[:, 1]]
        paint(axes, layout, CLUSTER_COLOURS[colour_clusters(level[pairs[crossing]], level.max() + 1)[level]])
        if len(level) <= MOST_SHAPES:
            _plot_borders(axes, layout, pairs, crossing)
    return figure


def colour_clusters(touching: np.ndarray, clusters: int) -> np.ndarray:
    """A colour index for each cluster that differs from its neighbours', as long as the palette lasts.

    It uses the whole palette rather than the fewest colours, so that a few clusters all look different.
    """
    graph = edge_matrix(touching[:, 0], touching[:, 1], clusters)
    graph += graph.T
    first, neighbours, size = graph.indptr.tolist(), graph.indices.tolist(), len(CLUSTER_COLOURS)
    colours = [-1] * clusters
    for cluster in np.argsort(-np.diff(first), kind="stable").tolist():
        taken = {colours[other] for other in neighbours[first[cluster] : first[cluster + 1]]}
        colour = cluster % size
        while colour in taken and len(taken - {-1}) < size:
            colour = (colour + 1) % size
        colours[cluster] = colour
    return np.array(colours)


def _plot_borders(axes: Axes, layout: Layout, pairs: np.ndarray, crossing: np.ndarray) -> None:
    """Mark where clusters meet: by lines between cells on a map, or by fainter edges in a graph."""
    ends = layout.positions[pairs]
    if layout.cells:
        ends = ends[crossing & (np.abs(ends[:, 0] - ends[:, 1]).sum(axis=1) == 1)]
        middle, across = ends.mean(axis=1), (ends[:, 0] - ends[:, 1])[:, ::-1] / 2
        plot_segments(axes, np.stack([middle - across, middle + across], axis=1), "#3C3C3C", 0.7)
    else:
        plot_segments(axes, ends[crossing], "#CCCCCC", 0.6)
        plot_segments(axes, ends[~crossing], "#555555", 0.8)


def draw_skill(domain: Domain, table: "SkillTable", skill: int) -> Figure:
    """An arrow from each state where the skill runs to the likeliest result of its first action."""
    from skillexp.skills.table import find_moves, first_actions

    states, actions = first_actions(table, skill)
    present = np.diff(domain.dynamics.first_move)[states] > 0  # A change of the world may have removed some.
    states = states[present]
    reached = _likeliest_next_states(domain, find_moves(domain.dynamics, states, actions[present]))
    colours = np.tile(ELSEWHERE, (domain.states, 1))
    colours[reached], colours[states] = ENDS, RUNS
    adjacency = domain.graph.adjacency
    whole = domain.layout or domain.graph.shared("layout", lambda: graph_layout(adjacency))
    shown = _surroundings(whole, np.concatenate([states, reached]))
    layout = Layout(whole.positions[shown], whole.cells)
    title = f"Skill {skill}, level {table.level[skill]}: from blue to orange"
    figure, (axes,) = _panels(layout, [title], zoom=1.4)
    paint(axes, layout, colours[shown])
    if layout.cells and len(shown) < domain.states:  # the margin would pass for a wall
        (top, left), (bottom, right) = layout.positions.min(axis=0) - 0.5, layout.positions.max(axis=0) + 0.5
        axes.set(xlim=(left, right), ylim=(bottom, top))
    if not layout.cells and len(shown) <= MOST_SHAPES:
        plot_segments(axes, layout.positions[edges(adjacency[shown][:, shown])], "#CCCCCC", 0.6)
    some = np.random.default_rng(0).permutation(len(states))[:MOST_ARROWS]
    _plot_arrows(axes, whole.positions[states[some]], whole.positions[reached[some]], layout)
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
    if len(positions) <= MOST_UNZOOMED or len(states) == 0:
        return np.arange(len(positions))
    low, high = positions[states].min(axis=0), positions[states].max(axis=0)
    margin = (high - low).max() / 2 + 3 * layout.cells
    return np.flatnonzero(((positions >= low - margin) & (positions <= high + margin)).all(axis=1))


def _plot_arrows(axes: Axes, tails: np.ndarray, heads: np.ndarray, layout: Layout) -> None:
    steps = (heads - tails).astype(float)
    if layout.cells:  # a jump, as by a lift, stays within its cell
        steps /= np.maximum(1, np.abs(steps).max(axis=1, keepdims=True))
        tails = tails - 0.35 * steps
    width = min(0.006, 0.055 / np.sqrt(min(len(layout.positions), 2 * MOST_ARROWS)))
    scale = 1.4 if layout.cells else 1.15
    axes.quiver(
        *tails.T[::-1], *steps.T[::-1], angles="xy", scale_units="xy", scale=scale, width=width, zorder=4
    )


def _panels(layout: Layout, titles: list[str], zoom: float = 1) -> tuple[Figure, list[Axes]]:
    """A panel for each title. They have fixed places, since a layout engine is slower than drawing."""
    width, height = (zoom * side for side in panel_size(layout))
    columns = min(len(titles), int(ROW_INCHES // width))
    rows = -(-len(titles) // columns)
    figure = NotebookFigure(figsize=(columns * width, rows * (height + TITLE_INCHES)))
    share = height / (height + TITLE_INCHES)
    panels = []
    for index, title in enumerate(titles):
        left, bottom = index % columns / columns, 1 - (index // columns + 1) / rows
        panels.append(figure.add_axes((left + 0.02 / columns, bottom + 0.01, 0.96 / columns, share / rows)))
        top = bottom + (1 + share) / 2 / rows
        figure.text(left + 0.5 / columns, top, title, ha="center", va="center", fontsize=FONT_SIZE + 1)
    return figure, panels
