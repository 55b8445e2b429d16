"""The colours, markers and text that all figures share."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any, NamedTuple
from zlib import crc32

from matplotlib.axes import Axes
from matplotlib.figure import Figure


class NotebookFigure(Figure):
    """A Figure that a notebook shows as a picture. A plain one shows as text until pyplot is imported."""

    def _repr_png_(self) -> bytes:
        self.savefig(png := BytesIO(), format="png")
        return png.getvalue()


class MethodStyle(NamedTuple):
    colour: str
    marker: str


# From the colour-blind safe palettes of Okabe and Ito, and of Paul Tol. No palette tells twelve lines
# apart for every reader, so each method has a marker too.
METHOD_STYLES = {
    "graphwave": MethodStyle("#D55E00", "o"),
    "louvain": MethodStyle("#0072B2", "s"),
    "auto": MethodStyle("#009E73", "D"),
    "leiden": MethodStyle("#56B4E9", "^"),
    "label_propagation": MethodStyle("#E69F00", "v"),
    "edge_betweenness": MethodStyle("#882255", "<"),
    "node_betweenness": MethodStyle("#332288", ">"),
    "eigenoptions": MethodStyle("#999933", "p"),
    "covering": MethodStyle("#44AA99", "h"),
    "random": MethodStyle("#CC79A7", "X"),
    "file": MethodStyle("#117733", "d"),
    "primitive": MethodStyle("#777777", "P"),
}
OTHER_COLOURS = ("#000000", "#AA4499", "#EE3377", "#997700", "#004488", "#994455", "#33BBEE")
OTHER_MARKERS = ("*", "x", "+", "1", "2", "3", "4", "H", "8", "|", ".")
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (8, 3)), (0, (4, 1, 1, 1, 1, 1)))
VARIANT_MARKERS = "^vD<>Xp"
GUIDE: dict[str, Any] = {"color": "#222222", "linewidth": 0.8, "linestyle": (0, (2, 2))}
CHANGE: dict[str, Any] = {"color": "#B0B0B0", "linewidth": 1.0, "zorder": 0.5}
FONT_SIZE = 9
SCORE_LABELS = {
    "regret": "Regret (lower is better)",
    "return": "Mean return (higher is better)",
    "success": "Mean success (higher is better)",
}


def method_style(method: str) -> MethodStyle:
    """A method's colour and marker. They depend on its name alone, so they are the same in every figure."""
    marker, colour = divmod(crc32(method.encode()), len(OTHER_COLOURS))
    return METHOD_STYLES.get(
        method, MethodStyle(OTHER_COLOURS[colour], OTHER_MARKERS[marker % len(OTHER_MARKERS)])
    )


def line_style(method: str, variant: int = 0) -> dict[str, Any]:
    """Keywords for `plot`. Further variants keep the method's colour, with dashes and hollow markers."""
    colour, marker = method_style(method)
    style = {"color": colour, "marker": marker, "markersize": 4, "linewidth": 1.3}
    if variant:
        style |= {"marker": VARIANT_MARKERS[(variant - 1) % len(VARIANT_MARKERS)], "markerfacecolor": "white"}
    return style | {"linestyle": DASHES[variant % len(DASHES)]}


def line_styles(methods: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """A different style for each name, given its method, with those of one colour side by side."""
    names: dict[str, list[str]] = {}
    for name, method in methods.items():
        names.setdefault(method_style(method).colour, []).append(name)
    return {
        name: line_style(methods[name], index) for alike in names.values() for index, name in enumerate(alike)
    }


def plain(text: str) -> str:
    """`text`, such that matplotlib draws it as it is and never as mathematics."""
    return text.replace("$", r"\$")


def label_axes(axes: Axes, x: str, y: str, title: str = "") -> None:
    """Name the axes and leave out the box around them."""
    axes.set_xlabel(plain(x), fontsize=FONT_SIZE)
    axes.set_ylabel(plain(y), fontsize=FONT_SIZE)
    # A title without a position makes matplotlib measure every tick label again.
    axes.set_title(plain(title), fontsize=FONT_SIZE + 1, y=1)
    axes.tick_params(labelsize=FONT_SIZE - 1, length=2.5)
    axes.spines[["top", "right"]].set_visible(False)
