import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from skillexp.compiled import draw_index, new_stream, uniform


def test_the_stream_is_splitmix64():
    # The algorithm's first output from the seed 0.
    assert uniform(np.zeros(1, np.uint64)) == (0xE220A8397B1DCDAF >> 11) / 2**53


def test_draws_are_uniform():
    stream = new_stream(np.random.default_rng(0))
    assert stats.kstest([uniform(stream) for _ in range(5000)], "uniform").pvalue > 0.001
    counts = np.bincount([draw_index(stream, 7) for _ in range(5000)])
    assert len(counts) == 7
    assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize(
    ("use", "definition"), [("f()", "@hot\ndef f(): return {}"), ("f", "f = {}")], ids=["callee", "constant"]
)
def test_editing_an_imported_module_recompiles_a_kernel(tmp_path, use, definition):
    header = "from skillexp.compiled import hot\n"
    (tmp_path / "caller.py").write_text(f"{header}from other import f\n@hot\ndef g(): return {use}")
    command = [sys.executable, "-B", "-c", "from caller import g; print(g())"]
    for value in "12":
        (tmp_path / "other.py").write_text(header + definition.format(value))
        assert subprocess.check_output(command, text=True).strip() == value


def test_the_same_code_gives_the_same_result_without_the_compiler():
    code = (
        "from skillexp import *; print(run(domains.hanoi(3), 'louvain', trials=1, training=Training(4),"
        "skills=Skills('macro_q'), agent=Agent(n_step=True)).first.values.tolist())"
    )
    compiled, plain = (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"NUMBA_DISABLE_JIT": flag})
        for flag in "01"
    )
    assert compiled == plain
