"""The compiled part of GraphWave: heat wavelets and their characteristic functions, a few nodes at a time.

A node's wavelet is exp(−scale·L) applied to that node's indicator vector δ. The exponential is replaced by
a Chebyshev polynomial, and a polynomial of order k reaches only k steps from the node. So up to 64 nearby
nodes, the centres, are taken together, and the polynomial is evaluated only on the ball of nodes within k
steps of them. Each centre has a column of the working arrays, a lane, so that the processor's vector
instructions serve several at once. If the ball is the whole graph, this is ordinary Chebyshev filtering.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable

LANES, EDGES_PER_PASS = 64, 4
# A phase up to SMALL goes through this many terms of the exponential's series, with an error under 1e-16.
SMALL, POWERS = 0.5, 14
# About a tenth of a second, in rows of lanes.
WORK_PER_CALL = 4_000_000


class HeatFilter(NamedTuple):
    """A Laplacian, and Chebyshev series of exp(−scale·λ) on intervals from 0, shortest first."""

    first: np.ndarray  # int32 [nodes + 1], with the next two the off-diagonal entries
    neighbour: np.ndarray  # int32
    entry: np.ndarray  # float64
    diagonal: np.ndarray  # float64 [nodes]
    series: np.ndarray  # int32 [nodes]: the first series that serves a ball with this node in it
    radius: np.ndarray  # float64 [series]: half the interval
    order: np.ndarray  # int32 [series], not falling
    coefficient: np.ndarray  # float64 [series, highest order + 1]
    most_nodes: int  # A ball stops growing at this size.
    leaks: bool  # whether heat is lost, by leaving such a ball or through edges that were left out


class Ball(NamedTuple):
    """The nodes within some steps of the centres, nearest first."""

    node: np.ndarray  # int32 [nodes]
    place: np.ndarray  # int32 [nodes]: a node's index in `node`, or −1
    within: np.ndarray  # int32 [highest order + 1]: how many are at most this many steps away
    # The edges inside it, as in `HeatFilter` but by place.
    first: np.ndarray
    neighbour: np.ndarray
    entry: np.ndarray


class Lanes(NamedTuple):
    """Working arrays with a column for each centre, and which nodes have been centres already."""

    terms: np.ndarray  # float64 [2, nodes, lanes]: the last two terms of the recurrence, by place in the ball
    scratch: np.ndarray  # float64 [POWERS + 2, lanes]
    done: np.ndarray  # bool [nodes]
    kept: np.ndarray  # float64 [nodes]: the sum of a node's wavelet; empty unless heat leaks


def new_ball(heat: HeatFilter) -> Ball:
    n = len(heat.diagonal)
    nodes = np.empty(n, np.int32), np.full(n, -1, np.int32), np.empty(heat.order[-1] + 1, np.int32)
    return Ball(*nodes, *map(np.empty_like, (heat.first, heat.neighbour, heat.entry)))


def new_buffers(heat: HeatFilter, centres: int) -> tuple[Ball, Lanes]:
    """Empty working arrays. They have a row for every node, but rows that no ball reaches take no memory."""
    n = len(heat.diagonal)
    # Where balls grow so quickly that they are cut short, those of nearby centres hardly overlap.
    width = 1 if heat.most_nodes < n else min(max(centres, 1), LANES)
    lanes = Lanes(
        _aligned(2, n, width), _aligned(POWERS + 2, width), np.zeros(n, np.bool_), np.zeros(n * heat.leaks)
    )
    return new_ball(heat), lanes


def _aligned(*shape: int) -> np.ndarray:
    """An empty array whose rows start on the processor's cache lines, of 64 bytes."""
    space = np.empty(math.prod(shape) + 8)
    return space[-space.ctypes.data % 64 // 8 :][: math.prod(shape)].reshape(shape)


@hot
def add_wavelets(
    heat: HeatFilter, ball: Ball, lanes: Lanes, start: int, t_max: float, sums: np.ndarray
) -> int:
    """Add Σₘ (exp(i·t·Ψₘₐ) − 1) to sums[a, t] for some nodes a from `start` on. Returns the next start."""
    work = 0
    while start < len(lanes.done) and work < WORK_PER_CALL:
        if not lanes.done[start]:
            ball.node[0], centres = start, 1
            if lanes.terms.shape[2] > 1:
                centres = _choose_centres(heat, ball, lanes.done, start, lanes.terms.shape[2])
            lanes.done[start] = True
            series = _grow(heat, ball, centres)
            size = ball.within[heat.order[series]]
            _list_edges(heat, ball, size)
            _filter(heat, ball, lanes, centres, series)
            _add_small_phases(lanes, ball.node[:centres], size, t_max, sums)
            _add_large_phases(lanes, ball.node[:centres], size, t_max, sums)
            for place in range(size if heat.leaks else 0):
                for lane in range(centres):
                    lanes.kept[ball.node[lane]] += lanes.terms[0, place, lane]
            _clear(ball, size)
            work += size * POWERS + (size + ball.first[size] // EDGES_PER_PASS) * heat.order[series]
        start += 1
    return start


@hot
def ball_work(heat: HeatFilter, ball: Ball, centre: int) -> int:
    """About how many passes over the lanes one step of the filter takes on the ball of one centre."""
    size = _grow_alone(heat, ball, centre)
    _list_edges(heat, ball, size)
    _clear(ball, size)
    return max(size, ball.first[size] // EDGES_PER_PASS)


@portable
def _grow_alone(heat: HeatFilter, ball: Ball, centre: int) -> int:
    """Grow the ball of one centre, and return its size."""
    ball.node[0] = centre
    one: Any = np.int64(1)  # A literal 1 would make numba compile `_grow` a second time.
    return ball.within[heat.order[_grow(heat, ball, one)]]


@portable
def _choose_centres(heat: HeatFilter, ball: Ball, done: np.ndarray, start: int, lanes: int) -> int:
    """Make the nodes nearest `start` that are not done the ball's first nodes, and return how many."""
    centres, size = 0, _grow_alone(heat, ball, start)
    _clear(ball, size)
    for place in range(size):
        node = ball.node[place]
        if centres < lanes and not done[node]:
            done[node] = True
            ball.node[centres] = node
            centres += 1
    return centres


@portable
def _grow(heat: HeatFilter, ball: Ball, centres: int) -> int:
    """Grow the ball a step at a time, until its radius is the order of the series that its nodes need.

    Returns that series.
    """
    series = steps = inner = 0
    size = centres
    for place in range(centres):
        ball.place[ball.node[place]] = place
        series = max(series, heat.series[ball.node[place]])
    ball.within[0] = size
    while steps < heat.order[series]:
        for place in range(inner, ball.within[steps]):
            if size >= heat.most_nodes:
                break
            node = ball.node[place]
            for edge in range(heat.first[node], heat.first[node + 1]):
                other = heat.neighbour[edge]
                if ball.place[other] < 0:
                    ball.place[other], ball.node[size] = size, other
                    series = max(series, heat.series[other])
                    size += 1
        inner = ball.within[steps]
        steps += 1
        ball.within[steps] = size
    return series


@portable
def _list_edges(heat: HeatFilter, ball: Ball, size: int) -> None:
    """Most edges of a ball that is cut short lead out of it, and no step of the filter need see those."""
    count = ball.first[0] = index(0)
    for place in range(size):
        node = index(ball.node[place])
        for edge in range(index(heat.first[node]), index(heat.first[node + 1])):
            other = ball.place[index(heat.neighbour[edge])]
            ball.neighbour[count], ball.entry[count] = other, heat.entry[edge]
            count = index(count + (other >= 0))
        ball.first[place + 1] = count


@portable
def _clear(ball: Ball, size: int) -> None:
    for place in range(size):
        ball.place[ball.node[place]] = -1


@portable
def _filter(heat: HeatFilter, ball: Ball, lanes: Lanes, centres: int, series: int) -> None:
    """Put Ψ = Σₖ cₖ·Tₖ(M)·δ, with M = L / radius − 1, in terms[0].

    Clenshaw's recurrence is bₖ = cₖ·δ + 2·M·bₖ₊₁ − bₖ₊₂, and its last step is without the 2.
    """
    order = heat.order[series]
    for place in range(ball.within[order]):
        for lane in range(lanes.terms.shape[2]):
            lanes.terms[0, place, lane] = lanes.terms[1, place, lane] = 0.0
    for k in range(order, -1, -1):
        new, last, factor = lanes.terms[k % 2], lanes.terms[1 - k % 2], 2.0 if k else 1.0
        for place in range(ball.within[order - k]):
            _step(heat, ball, place, factor, factor / heat.radius[series], last, new)
        for lane in range(centres):
            new[lane, lane] += heat.coefficient[series, k]


@portable
def _step(
    heat: HeatFilter, ball: Ball, place: int, shift: float, gain: float, last: np.ndarray, new: np.ndarray
) -> None:
    """One row of new ← (gain·L − shift)·last − new. Four neighbours share each pass over the lanes."""
    edge, stop = index(ball.first[place]), index(ball.first[place + 1])
    own, kept = gain * heat.diagonal[index(ball.node[place])] - shift, -1.0
    while True:
        a, wa = _neighbour(ball, edge, stop, gain)
        b, wb = _neighbour(ball, edge + 1, stop, gain)
        c, wc = _neighbour(ball, edge + 2, stop, gain)
        d, wd = _neighbour(ball, edge + 3, stop, gain)
        for lane in range(new.shape[1]):
            around = (wa * last[a, lane] + wb * last[b, lane]) + (wc * last[c, lane] + wd * last[d, lane])
            new[place, lane] = own * last[place, lane] + kept * new[place, lane] + around
        edge, own, kept = edge + EDGES_PER_PASS, 0.0, 1.0
        if edge >= stop:
            return


@portable
def _neighbour(ball: Ball, edge: int, stop: int, gain: float) -> tuple[int, float]:
    """The place and the weight of the node at an edge's end, or (0, 0) past a node's last edge."""
    return (index(ball.neighbour[edge]), gain * ball.entry[edge]) if edge < stop else (0, 0.0)


@portable
def _add_small_phases(lanes: Lanes, centres: np.ndarray, size: int, t_max: float, sums: np.ndarray) -> None:
    """Add exp(i·t·Ψ) − 1 to `sums` for the wavelet entries Ψ whose phase t·Ψ stays small: nearly all.

    By the exponential's series, the sums of their first few powers serve for every t.
    """
    total, phase, power = lanes.scratch[:POWERS], lanes.scratch[POWERS], lanes.scratch[POWERS + 1]
    for p in range(POWERS):
        for lane in range(len(phase)):
            total[p, lane] = 0.0
    for place in range(size):
        for lane in range(len(phase)):
            x = t_max * lanes.terms[0, place, lane]
            phase[lane], power[lane] = x if abs(x) <= SMALL else 0.0, 1.0
        for p in range(POWERS):
            for lane in range(len(phase)):
                power[lane] *= phase[lane]
                total[p, lane] += power[lane]
    for lane in range(len(centres)):
        for sample in range(1, sums.shape[1]):
            share, series = sample / (sums.shape[1] - 1), 0j
            for p in range(POWERS - 1, -1, -1):
                series = (series + total[p, lane]) * complex(0.0, share / (p + 1))
            sums[centres[lane], sample] += series


@portable
def _add_large_phases(lanes: Lanes, centres: np.ndarray, size: int, t_max: float, sums: np.ndarray) -> None:
    """Add exp(i·t·Ψ) − 1 for other entries. The t are evenly spaced, so each term is the last, rotated."""
    for place in range(size):
        for lane in range(len(centres)):
            phase = t_max * lanes.terms[0, place, lane]
            if abs(phase) > SMALL:
                angle = phase / (sums.shape[1] - 1)
                rotation, point = complex(math.cos(angle), math.sin(angle)), 1 + 0j
                for sample in range(1, sums.shape[1]):
                    point *= rotation
                    sums[centres[lane], sample] += point - 1
