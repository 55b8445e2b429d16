"""The room that a paper has for a figure or a table, in inches. This does not import matplotlib."""

from skillexp.rules import Rule, number

# Those of LaTeX's two-column article, which are a little less than most conferences allow.
WIDTHS = {"column": 3.17, "page": 6.48}
TALLEST = 7.0  # leaves room for a caption on that article's page

_INCHES = number("inches from 3 to 20", lambda value: 3 <= value <= 20)
WIDTH = Rule(f"column, page, or {_INCHES.words}", lambda value: value in list(WIDTHS) or _INCHES.holds(value))


def inches_of(width: str | float) -> float:
    return WIDTHS[width] if isinstance(width, str) else width
