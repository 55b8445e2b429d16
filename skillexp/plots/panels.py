"""Figures of several panels."""

import textwrap
from collections.abc import Mapping
from math import ceil, sqrt
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from skillexp.plots.style import FONT_SIZE, NotebookFigure, plain

PANEL_INCHES = (3.4, 2.5)
LETTER_INCHES = 0.062  # the mean width of a letter of a legend or tick label
LINE_INCHES = 0.18
ROW_INCHES = 15  # the widest row of maps


def wrapped(text: str, width: int = 40) -> str:
    """`text` on at most four lines."""
    return textwrap.fill(text, width, max_lines=4, placeholder=" …", break_on_hyphens=False)


def panel_grid(
    count: int, size: tuple[float, float] = PANEL_INCHES, note: str = "", columns: int | None = None
) -> tuple[Figure, list[Axes]]:
    """`count` panels of `size` inches, with an optional note above them."""
    columns = columns or (count if count <= 3 else min(4, ceil(sqrt(count))))
    rows = ceil(count / columns)
    figure = NotebookFigure(figsize=(max(4.2, columns * size[0]), rows * size[1] + 0.2), layout="constrained")
    grid = figure.add_gridspec(rows, columns)
    if note:
        width = int(figure.get_figwidth() / LETTER_INCHES)
        text = textwrap.fill(note, width)
        figure.suptitle(plain(text), fontsize=FONT_SIZE - 1, style="italic")
        figure.set_figheight(figure.get_figheight() + LINE_INCHES * text.count("\n"))
    return figure, [figure.add_subplot(grid[index]) for index in range(count)]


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


def add_legend(figure: Figure, styles: Mapping[str, Mapping[str, Any]]) -> None:
    """One legend under the panels, for which the figure grows."""
    width, height = figure.get_size_inches()
    labels = [wrapped(name, int((width - 0.8) / LETTER_INCHES)) for name in styles]
    longest = max(len(line) for label in labels for line in label.split("\n"))
    rows = ceil(len(labels) / max(1, int(width / (0.6 + LETTER_INCHES * longest))))
    columns = ceil(len(labels) / rows)
    figure.set_figheight(height + LINE_INCHES * (rows + sum(label.count("\n") for label in labels)))
    handles = [Line2D([], [], **style) for style in styles.values()]
    style: dict[str, Any] = {
        "frameon": False,
        "fontsize": FONT_SIZE - 1,
        "handlelength": 3,
        "columnspacing": 1.2,
    }
    legend = figure.legend(handles, ["."] * len(labels), loc="outside lower center", ncols=columns, **style)
    # Some versions of matplotlib drop a label that begins with an underscore.
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(plain(label))
