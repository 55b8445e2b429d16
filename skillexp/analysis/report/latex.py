"""summary.tex: a document that compiles alone, and that a paper can \\input."""

import unicodedata
from collections.abc import Iterable, Iterator

from skillexp.analysis.report.tables import TextTable

ROWS_PER_PAGE = 40
# After \begin{document}, LaTeX lets \@nodocument be \relax.
OPENING = r"""% Compile this file alone, or \input it in a document that loads booktabs and graphicx.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\skillexpend{}
\else
  \documentclass{article}
  \usepackage[margin=2cm]{geometry}
  \usepackage{booktabs,graphicx}
  \def\skillexpend{\end{document}}
  \begin{document}
\fi
"""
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


def document(tables: Iterable[TextTable]) -> str:
    return "\n".join([OPENING, *(line for table in tables for line in _floats(table)), r"\skillexpend", ""])


def _floats(table: TextTable) -> Iterator[str]:
    """A float for each page of rows, shrunk if it is wider than the text."""
    rows = table.rows
    for start in range(0, len(rows), ROWS_PER_PAGE):
        caption = f"{table.title}, continued." if start else f"{table.title}. {table.caption}"
        yield r"\begin{table}[htbp]\centering\small"
        yield rf"\caption{{{escape(caption)}}}\smallskip"
        yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        yield rf"\begin{{tabular}}{{{'l' * len(table.names)}{'r' * len(table.numbers)}}}\toprule"
        yield " & ".join(map(escape, table.header)) + r" \\ \midrule"
        yield from _rows(rows[start : start + ROWS_PER_PAGE])
        yield r"\bottomrule\end{tabular}}"
        yield r"\end{table}" + (r"\clearpage" if len(rows) > start + ROWS_PER_PAGE else "") + "\n"


def _rows(rows: list[tuple[str, ...]]) -> Iterator[str]:
    """The lines of a table's body. Rows with the same first cell show it once, with a gap above them."""
    has_groups = len({row[0] for row in rows}) < len(rows)
    for above, (first, *rest) in zip([None, *(row[0] for row in rows)], rows, strict=False):
        gap = "\\addlinespace\n" if has_groups and above not in (None, first) else ""
        yield gap + " & ".join(map(escape, ["" if first == above else first, *rest])) + r" \\"
