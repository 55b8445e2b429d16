"""Numbers as people and spreadsheets write them, such as -0.25, -0,25, 25% and 1/4."""

import re
from collections.abc import Iterable
from math import isfinite, nan

# In 1,234 and 1.234 the mark may group thousands or begin the decimals.
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")


def decimal_mark(texts: Iterable[str], delimiter: str) -> str | None:
    """The decimal mark of a column with these cells, or None if neither they nor the delimiter show it."""
    plain = "".join(text for text in texts if not _GROUPED.fullmatch(text.replace("−", "-").rstrip("% ")))
    return "," if "," in plain else "." if "." in plain or delimiter != ";" else None


def parse_number(text: str, decimal: str | None) -> float:
    """The value of a cell in a column with this decimal mark. A ValueError says how to correct it."""
    digits = text.replace("−", "-").removesuffix("%").strip()
    if (grouped := _GROUPED.fullmatch(digits)) and grouped[1] != decimal:
        raise ValueError(
            f"The '{grouped[1]}' may mark thousands or decimals. Leave it out, or add a decimal 0."
        )
    numerator, slash, denominator = digits.replace(",", ".").partition("/")
    try:
        value = float(numerator) / (float(denominator) if slash else 1) / (100 if text.endswith("%") else 1)
    except ValueError, ZeroDivisionError:
        value = nan
    if not isfinite(value):
        raise ValueError("Write a number, such as -0.5, with no unit or thousands separator.")
    return value
