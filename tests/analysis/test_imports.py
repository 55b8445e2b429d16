import re
from pathlib import Path

import pytest

import skillexp

LAYERS = ["plots", "analysis.runs", "analysis.statistics", "analysis.report"]


@pytest.mark.parametrize("index", range(len(LAYERS) - 1))
def test_no_package_imports_a_later_one(index):
    files = list(Path(skillexp.__file__).parent.joinpath(*LAYERS[index].split(".")).glob("*.py"))
    imported = {
        name for file in files for name in re.findall(r"from skillexp\.(\S+)", file.read_text("utf-8"))
    }
    assert files and not [name for name in imported if name.startswith(tuple(LAYERS[index + 1 :]))]
