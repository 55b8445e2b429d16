"""The colours and borders of one level's clusters. The label −1 stands for a state in no cluster."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from skillexp.mdp.domain import Layout
from skillexp.mdp.dynamics import edge_matrix
from skillexp.plots.canvas import MOST_SHAPES, colour_bytes, plot_segments

# Paul Tol's light palette, which is colour-blind safe. A violet replaces its grey, which means "no cluster".
CLUSTER_COLOURS = colour_bytes(
    "#77AADD", "#EE8866", "#EEDD88", "#44BB99", "#FFAABB", "#99DDFF", "#AAAA00", "#AA88CC", "#BBCC33"
)


def level_title(number: int, level: np.ndarray) -> str:
    clusters = level.max() + 1
    return f"Level {number}: {clusters:,} cluster{'s' * int(clusters != 1)}"


def colour_level(
    pairs: np.ndarray, level: np.ndarray, earlier: tuple[np.ndarray, np.ndarray] | None = None
) -> np.ndarray:
    """Each state's index into `CLUSTER_COLOURS`, or −1. The states of `pairs` [edges, 2] are neighbours.

    `earlier` holds the labels and colours of an earlier picture. Each of its clusters hands its colour on to
    the cluster that shares the most states with it, unless a neighbour of that one has it already.
    """
    ends = level[pairs]
    touching = ends[(ends[:, 0] != ends[:, 1]) & (ends >= 0).all(axis=1)]
    wishes = {heir: int(earlier[1][state]) for heir, state in _heirs(earlier[0], level)} if earlier else {}
    return np.append(colour_clusters(touching, level.max() + 1, wishes), -1)[level]


def _heirs(old: np.ndarray, new: np.ndarray) -> Iterator[tuple[int, int]]:
    """Match new clusters with old ones, the largest overlap first. Yield each with a state of its overlap."""
    both = np.flatnonzero((old >= 0) & (new >= 0))
    overlaps = old[both].astype(np.int64) * len(new) + new[both]
    _, first, sizes = np.unique(overlaps, return_index=True, return_counts=True)
    states = both[first[np.argsort(-sizes, kind="stable")]]
    givers, heirs = set(), set()
    for state, giver, heir in zip(states.tolist(), old[states].tolist(), new[states].tolist(), strict=True):
        if giver not in givers and heir not in heirs:
            givers.add(giver)
            heirs.add(heir)
            yield heir, state


def colour_clusters(touching: np.ndarray, clusters: int, wishes: dict[int, int] | None = None) -> np.ndarray:
    """A colour index for each cluster that differs from its neighbours', as long as the palette lasts.

    `wishes` for a colour are granted in their order. The other clusters take the colour that has been used
    least, so that a few clusters all look different.
    """
    graph = edge_matrix(touching[:, 0], touching[:, 1], clusters)
    graph += graph.T
    first, neighbours, palette = graph.indptr.tolist(), graph.indices.tolist(), range(len(CLUSTER_COLOURS))
    colours, uses = [-1] * clusters, [0] * len(palette)
    offers = [(cluster, [colour]) for cluster, colour in (wishes or {}).items()]
    offers += [(cluster, list(palette)) for cluster in np.argsort(-np.diff(first), kind="stable").tolist()]
    for cluster, offered in offers:
        if colours[cluster] < 0:
            taken = {colours[other] for other in neighbours[first[cluster] : first[cluster + 1]]}
            free = [colour for colour in offered if colour not in taken]
            if free or len(offered) > 1:
                colours[cluster] = min(free or offered, key=uses.__getitem__)
                uses[colours[cluster]] += 1
    return np.array(colours, int)


def plot_borders(axes: Axes, layout: Layout, pairs: np.ndarray, level: np.ndarray, zoom: float = 1) -> None:
    """Mark where clusters meet: by lines between cells on a map, or by fainter edges in a graph."""
    if len(level) > MOST_SHAPES or layout.backdrop:
        return
    ends, inside = layout.positions[pairs], (level[pairs] >= 0).all(axis=1)
    within = inside & (level[pairs[:, 0]] == level[pairs[:, 1]])
    if layout.cells:
        ends = ends[inside & ~within & (np.abs(ends[:, 0] - ends[:, 1]).sum(axis=1) == 1)]
        middle, across = ends.mean(axis=1), (ends[:, 0] - ends[:, 1])[:, ::-1] / 2
        plot_segments(axes, np.stack([middle - across, middle + across], axis=1), "#3C3C3C", 0.7)
    else:
        plot_segments(axes, ends[~within], "#CCCCCC", 0.6 * zoom)
        plot_segments(axes, ends[within], "#555555", 0.8 * zoom)
