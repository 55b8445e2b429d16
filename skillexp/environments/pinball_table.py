"""A Pinball table, and reading one from the field's `.cfg` files."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from skillexp.csv_files import open_text
from skillexp.csv_files.numerals import parse_number
from skillexp.errors import InputError

MOST_CORNERS = 10_000
MOST_RADIUS = 0.25
FORMS = {
    "ball": "ball RADIUS",
    "target": "target X Y RADIUS",
    "start": "start X Y, with any further starts after it",
    "polygon": "polygon X Y X Y X Y …, with at least three corners",
}


class PinballTable(NamedTuple):
    """Points are (x, y) in the unit square. As on a screen, y runs downwards."""

    radius: float  # of the ball
    target: tuple[float, float, float]  # x, y and radius
    starts: np.ndarray  # [starts, 2]
    polygons: list[np.ndarray]  # each [corners, 2]

    def edges(self) -> np.ndarray:
        """[edges, 2, 2]: both ends of each side of a polygon, and of the square, which holds the ball in."""
        square = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
        sides = np.concatenate([_sides(corners) for corners in (square, *self.polygons)])
        return sides[(sides[:, 0] != sides[:, 1]).any(axis=1)]


def _sides(corners: np.ndarray) -> np.ndarray:
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)


def contains(corners: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Whether each of `points` [points, 2] is in a polygon: a ray from it crosses an odd number of sides."""
    (x, y), ((x0, y0), (x1, y1)) = points.T[:, :, None], _sides(corners).transpose(1, 2, 0)
    crossed = ((y0 > y) != (y1 > y)) & (((x - x0) * (y1 - y0) < (x1 - x0) * (y - y0)) == (y1 > y0))
    return crossed.sum(axis=1) % 2 == 1


def read_table(path: str | Path) -> PinballTable:
    """The table in a file of `ball`, `target`, `start` and `polygon` lines. `#` begins a comment."""
    found: dict[str, dict[int, np.ndarray]] = {keyword: {} for keyword in FORMS}
    corners = 0
    with open_text(path) as file:
        for line, text in enumerate(file, 1):
            if words := text.partition("#")[0].split():
                keyword, numbers = _parsed(words, f"{path}, line {line}")
                if keyword in ("ball", "target") and found[keyword]:
                    raise InputError(f"{path}, line {line}: there is a second {keyword}. Remove one.")
                found[keyword][line], corners = numbers, corners + len(numbers) // 2
                if corners > MOST_CORNERS:
                    raise InputError(f"{path} has more than {MOST_CORNERS:,} points. Simplify its polygons.")
    for keyword in ("ball", "target", "start"):
        if not found[keyword]:
            raise InputError(f"{path} has no {keyword}. Add a line: {FORMS[keyword]}.")
    ((radius,),), ((x, y, reach),) = (found[keyword].values() for keyword in ("ball", "target"))
    polygons = {line: numbers.reshape(-1, 2) for line, numbers in found["polygon"].items()}
    starts = np.concatenate(list(found["start"].values())).reshape(-1, 2)
    _check_places(path, starts, np.array([x, y]), reach, polygons)
    return PinballTable(float(radius), (float(x), float(y), float(reach)), starts, list(polygons.values()))


def _parsed(words: list[str], where: str) -> tuple[str, np.ndarray]:
    keyword = words[0].lower()
    if keyword not in FORMS:
        raise InputError(f"{where}: {words[0]!r:.40} is unknown. Begin it with {', '.join(FORMS)} or #.")
    numbers = np.empty(len(words) - 1)
    for place, word in enumerate(words[1:]):
        try:  # No number here reaches 1,000, so either mark begins the decimals.
            numbers[place] = parse_number(word.rstrip(",;").replace(",", "."), ".")
        except ValueError:
            raise InputError(f"{where}: {word!r:.40} is no number. Put spaces between numbers.") from None
    count, least = len(numbers), 6 if keyword == "polygon" else 2
    if not {"ball": count == 1, "target": count == 3}.get(keyword, count >= least and count % 2 == 0):
        raise InputError(f"{where} has {count} numbers. Write it as: {FORMS[keyword]}.")
    if keyword in ("ball", "target") and not 0 < numbers[-1] <= MOST_RADIUS:
        raise InputError(f"{where}: the radius must be above 0, and at most {MOST_RADIUS}.")
    # A polygon may stick out of the table, as some in the field's files do.
    if len(outside := numbers[np.abs(numbers - 0.5) > (1.5 if keyword == "polygon" else 0.5)]):
        raise InputError(f"{where}: {outside[0]:g} is off the table. Scale positions to lie from 0 to 1.")
    return keyword, numbers


def _check_places(
    path: str | Path, starts: np.ndarray, target: np.ndarray, reach: float, polygons: dict[int, np.ndarray]
) -> None:
    if (np.hypot(*(starts - target).T) < reach).any():
        raise InputError(f"{path}: a start lies in the target. Move one of them.")
    if (np.abs(starts - 0.5) == 0.5).any():
        raise InputError(f"{path}: a start lies on the table's edge. Move it inwards.")
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    rim = target + reach * np.column_stack([np.cos(turns), np.sin(turns)])
    for line, corners in polygons.items():
        if contains(corners, starts).any() or contains(corners, np.vstack([target, rim])).all():
            covered = "a start" if contains(corners, starts).any() else "the target"
            raise InputError(f"{path}, line {line}: this polygon covers {covered}. Move one of them.")
