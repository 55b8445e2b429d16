"""results.tex and summary.tex: documents that compile alone, and that a paper can \\input.

Tables are set at 8 pt and fitted by measuring their text. Long names wrap, columns that do not fit go into a
second block under the first, and what does not fit on a page goes into another float.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from skillexp.analysis.report.cells import BEST, TIED, TextTable
from skillexp.analysis.report.latex_text import POINTS, escape, line_count, text_width, wrapping
from skillexp.plots.sizes import TALLEST, WIDTHS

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
MARKS = {BEST: r"\textbf", TIED: r"\underline"}
_LINE, _GAP = 9.5 / 72, 6 / 72  # inches: the height of a line, and the space between two columns
_RULES = 0.25  # what a block's rules, and the space under it, add to its height
_NAMES_SHARE = 0.42  # of the width, which names may take if the numbers need the rest
_MOST_WAITING = 4  # floats of one table; LaTeX can hold back only 52 in all
_INDENT = 0.1  # of a name's further lines
_LONGEST_WORD = 0.8  # inches; a longer word of a heading is broken


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    marks: Sequence[str]
    inches: float
    is_name: bool
    turned: bool = False  # whether its heading reads upwards

    @property
    def heading_inches(self) -> float:
        """The length of the heading's lines. A turned one has room for two."""
        if not self.turned:
            return self.inches
        lengths = (text_width(self.heading) * (tenths / 10) for tenths in range(5, 11))
        whole = max(map(text_width, self.heading.split()), default=0)
        return next(inches for inches in lengths if inches >= whole and line_count(self.heading, inches) <= 2)

    @property
    def heading_height(self) -> float:
        return self.heading_inches if self.turned else _LINE * line_count(self.heading, self.inches)


class Block(NamedTuple):
    """Some rows of some columns: one tabular."""

    columns: Sequence[Column]
    rows: range
    inches: float  # its height


def results_document(layouts: Iterable[TextTable], inches: float) -> str:
    """One table from its several forms: that which is in the fewest pieces, and among those the plainest."""

    def cost(fit: tuple[TextTable, bool, list[list[Block]]]) -> tuple[int, ...]:
        table, turned, floats = fit
        blocks = sum(map(len, floats))  # Two read better than turned headings do.
        return len(floats), max(blocks, 2), "Method" not in table.names, turned, blocks

    fits = [(table, turned, _fit(table, inches, turned)) for table in layouts for turned in (False, True)]
    table, _, floats = min(fits, key=cost)
    return _document(_floats(table, floats, inches, label="tab:results"))


def document(tables: Iterable[TextTable]) -> str:
    """Tables as wide as a page. In a document whose text is narrower, they shrink."""
    inches = WIDTHS["page"]
    lines = (line for table in tables for line in _floats(table, _fit(table, inches), inches, shrink=True))
    return _document(lines)


def _document(lines: Iterable[str]) -> str:
    return "\n".join([OPENING, *lines, r"\skillexpend", ""])


def _fit(table: TextTable, inches: float, turned: bool = False) -> list[list[Block]]:
    """The blocks of each float."""
    # A caption is set in the document's own size, which is about a third larger.
    caption = 1.3 * line_count(f"Table 1: {table.title}. {table.caption}", inches / 1.3)
    room = max(TALLEST + 0.5 - _LINE * (caption + line_count(table.note, inches)), TALLEST / 2)
    floats: list[list[Block]] = [[]]
    for columns in _column_groups(table, inches, turned):
        for block in _blocks(columns, room):
            if floats[-1] and sum(other.inches for other in floats[-1]) + block.inches > room:
                floats.append([])
            floats[-1].append(block)
    return floats


def _column_groups(table: TextTable, inches: float, turned: bool) -> Iterator[list[Column]]:
    """The columns of numbers in groups that fit, each behind the columns of names."""
    blank = [""] * len(table.rows)
    numbers = []
    for heading, cells in table.numbers.items():
        marks = table.marks.get(heading, blank)
        widest = max(
            text_width(cell, bold=mark == BEST) for cell, mark in set(zip(cells, marks, strict=True))
        )
        word = min(max(map(text_width, heading.split()), default=0), _LONGEST_WORD)
        head = 2 * _LINE if turned else max(word, text_width(heading) / 3)
        numbers.append(Column(heading, cells, marks, max(widest, head), False, turned))
    names = [
        Column(heading, cells, blank, max(map(text_width, {heading, *cells})), True)
        for heading, cells in table.names.items()
    ]
    room = max(_NAMES_SHARE * inches, inches - _total(numbers))
    for count, column in enumerate(sorted(names, key=lambda column: column.inches)):  # Short ones stay whole.
        share = min(column.inches, room / (len(names) - count) - _GAP)
        names[names.index(column)], room = column._replace(inches=share), room - share - _GAP
    groups: list[list[Column]] = [[]]
    for column in numbers:
        if groups[-1] and _total([*names, *groups[-1], column]) > inches + _GAP:
            groups.append([])
        groups[-1].append(column._replace(inches=min(column.inches, inches - _total(names))))
    for group in groups:  # Headings get the room that is left.
        spare = max(0, inches - _total([*names, *group])) / len(group)
        yield names + [
            c._replace(inches=max(c.inches, min(c.inches + spare, text_width(c.heading)))) for c in group
        ]


def _total(columns: Iterable[Column]) -> float:
    return sum(column.inches + _GAP for column in columns)


def _blocks(columns: Sequence[Column], room: float) -> Iterator[Block]:
    """All the rows of these columns, in blocks that are at most `room` high."""
    head = _RULES + max(column.heading_height for column in columns)
    names, start, height = [column for column in columns if column.is_name], 0, head
    for row in range(count := len(columns[0].cells)):
        lines: float = max(line_count(column.cells[row], column.inches, _INDENT) for column in names)
        lines += 0.5 * _begins_group(columns, row)
        if row > start and height + lines * _LINE > room:
            yield Block(columns, range(start, row), height)
            start, height = row, head
        height += lines * _LINE
    yield Block(columns, range(start, count), height)


def _begins_group(columns: Sequence[Column], row: int) -> bool:
    """Rows with the same first name make a group, where there is a second name to tell them apart."""
    return columns[1].is_name and row > 0 and columns[0].cells[row] != columns[0].cells[row - 1]


def _floats(
    table: TextTable, floats: Sequence[Sequence[Block]], inches: float, label: str = "", shrink: bool = False
) -> Iterator[str]:
    kind = "table*" if inches > WIDTHS["page"] * 0.6 else "table"
    for number, blocks in enumerate(floats):
        caption = f"{table.title}, continued." if number else f"{table.title}. {table.caption}"
        yield rf"\begin{{{kind}}}[htbp]\centering"
        yield rf"\caption{{{escape(caption)}}}" + rf"\label{{{label}}}" * (label != "" and number == 0)
        yield rf"\smallskip\fontsize{{{POINTS}}}{{9.5}}\selectfont\setlength{{\tabcolsep}}{{3pt}}"
        for block in blocks:
            yield from [r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"] * shrink
            yield from _tabular(block)
            yield r"\end{tabular}" + "}" * shrink + r"\par\smallskip"
        if table.note:
            yield rf"{{\raggedright {wrapping(table.note, inches)}\par}}"
        yield rf"\end{{{kind}}}" + r"\clearpage" * (number % _MOST_WAITING == _MOST_WAITING - 1) + "\n"


def _tabular(block: Block) -> Iterator[str]:
    columns, rows, _ = block
    sides = "".join("l" if column.is_name else "r" for column in columns)
    yield r"\begin{tabular}{@{}" + sides + r"@{}}\toprule"
    yield " & ".join(map(_heading, columns)) + r" \\ \midrule"
    for row in rows:
        cells = [_cell(column, row) for column in columns]
        if row > rows.start and _begins_group(columns, row):
            yield r"\addlinespace"
        elif row > rows.start and columns[1].is_name:
            cells[0] = ""
        yield " & ".join(cells) + r" \\"
    yield r"\bottomrule"


def _cell(column: Column, row: int) -> str:
    text = column.cells[row]
    if column.is_name:
        return _boxed(text, column.inches, "t", rf"\raggedright\hangindent{_INDENT}in", _INDENT)
    if mark := column.marks[row]:
        mean, space, error = text.partition(" ")
        return f"{MARKS[mark]}{{{escape(mean)}}}{space}{escape(error)}"
    return escape(text)


def _heading(column: Column) -> str:
    ragged = r"\raggedright" if column.is_name or column.turned else r"\raggedleft"
    text = _boxed(column.heading, column.heading_inches, "b", ragged)
    return rf"\rotatebox{{90}}{{{text}}}" if column.turned else text


def _boxed(text: str, inches: float, side: str, shape: str, indent: float = 0) -> str:
    """The text on one line, or else in a box whose top (t) or bottom (b) line is level with the row."""
    if text_width(text) <= inches:
        return escape(text)
    return rf"\parbox[{side}]{{{inches:.3f}in}}{{{shape}\strut {wrapping(text, inches - indent)}\strut}}"
