"""Figures of several panels, at the size at which they are printed."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import ceil, inf
from typing import Any, NamedTuple

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D

from skillexp.plots.style import LABEL_SIZE, SMALL_SIZE, NotebookFigure, label_axes, plain
from skillexp.plots.text import LEADING, lines_of, measure

LETTER_INCHES, LINE_INCHES = 0.062, 0.18  # roughly, for text in the pictures that a run keeps
ROW_INCHES = 15  # the widest row of maps
SMALL_LINE_INCHES = SMALL_SIZE * LEADING
TICKS_INCHES = 0.25  # what the numbers of an axis take from a panel
_KEY_INCHES = 0.45  # a legend's sample line, with the gaps round it
_KEY_ROW_INCHES = 0.135

Legend = Mapping[str, Mapping[str, Any]]  # keywords for a sample line, by its label


class Sheet(NamedTuple):
    """The room for a figure, in inches. Panels that do not fit go on in another figure."""

    width: float
    height: float = inf


class Shape(NamedTuple):
    """What a kind of panel needs, in inches, with its ticks and labels but without its title."""

    width: float  # at which it reads well
    least_width: float
    aspect: float  # height over width
    least_height: float
    most_height: float = 2.4
    margin: float = 0  # for what a row of panels shares: names on the left, or a scale on the right
    foot: float = 0.15  # for the label under the last row
    together: int = 1  # so many rows belong on one page


class Page(NamedTuple):
    """One figure, which has some of the panels."""

    figure: Figure
    grid: dict[int, Axes]  # by the index of the panel
    columns: int
    panel: tuple[float, float]  # the width and height of each

    def label(self, index: int, x: str, y: str, title: str) -> None:
        """Label a panel. Only the lowest of a column names the x axis."""
        width, height = self.panel
        x = "" if index + self.columns in self.grid else wrapped(x, width - TICKS_INCHES)
        label_axes(self.grid[index], x, wrapped(y, height - 0.1), _title(title, width))


def wrapped(text: str, inches: float, size: float = LABEL_SIZE, most: int = 5) -> str:
    """`text` on at most so many lines of this width."""
    lines = lines_of(text, inches, measure(size))
    return "\n".join(lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1][:-2] + "…"])


def _title(text: str, panel_width: float) -> str:
    return wrapped(text, panel_width - TICKS_INCHES)


def column_count(panels: int, inches: float, panel_width: float) -> int:
    """As few columns as give the fewest rows, so that the last row is as full as it can be."""
    return ceil(panels / ceil(panels / max(1, int(inches / panel_width))))


def pages(
    titles: Sequence[str],
    shape: Shape,
    sheet: Sheet,
    note: str = "",
    legend: Legend | None = None,
    columns: int = 0,
) -> Iterator[Page]:
    """Figures with a panel for each title, and each with the note above and the legend below.

    The caller draws into a page before asking for the next, and the page is then laid out for good. Panels
    shrink as far as `shape` allows before they take a second figure.
    """
    note = wrapped(note, sheet.width - 0.1, SMALL_SIZE, most=12)
    labels, key_columns, key_height = _fit_legend(list(legend or ()), sheet.width)
    extra = key_height + (SMALL_LINE_INCHES * (note.count("\n") + 1.7) if note else 0) + shape.foot
    room = sheet.width - shape.margin
    for least in shape.width, shape.least_width:
        across = columns or column_count(len(titles), room, least)
        width = room / across
        title_height = LABEL_SIZE * LEADING * max(_title(title, width).count("\n") + 1.4 for title in titles)
        rows = ceil(len(titles) / across)
        if rows * (shape.least_height + title_height) + extra <= sheet.height:
            break
    else:
        most = max(1, int((sheet.height - extra) / (shape.least_height + title_height) / shape.together))
        groups = rows / shape.together
        rows = shape.together * ceil(groups / ceil(groups / most))
    height = min(shape.aspect * width, shape.most_height, (sheet.height - extra) / rows - title_height)
    height = max(height, shape.least_height)
    for first in range(0, len(titles), rows * across):
        own = range(len(titles))[first : first + rows * across]
        down = ceil(len(own) / across)
        figure = NotebookFigure(figsize=(sheet.width, down * (height + title_height) + extra), dpi=144)
        cells = figure.add_gridspec(down, across)
        grid = {index: figure.add_subplot(cells[index - first]) for index in own}
        if note:
            figure.suptitle(plain(note), fontsize=SMALL_SIZE, style="italic")
        above = key_height / figure.get_figheight()
        engine = ConstrainedLayoutEngine(
            w_pad=0.03, h_pad=0.03, wspace=0, hspace=0, rect=(0, above, 1, 1 - above)
        )
        figure.set_layout_engine(engine)
        yield Page(figure, grid, across, (width, height))
        engine.execute(figure)  # once, here: savefig would draw everything twice for each format
        with rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False}):
            figure.set_layout_engine(None)
        for axes in grid.values():
            _thin_ticks(axes)
            _keep_inside(axes, sheet.width)
        if legend:
            _add_legend(figure, labels, legend, key_columns)


def _fit_legend(names: Sequence[str], inches: float) -> tuple[list[str], int, float]:
    """The labels, the number of columns and the height of the lowest legend that has this width."""
    width, fits = measure(SMALL_SIZE), []
    for columns in range(1, len(names) + 1):
        # Long labels may be wrapped, if that leaves them a fair width.
        labels = [
            wrapped(name, max(inches / columns, min(inches, 2)) - _KEY_INCHES, SMALL_SIZE) for name in names
        ]
        size, longer = divmod(len(labels), columns)  # Matplotlib gives the first columns one more.
        starts = [column * size + min(column, longer) for column in range(columns + 1)]
        stacks = ["\n".join(labels[a:b]).split("\n") for a, b in pairwise(starts)]
        if columns == 1 or sum(max(map(width, stack)) + _KEY_INCHES for stack in stacks) <= inches:
            fits.append((labels, columns, _KEY_ROW_INCHES * max(map(len, stacks)) + 0.06))
    return min(fits, key=lambda fit: fit[2], default=([], 0, 0))


def _add_legend(figure: Figure, labels: Sequence[str], legend: Legend, columns: int) -> None:
    handles = [Line2D([], [], **style) for style in legend.values()]
    spacing: dict[str, Any] = {
        "handlelength": 2.6,
        "handletextpad": 0.5,
        "columnspacing": 1,
        "labelspacing": 0.3,
    }
    spacing |= {"borderaxespad": 0.1, "borderpad": 0.1, "frameon": False}
    added = figure.legend(
        handles, ["."] * len(labels), loc="lower center", ncols=columns, fontsize=SMALL_SIZE, **spacing
    )
    # Some versions of matplotlib drop a label that begins with an underscore.
    for text, label in zip(added.get_texts(), labels, strict=True):
        text.set_text(plain(label))


def _keep_inside(axes: Axes, inches: float) -> None:
    """Move a title or a label that would cross an edge of the figure, which the layout does not prevent."""
    box = axes.get_position()
    for text in axes.title, axes.xaxis.label:
        half = (max(map(measure(LABEL_SIZE), text.get_text().split("\n"))) / 2 + 0.03) / inches
        text.set_x((min(max(box.x0 + box.width / 2, half), 1 - half) - box.x0) / box.width)


def _thin_ticks(axes: Axes) -> None:
    """Hide each label of the x axis that would touch the last one shown."""
    width, taken, (low, high) = measure(SMALL_SIZE), -inf, axes.get_xlim()
    for value, label in zip(axes.get_xticks(), axes.get_xticklabels(), strict=False):
        if low <= value <= high:
            centre = axes.get_xaxis_transform().transform((value, 0))[0] / axes.figure.dpi
            reach = width(label.get_text()) / 2 + 0.02
            label.set_visible(centre - reach >= taken)
            taken = centre + reach if label.get_visible() else taken


def axes_at(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """A panel just inside this box, which is in inches from the figure's top left corner."""
    across, down = figure.get_size_inches()
    bottom = 1 - (top + 0.98 * height) / down
    return figure.add_axes(
        ((left + 0.02 * width) / across, bottom, 0.96 * width / across, 0.98 * height / down)
    )


def write_at(figure: Figure, x: float, y: float, text: str, size: float) -> None:
    """Centre `text` on a point, which is in inches from the figure's top left corner."""
    across, down = figure.get_size_inches()
    figure.text(x / across, 1 - y / down, text, ha="center", va="center", fontsize=size)
