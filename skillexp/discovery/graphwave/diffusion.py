"""Every node's wavelet at one scale, by the quickest shortcut that keeps within `wavelet.tolerance`.

Where a few steps lead everywhere, exact wavelets take quadratic time. Heat that has gone far, or through a
node with very many neighbours, is spread so thinly, though, that it hardly matters where it lies. So a
shortcut lets such heat leak away, and counts it as spread evenly. It is tried on a sample of nodes first.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import expm_multiply

from skillexp.discovery.graphwave.filters import heat_filter, series_orders
from skillexp.discovery.graphwave.heat import HeatFilter, add_wavelets, ball_work, new_ball, new_buffers
from skillexp.settings import Wavelet

# A ball that is cut short has at least so many nodes, and a hub more neighbours. A shortcut is worth trying
# if whole balls take SAVING times the work, or if there are SAVING times more nodes than hubs.
LEAST_BALL, SAVING, SAMPLED_NODES = 128, 32, 64
CUT_SERIES = 0.01  # The series of such a ball may move a phase by this share of the error allowed.
ROUNDING = 1e-10  # The spread of nodes that are all alike is less.


class _Shortcut(NamedTuple):
    heat: HeatFilter
    hubs: np.ndarray  # bool [nodes]: where heat leaks away. Their own wavelets need the whole graph.


class Diffusion:
    """Heat spreading on a graph for the time `scale`."""

    def __init__(self, laplacian: sparse.csr_array, scale: float, wavelet: Wavelet) -> None:
        self._laplacian, self._scale, self._wavelet = laplacian, scale, wavelet
        self._exact, self._nodes = self._filter(laplacian), laplacian.shape[0]
        self._degree = np.diff(self._exact.first)

    def fill(self, sums: np.ndarray, report: Callable[[int], object]) -> None:
        """Put Σₘ (exp(i·t·Ψₘₐ) − 1) in sums[a, t]. `report` is told of the nodes as they are done."""
        shortcut = next(filter(self._is_close, self._shortcuts()), None)
        if shortcut is None:
            self._add(self._exact, np.ones(self._nodes, np.bool_), sums, report)
        else:
            self._add(shortcut.heat, ~shortcut.hubs, sums, report)
            errors = sums[self._sample] - self._reference_sample.view(complex)
            sums -= errors[~shortcut.hubs[self._sample]].mean(axis=0)
            sums[shortcut.hubs] = 0
            self._add(self._reference, shortcut.hubs, sums, report)

    def _shortcuts(self) -> Iterator[_Shortcut]:
        """Those that would save work, quickest first."""
        if not self._wavelet.tolerance or self._nodes < LEAST_BALL * SAVING:
            return
        heat, hubs = self._exact, np.zeros(self._nodes, np.bool_)
        size, whole = LEAST_BALL, _work(heat)
        while size < self._degree.max() or size * SAVING <= whole:
            before, hubs = hubs, self._hubs(size)
            if is_new := not np.array_equal(before, hubs):
                heat = self._leaking_at(hubs)
                whole = _work(heat)
            if size * SAVING <= whole and _work(cut := self._cut_short(heat, size)) * SAVING <= whole:
                yield _Shortcut(cut, hubs)
            elif is_new and hubs.any():
                yield _Shortcut(heat, hubs)
            size *= 2

    def _hubs(self, degree: float) -> np.ndarray:
        """The nodes with more neighbours than this, if they are few."""
        large = self._degree > degree
        return large & (np.count_nonzero(large) * SAVING <= self._nodes)

    def _leaking_at(self, hubs: np.ndarray) -> HeatFilter:
        """The filter for the graph without these nodes, where their neighbours keep their degrees."""
        others = sparse.diags_array(~hubs, dtype=float)
        return self._filter(others @ self._laplacian @ others)._replace(leaks=True)

    def _filter(self, laplacian: sparse.csr_array) -> HeatFilter:
        return heat_filter(laplacian, self._wavelet.laplacian, self._scale)

    def _cut_short(self, heat: HeatFilter, nodes: int) -> HeatFilter:
        """Where the nodes differ little, their phases are about the root of their spread."""
        phase = min(1.0, np.sqrt(_spread(self._reference_sample) + ROUNDING))
        tolerance = CUT_SERIES * self._wavelet.tolerance * phase / self._wavelet.t_max
        order = series_orders(np.abs(heat.coefficient), tolerance)
        return heat._replace(order=order, most_nodes=nodes, leaks=True)

    def _is_close(self, shortcut: _Shortcut) -> bool:
        """Whether the sampled nodes move by at most the tolerance of their spread, as a root mean square.

        What moves them all alike does not count, since `fill` takes it off every node.
        """
        if not (others := ~shortcut.hubs[self._sample]).any():
            return False
        exact, found = self._reference_sample[others], self._sampled(shortcut.heat)[others]
        error = np.linalg.norm(np.std(found - exact, axis=0))
        return bool(error <= self._wavelet.tolerance * _spread(exact) + ROUNDING)

    @cached_property
    def _reference(self) -> HeatFilter:
        """A filter that is all but exact, and whose order is bounded.

        A hub passes heat on at the rate of its degree, and the order grows as the root of that rate. Slowed
        to `quickest`, a hub holds at most 1 / quickest of the heat, whose phase is under √tolerance.
        """
        quickest = self._wavelet.t_max / np.sqrt(self._wavelet.tolerance) / min(self._scale, 1)
        slowed = np.where(self._hubs(quickest), quickest / np.maximum(self._exact.diagonal, quickest), 1)
        return self._filter(self._laplacian @ sparse.diags_array(slowed)) if slowed.min() < 1 else self._exact

    @cached_property
    def _sample(self) -> np.ndarray:
        return np.isin(np.arange(self._nodes), np.linspace(0, self._nodes - 1, SAMPLED_NODES).astype(int))

    @cached_property
    def _reference_sample(self) -> np.ndarray:
        return self._sampled(self._reference)

    def _sampled(self, heat: HeatFilter) -> np.ndarray:
        sums = np.zeros((self._nodes, self._wavelet.samples), complex)
        self._add(heat, self._sample, sums, lambda _: None)
        return sums[self._sample].view(float)

    @cached_property
    def _whole_heat(self) -> np.ndarray:
        """The sum of each node's exact wavelet."""
        ones = np.ones(self._nodes)
        conserved = self._wavelet.laplacian == "combinatorial"
        return ones if conserved else expm_multiply(-self._scale * self._laplacian, ones)

    def _add(
        self, heat: HeatFilter, wanted: np.ndarray, sums: np.ndarray, report: Callable[[int], object]
    ) -> None:
        """Fill the `wanted` rows of `sums`."""
        (ball, lanes), start, wavelet = new_buffers(heat, int(wanted.sum())), 0, self._wavelet
        lanes.done[:] = ~wanted
        while start < len(wanted):
            before = np.count_nonzero(lanes.done)
            start = add_wavelets(heat, ball, lanes, start, float(wavelet.t_max), sums)
            report(int(np.count_nonzero(lanes.done) - before))
        if heat.leaks:
            # The heat that was lost, spread evenly, turns every node's term by the same small phase.
            each = ((self._whole_heat - lanes.kept) / self._nodes)[wanted]
            for sample, t in enumerate(np.linspace(0, wavelet.t_max, wavelet.samples)):
                sums[wanted, sample] += np.expm1(1j * t * each) * (sums[wanted, sample] + self._nodes)


def _spread(points: np.ndarray) -> float:
    """The diagonal of their bounding box."""
    return float(np.linalg.norm(np.ptp(points, axis=0)))


def _work(heat: HeatFilter) -> int:
    """That of a usual ball."""
    ball, nodes = new_ball(heat), len(heat.diagonal)
    return sorted(ball_work(heat, ball, quarter * nodes // 4) for quarter in (1, 2, 3))[1]
