import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy import stats

import skillexp
from skillexp.compiled import below, new_stream, uniform


def test_the_stream_is_splitmix64():
    # The algorithm's first output from the seed 0.
    assert uniform(np.zeros(1, np.uint64)) == (0xE220A8397B1DCDAF >> 11) / 2**53


def test_draws_are_uniform():
    stream = new_stream(np.random.default_rng(0))
    assert stats.kstest([uniform(stream) for _ in range(5000)], "uniform").pvalue > 0.001
    counts = np.bincount([below(stream, 7) for _ in range(5000)])
    assert len(counts) == 7
    assert stats.chisquare(counts).pvalue > 0.001


def test_editing_a_callee_in_another_file_recompiles_its_caller(tmp_path):
    package = tmp_path / "skillexp"
    package.mkdir()
    (package / "__init__.py").touch()
    shutil.copy(Path(skillexp.__file__).with_name("compiled.py"), package)
    header = "from skillexp.compiled import hot\n"
    (package / "caller.py").write_text(header + "from skillexp.callee import f\n@hot\ndef g(): return f()")
    command = [sys.executable, "-B", "-c", "from skillexp.caller import g; print(g())"]
    for value in "12":
        (package / "callee.py").write_text(f"{header}@hot\ndef f(): return {value}")
        assert (
            subprocess.check_output(command, env=os.environ | {"PYTHONPATH": "."}, text=True).strip() == value
        )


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
