"""Cutting the range of each number in an observation into bins, whose combinations are cells."""

import math

import numpy as np

from skillexp.compiled import hot, record

# A value v lies in the bin ⌊(v − low) / width⌋, held from `first` to `last`.
BINS = record(low="f8", width="f8", first="i8", last="i8")
# Past a bound that was only found by experience, bins go on at the same width, up to so many.
FURTHER_BINS = 500


def new_grid(low: np.ndarray, high: np.ndarray, bins: np.ndarray, is_open: np.ndarray) -> np.ndarray:
    """BINS [dimensions]. `is_open` [2, dimensions] says which of the low and high bounds may be passed."""
    # Where many dimensions are open, fewer bins are added, so that the cells can still be numbered.
    room = (2.0**62 / bins.prod(dtype=float)) ** (1 / max(int(is_open.any(axis=0).sum()), 1))
    further_bins = int(min(FURTHER_BINS, room - 1))
    grid, further = np.zeros(len(low), BINS), further_bins * (is_open & (bins > 1))
    grid["low"], grid["width"] = low, np.where(high > low, high - low, 1) / bins
    grid["first"], grid["last"] = -further[0], bins - 1 + further[1]
    return grid


def count_cells(grid: np.ndarray) -> int:
    return math.prod((grid["last"] - grid["first"] + 1).tolist())


@hot
def cell_of(grid: np.ndarray, values: np.ndarray) -> int:
    """A number for the cell, from 0 to `count_cells` − 1, which must fit 63 bits. A NaN gives −1."""
    cell = 0
    for dimension in range(len(grid)):
        bins = grid[dimension]
        if math.isnan(values[dimension]):
            return -1
        place = min(max((values[dimension] - bins.low) / bins.width, bins.first), bins.last)
        cell = cell * (bins.last - bins.first + 1) + math.floor(place) - bins.first
    return cell


def bins_of(grid: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """[cells, dimensions]: the bins of these cells, as `cell_of` numbers them."""
    return np.column_stack(np.unravel_index(cells, grid["last"] - grid["first"] + 1)) + grid["first"]


def centres(grid: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """[cells, dimensions]: the middle of each of these cells."""
    return grid["low"] + grid["width"] * (bins_of(grid, cells) + 0.5)
