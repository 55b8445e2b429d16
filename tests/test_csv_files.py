import csv
import random

import numpy as np
import pytest

from skillexp.csv_files import read_csv, write_csv
from skillexp.errors import InputError


def test_text_is_guarded_and_numbers_are_not(tmp_path):
    row = ["=1+1", "+a", "-a", "@a", "\t=a", "-1+1", "-1", -1.5, np.float64(-2), None, np.nan, "a=b"]
    write_csv(tmp_path / "out.csv", ["=name"], [row])
    assert list(csv.reader((tmp_path / "out.csv").read_text().splitlines())) == [
        ["'=name"],
        ["'=1+1", "'+a", "'-a", "'@a", "'\t=a", "'-1+1", "-1", "-1.5", "-2.0", "", "", "a=b"],
    ]


def test_any_text_comes_back_as_it_was_written(tmp_path):
    rng = random.Random(0)
    texts = ["".join(rng.choices("'=+-@\",;\n 1.é", k=rng.randint(1, 5))).strip() for _ in range(3000)]
    write_csv(tmp_path / "out.csv", ["state", "number"], [(text, 1) for text in texts])
    assert read_csv(tmp_path / "out.csv").column("state") == texts


@pytest.mark.parametrize(
    ("delimiter", "cells", "expected"),
    [
        (",", ["1.125", "2"], [1.125, 2]),
        (";", ["1,125", "0,5"], [1.125, 0.5]),
        (";", ["1.125", "0.5"], [1.125, 0.5]),
        (";", ["1E-03", "12,5 %"], [0.001, 0.125]),
        (";", ["1,125", "2"], None),
        (";", ["1.125", "2"], None),
        (";", ["1.125", "0,5"], None),
        ("\t", ["1,125", "0.5"], None),
    ],
)
def test_a_mark_before_three_digits_is_decimal_only_if_the_column_shows_it(
    tmp_path, delimiter, cells, expected
):
    (tmp_path / "in.csv").write_text("".join(f"state{delimiter}{cell}\n" for cell in ["x", *cells]))
    file = read_csv(tmp_path / "in.csv", ["state", "x"])
    if expected is None:
        with pytest.raises(InputError, match=r"line 2: .* thousands or decimals"):
            file.numbers("x")
    else:
        assert file.numbers("x").tolist() == expected
