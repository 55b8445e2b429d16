"""The hash of a module follows its imports."""

import sys

import pytest

from tests.cli.helpers import command, write

IMPORTS = {
    "constant": "from constant import SIZE",
    "late": "def find():\n    import numpy, late as other",
    "inline": "if True: import os; import inline",
    "named": "import importlib; importlib.import_module('named')",
    "kit/__init__": "from kit.deep import (  # the (only) one\n    nothing,\n    part,\n)",
    "kit/deep/part": "",
    "kit/beside": "",
    "loose/part": "from loose import \\\n    part",
}


def digest_of(module):
    script = f"from skillexp.source import source_digest; print(source_digest({module!r}))"
    return command([sys.executable, "-c", script]).stdout


@pytest.mark.parametrize("edited", [*IMPORTS, "mine", "unused"])
def test_an_edit_counts_if_the_module_is_imported(edited):
    for name in [*IMPORTS, "unused"]:
        write(f"{name}.py", "SIZE = 1\n")
    write("kit/deep/part.py", "from .. import beside\nimport mine\n")
    write("mine.py", "\n".join(IMPORTS.values()))
    before = digest_of("mine")
    with open(f"{edited}.py", "a") as file:
        file.write("\nSIZE = 2\n")
    assert (digest_of("mine") == before) == (edited == "unused")


def test_libraries_and_line_endings_do_not_count(tmp_path):
    write("mine.py", "import sys\nsys.path.append('site-packages')\nimport library\n")
    digests = []
    for version, ending in enumerate([b"\n", b"\r\n"]):
        write("site-packages/library.py", f"VERSION = {version}")
        (tmp_path / "mine.py").write_bytes(ending.join((tmp_path / "mine.py").read_bytes().splitlines()))
        script = "import mine, skillexp.source as source; print(source.source_digest('mine'))"
        digests.append(command([sys.executable, "-c", script]).stdout)
    assert digests[0] == digests[1]
