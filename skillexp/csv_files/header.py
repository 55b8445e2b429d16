"""Finding a CSV file's header, and with it the delimiter."""

import csv
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

from skillexp.csv_files.writing import unguarded
from skillexp.errors import InputError

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # lines


def find_header(file: TextIO, path: str | Path, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line, delimiter and names. Titles and notes may stand above it."""
    missing = list(required)
    for line, text in enumerate(islice(file, HEADER_WITHIN), 1):
        for delimiter in DELIMITERS:
            cells = next(
                csv.reader([text[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
            )
            header = [re.sub(r"[\s-]+", "_", unguarded(cell).lower()) for cell in cells]
            missing = min(missing, [name for name in required if name not in header], key=len)
            if missing or not any(header):
                continue
            if twice := [name for name in header if name and header.count(name) > 1]:
                raise InputError(f"{path}, line {line}: two columns are named {twice[0]}. Remove one.")
            while not header[-1]:
                header.pop()
            return line, delimiter, header
    raise InputError(f"{path} has no column {missing[0]}. It needs a header with {', '.join(required)}.")
