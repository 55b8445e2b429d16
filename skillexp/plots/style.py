"""The lines, markers and text that all figures share."""

from io import BytesIO
from typing import Any, NamedTuple
from zlib import crc32

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from skillexp.colours import BUILT_IN


class NotebookFigure(Figure):
    """A Figure that a notebook shows as a picture. A plain one shows as text until pyplot is imported."""

    def _repr_png_(self) -> bytes:
        self.savefig(png := BytesIO(), format="png")
        return png.getvalue()


# No palette tells twelve lines apart for every reader, so each method has a marker too.
MARKERS = dict(zip(BUILT_IN, "osD^v<>phXdP", strict=True))
OTHER_MARKERS = "*xH+8"
VARIANT_MARKERS = "^vD<>Xp"
DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (8, 3), (4, 1, 1, 1, 1, 1))  # on and off, in line widths
GUIDE: dict[str, Any] = {"color": "#222222", "linewidth": 0.8, "linestyle": (0, (2, 2))}
CHANGE: dict[str, Any] = {"color": "#B0B0B0", "linewidth": 1.0, "zorder": 0.5}
FONT_SIZE = 9  # of the pictures that a run keeps
LABEL_SIZE, SMALL_SIZE = 8, 7  # of figures for print, in which nothing is smaller
SCORE_LABELS = {
    "regret": "Regret (lower is better)",
    "return": "Mean return (higher is better)",
    "success": "Mean success (higher is better)",
}


class LineStyle(NamedTuple):
    """How one variant is drawn."""

    family: str  # the method, which decides the marker
    colour: str
    variant: int = 0  # Further variants of one colour have dashes and hollow markers.

    @property
    def dashes(self) -> tuple[float, ...]:
        return DASHES[self.variant % len(DASHES)]

    @property
    def keywords(self) -> dict[str, Any]:
        """For matplotlib's `plot`."""
        marker = MARKERS.get(self.family) or OTHER_MARKERS[crc32(self.family.encode()) % len(OTHER_MARKERS)]
        style = {
            "color": self.colour,
            "marker": marker,
            "markersize": 3,
            "markeredgewidth": 0.7,
            "linewidth": 1,
        }
        if self.variant:
            marker = VARIANT_MARKERS[(self.variant - 1) % len(VARIANT_MARKERS)]
            style |= {"marker": marker, "markerfacecolor": "white"}
        return style | {"linestyle": (0, self.dashes) if self.dashes else "-"}


def plain(text: str) -> str:
    """`text`, such that matplotlib draws it as it is and never as mathematics."""
    return text.replace("$", r"\$")


def label_axes(axes: Axes, x: str, y: str, title: str = "", size: float = LABEL_SIZE) -> None:
    """Name the axes and leave out the box around them."""
    axes.set_xlabel(plain(x), fontsize=size, labelpad=2)
    axes.set_ylabel(plain(y), fontsize=size, labelpad=2)
    # A title without a position makes matplotlib measure every tick label again.
    axes.set_title(plain(title), fontsize=size, y=1, pad=4)
    axes.tick_params(labelsize=size - 1, length=2.5, pad=2)
    for axis in axes.xaxis, axes.yaxis:
        axis.get_offset_text().set_fontsize(size - 1)
    axes.spines[["top", "right"]].set_visible(False)
