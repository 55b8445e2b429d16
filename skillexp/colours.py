"""The colour of each method, as "#rrggbb". Only the standard library is imported.

Distances and lightness are measured in Oklab (Ottosson 2020), a space in which equal steps look about equal.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice, product
from math import dist, hypot
from zlib import crc32

# From the colour-blind safe palettes of Okabe and Ito, and of Paul Tol.
BUILT_IN = {
    "graphwave": "#d55e00",
    "louvain": "#0072b2",
    "auto": "#009e73",
    "leiden": "#56b4e9",
    "label_propagation": "#e69f00",
    "edge_betweenness": "#882255",
    "node_betweenness": "#332288",
    "eigenoptions": "#999933",
    "covering": "#44aa99",
    "random": "#cc79a7",
    "file": "#117733",
    "primitive": "#777777",
}
SPARE_COLOURS = 8  # among which the name of a user's method picks
TWINS = 0.1  # Two lines whose colours are closer than this are hard to tell apart.
LIGHTEST, DARKEST = 0.8, 0.36  # the range of lightness that reads as a colour on white

Triple = Sequence[float]
_CONES_FROM_RGB = (
    (0.4122215, 0.5363325, 0.0514460),
    (0.2119035, 0.6806995, 0.1073970),
    (0.0883025, 0.2817188, 0.6299787),
)
_LAB_FROM_CONES = (
    (0.2104543, 0.7936178, -0.0040720),
    (1.9779985, -2.4285922, 0.4505937),
    (0.0259040, 0.7827718, -0.8086758),
)


def method_colour(name: str) -> str:
    """A method's colour, from its name alone. That of a user's method is far from every built-in one."""
    return BUILT_IN.get(name) or _spare()[crc32(name.encode()) % SPARE_COLOURS]


def method_colours(names: Iterable[str], chosen: Mapping[str, str] | None = None) -> dict[str, str]:
    """The colours of methods that are shown together, of which the user has `chosen` some.

    Each has its `method_colour`, but a user's method gives way if that is a near twin of another's.
    """
    names, chosen = sorted(set(names)), chosen or {}
    colours = {name: BUILT_IN[name] for name in names if name in BUILT_IN} | dict(chosen)
    for name in names:
        if name not in colours and _gap(method_colour(name), colours.values()) >= TWINS:
            colours[name] = method_colour(name)
    for name in names:
        if name not in colours:
            taken = list(colours.values())
            free = (colour for colour in _spare() if _gap(colour, taken) >= TWINS)
            colours[name] = next(chain(free, _far_from(taken)))
    return colours


def ramp(colour: str, count: int) -> list[str]:
    """`count` shades of a colour, from light to dark."""
    if count == 1:
        return [colour]
    reach = min(1, 0.3 + count / 7) * (LIGHTEST - DARKEST)  # A few shades stay near the middle.
    lightest = (LIGHTEST + DARKEST + reach) / 2
    return [_with_lightness(colour, lightest - reach * step / (count - 1)) for step in range(count)]


def _with_lightness(colour: str, lightness: float) -> str:
    """The colour, mixed with as much white or black as brings it nearest to this lightness."""
    channels, end = bytes.fromhex(colour[1:]), 255 * (lightness > _oklab(colour)[0])
    mixes = (_hex(round(part + (end - part) * share / 200) for part in channels) for share in range(201))
    return min(mixes, key=lambda mix: abs(_oklab(mix)[0] - lightness))


@cache
def _spare() -> list[str]:
    return list(islice(_far_from(BUILT_IN.values()), SPARE_COLOURS))


def _far_from(taken: Iterable[str]) -> Iterator[str]:
    """Colours without end, each as far as can be from those taken and those before it."""
    grid = map(_hex, product(range(0, 256, 36), repeat=3))
    taken = list(taken)
    gaps = {colour: _gap(colour, taken) for colour in grid if _suits_a_line(colour)}
    while True:
        yield (farthest := max(gaps, key=gaps.__getitem__))
        gaps = {colour: min(gap, _gap(colour, [farthest])) for colour, gap in gaps.items()}


def _suits_a_line(colour: str) -> bool:
    """Neither pale, nor nearly black, nor glaring."""
    lightness, *hue = _oklab(colour)
    return DARKEST <= lightness <= 0.74 and hypot(*hue) <= 0.22


def _gap(colour: str, others: Iterable[str]) -> float:
    """The distance to the nearest of the others."""
    return min((dist(_oklab(colour), _oklab(other)) for other in others), default=1)


@cache
def _oklab(colour: str) -> Triple:
    """Lightness from 0 to 1, then green to red, then blue to yellow."""
    shares = [part / 255 for part in bytes.fromhex(colour[1:])]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in shares]
    return _times(_LAB_FROM_CONES, [cone ** (1 / 3) for cone in _times(_CONES_FROM_RGB, linear)])


def _times(matrix: Sequence[Triple], vector: Triple) -> Triple:
    return [sum(a * b for a, b in zip(row, vector, strict=True)) for row in matrix]


def _hex(channels: Iterable[int]) -> str:
    return "#" + bytes(channels).hex()
