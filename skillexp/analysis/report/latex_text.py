"""Any text as LaTeX sets it in a table: escaped, measured and wrapped."""

import unicodedata
from functools import cache, lru_cache

from skillexp.plots.text import lines_of, measure, pieces

POINTS = 8
# Computer Modern's 8 pt is 6% wider than its 10 pt scaled down, and bold adds 15%. Times is narrower.
_WIDER, _BOLD = 1.08, 1.15
ESCAPES = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",  # at the start of a row, these two would be arguments of \\
    "*": "{*}",
    "-": "-{}",
    "±": r"$\pm$",
    "−": "$-$",
    "∞": r"$\infty$",
    "–": "--",
    "’": "'",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "ł": r"\l{}",
}
GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi".split()  # noqa: SIM905
ESCAPES |= {chr(ord("α") + index): f"$\\{letter}$" for index, letter in enumerate(GREEK)}
ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def escape(text: str) -> str:
    """`text` for pdflatex's default fonts. A character that they lack is given by its code point."""
    return "".join(map(_escape_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def _escape_character(character: str) -> str:
    if character in ESCAPES or " " <= character <= "~":
        return ESCAPES.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isascii() and parts[1:] in ACCENTS:
        return f"\\{ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"(U+{ord(character):04X})"


@lru_cache(maxsize=2**14)
def text_width(text: str, bold: bool = False) -> float:
    """In inches, and rather too much than too little."""
    return sum(map(_character_width, unicodedata.normalize("NFC", text))) * (_BOLD if bold else 1)


@cache
def _character_width(character: str) -> float:
    """Matplotlib comes with Computer Modern, but its file has other signs where LaTeX needs a command."""
    written = _escape_character(character)
    stand_in = {"_": "c", "±": "+", "−": "+", "-": "-", "[": "["}.get(character, "M")
    return _WIDER * measure(POINTS, "cmr10")(
        written if written == character or written.startswith("(U+") else stand_in
    )


def line_count(text: str, inches: float, indent: float = 0) -> int:
    return 1 if text_width(text) <= inches else len(lines_of(text, inches - indent, text_width))


def wrapping(text: str, inches: float) -> str:
    """The text escaped, with places to break each word that is wider than a line."""
    words = unicodedata.normalize("NFC", text).split()
    return " ".join(r"\allowbreak{}".join(map(escape, pieces(word, inches, text_width))) for word in words)
