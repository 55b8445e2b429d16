"""How much room text takes, so that figures and tables can be fitted before they are drawn or compiled."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from matplotlib.font_manager import FontProperties, findfont
from matplotlib.textpath import TextToPath

Measure = Callable[[str], float]  # the width of one line, in inches
LEADING = 1.25 / 72  # the height of a line in inches, for each point of its size


def measure(points: float, family: str | None = None) -> Measure:
    """For text of this size, by default in the font that matplotlib draws with."""
    path = findfont(FontProperties(family=[family] if family else None))
    return lambda text: points / 72 * sum(_advance(character, path) for character in text)


@cache
def _advance(character: str, path: str) -> float:
    """In ems. A character beyond ASCII counts as a whole one, since the font may lack it."""
    if not " " <= character <= "~":
        return 1
    font, sizes = FontProperties(fname=path, size=1), TextToPath()
    alone, between = (
        sizes.get_text_width_height_descent(text, font, False)[0] for text in ("II", f"I{character}I")
    )
    return between - alone


def pieces(word: str, inches: float, width: Measure) -> Iterator[str]:
    """A word as it is if it fits; otherwise in parts that do, which end at punctuation where possible."""
    if width(word) <= inches or len(word) == 1:
        yield word
        return
    parts = re.findall(r".*?(?:[-_/=,]|\.(?!\d))|.+", word)
    for part in parts if len(parts) > 1 else word:
        yield from pieces(part, inches, width)


def lines_of(text: str, inches: float, width: Measure) -> list[str]:
    """The text, broken into lines of at most this width."""
    lines = [""]
    for word in text.split():
        for index, piece in enumerate(pieces(word, inches, width)):
            longer = lines[-1] + " " * (index == 0 and lines[-1] != "") + piece
            if width(longer) <= inches or not lines[-1]:
                lines[-1] = longer
            else:
                lines.append(piece)
    return lines
