"""Intervals and scatter plots."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from skillexp.plots.panels import SMALL_LINE_INCHES, Shape, Sheet, pages, wrapped
from skillexp.plots.style import GUIDE, LABEL_SIZE, SMALL_SIZE, LineStyle, plain
from skillexp.plots.text import LEADING, measure

FAMILY_COLOURS = ("#332288", "#DDAA33", "#44AA99", "#AA3377", "#66CCEE", "#000000", "#EE6677")
WIDEST_INTERVAL = 16  # a ratio axis ends this many times beyond its outermost value
_ROUND_ROWS = 1.9  # inches that a figure of intervals may need for its note, titles, ticks and label


class Interval(NamedTuple):
    """A row of a panel. A ratio and its ends may be 0 or infinite, and a ratio of 0 to 0 is NaN."""

    row: str
    name: str  # of the variant, which decides the style
    value: float
    low: float
    high: float

    @property
    def in_words(self) -> str:
        """A ratio that has no place on a logarithmic axis."""
        return "no ratio: a score is 0" if np.isnan(self.value) else "∞" if self.value > 1 else "0"


class Intervals(NamedTuple):
    """Panels that have the same rows and the same axis. Ratios get a logarithmic one, and a line at 1."""

    panels: Mapping[str, Sequence[Interval]]
    styles: Mapping[str, LineStyle]
    label: str
    ratio: bool = False

    @property
    def rows(self) -> list[str]:
        return list(dict.fromkeys(item.row for items in self.panels.values() for item in items))

    @property
    def limits(self) -> tuple[float, float]:
        """The ends of the axis. For ratios it holds ½, 2, each positive one, and all but the widest bars."""
        items = [item for items in self.panels.values() for item in items]
        if not self.ratio:
            ends = np.array([item[2:] for item in items])
            margin = 0.05 * (np.nanmax(ends) - np.nanmin(ends)) or 0.05
            return np.nanmin(ends) - margin, np.nanmax(ends) + margin
        values = [0.5, 2, *(item.value for item in items if 0 < item.value < np.inf)]
        least, most = min(values) / WIDEST_INTERVAL, max(values) * WIDEST_INTERVAL
        shown = values + [end for item in items for end in (item.low, item.high) if least < end < most]
        margin = (max(shown) / min(shown)) ** 0.08
        return min(shown) / margin, max(shown) * margin

    @property
    def ratio_ticks(self) -> list[float]:
        low, high = self.limits
        ticks = LogLocator(
            subs=[1, 2, 5] if high / low < 20 else [1, 3] if high / low < 300 else [1], numticks=9
        )
        return [float(tick) for tick in ticks.tick_values(low, high) if low <= tick <= high]

    def draw(self, sheet: Sheet, note: str = "") -> Iterator[Figure]:
        names = {row: wrapped(row, min(0.5 * sheet.width, 2.4), SMALL_SIZE) for row in self.rows}
        lines = row_heights([name.count("\n") + 1 for name in names.values()]).cumsum()
        sheets = (lines * SMALL_LINE_INCHES // (sheet.height - _ROUND_ROWS)).tolist()
        for number in sorted(set(sheets)):
            own = {row: name for (row, name), on in zip(names.items(), sheets, strict=True) if on == number}
            yield from self._draw_rows(own, sheet, note)

    def _draw_rows(self, names: Mapping[str, str], sheet: Sheet, note: str) -> Iterator[Figure]:
        """`names` has each row's label. The y axis counts lines of text."""
        heights = row_heights([name.count("\n") + 1 for name in names.values()])
        places = dict(zip(names, heights.cumsum() - heights / 2, strict=True))
        label, height = wrapped(self.label, sheet.width - 0.1), heights.sum() * SMALL_LINE_INCHES + 0.3
        margin = max(map(measure(SMALL_SIZE), "\n".join(names.values()).split("\n"))) + 0.1
        foot = LABEL_SIZE * LEADING * (label.count("\n") + 1.5)
        shape, titles = Shape(1.3, 1.05, 0, height, margin=margin, foot=foot), list(self.panels)
        low, high = self.limits
        for page in pages(titles, shape, sheet, note):
            for index, axes in page.grid.items():
                for item in self.panels[titles[index]]:
                    if item.row in places:
                        _plot_interval(axes, item, self.styles[item.name], places[item.row], low, high)
                self._frame(axes)
                labels = [] if index % page.columns else list(map(plain, names.values()))
                axes.set_yticks(list(places.values()), labels)
                axes.set(xlim=(low, high), ylim=(heights.sum(), 0))
                page.label(index, "", "", titles[index])
            page.figure.supxlabel(plain(label), fontsize=LABEL_SIZE)
            yield page.figure

    def _frame(self, axes: Axes) -> None:
        axes.grid(axis="y", color="#EEEEEE")
        if self.ratio:
            axes.axvline(1, **GUIDE)
            _logarithmic(axes)
            axes.set_xticks(self.ratio_ticks)
            axes.minorticks_off()
        else:
            axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))


def row_heights(lines: Sequence[int]) -> np.ndarray:
    """The height of each row of intervals, in lines of text, given those of its name."""
    return np.add(lines, 0.2)


def _logarithmic(axes: Axes) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))  # Exponents would be too small.
    axes.xaxis.set_minor_formatter(NullFormatter())


def _plot_interval(axes: Axes, item: Interval, style: LineStyle, y: float, low: float, high: float) -> None:
    """An end beyond the axis gets an arrowhead. A value that the axis cannot show is written out."""
    axes.plot(np.clip([item.low, item.high], low, high), [y, y], color=style.colour, linewidth=1.3)
    for beyond, edge, head in (item.low < low, low, "<"), (item.high > high, high, ">"):
        if beyond:
            axes.plot(edge, y, color=style.colour, marker=head, markersize=3, clip_on=False)
    if low < item.value < high:
        axes.plot(item.value, y, **style.keywords)[0].set_markersize(4)
        return
    place, side = (0.95, "right") if item.value > 1 else (0.05, "left")
    box = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
    text: dict[str, Any] = {
        "ha": side,
        "va": "center",
        "fontsize": SMALL_SIZE,
        "bbox": box,
        "in_layout": False,
    }
    axes.text(place, y, item.in_words, color=style.colour, transform=axes.get_yaxis_transform(), **text)


class Dots(NamedTuple):
    """A panel of a scatter plot. Each array has an item for each dot."""

    title: str
    x_label: str
    x: np.ndarray
    y: np.ndarray
    names: np.ndarray
    families: np.ndarray


class Scatter(NamedTuple):
    """Panels of dots, with a marker for each family."""

    panels: Sequence[Dots]
    label: str
    colours: Mapping[str, str] = {}  # of families; others get their own

    @property
    def styles(self) -> dict[str, LineStyle]:
        families = dict.fromkeys(family for panel in self.panels for family in panel.families)
        looks = zip(families, cycle(FAMILY_COLOURS))
        return {family: LineStyle(family, self.colours.get(family, colour)) for family, colour in looks}

    @staticmethod
    def needs_logarithm(x: np.ndarray) -> bool:
        return bool(x.min() > 0 and x.max() > 20 * x.min())

    def draw(self, sheet: Sheet, note: str = "") -> Iterator[Figure]:
        dots: dict[str, Any] = {"linestyle": "", "markersize": 3, "alpha": 0.7, "markeredgewidth": 0}
        legend: dict[str, dict[str, Any]] = {
            family: dots | {"color": style.colour, "marker": marker}
            for (family, style), marker in zip(self.styles.items(), cycle("os^Dv<>PXp*h"))
        }
        for page in pages(
            [panel.title for panel in self.panels], Shape(1.55, 1.55, 0.9, 1.2, foot=0), sheet, note, legend
        ):
            for index, axes in page.grid.items():
                title, name, x, y, _, families = self.panels[index]
                for family, style in legend.items():
                    axes.plot(x[families == family], y[families == family], **style)
                if self.needs_logarithm(x):
                    _logarithmic(axes)
                axes.axhline(0, **GUIDE)
                page.label(index, "", "" if index % page.columns else self.label, title)
                axes.set_xlabel(plain(wrapped(name, page.panel[0] - 0.3)))
            yield page.figure
