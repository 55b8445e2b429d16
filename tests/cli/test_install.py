"""The package works when installed outside the checkout."""

import ast
import os
import re
import shutil
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from tests.cli.helpers import ROOT, SMALL, command

NEEDS_GIT = pytest.mark.skipif(not shutil.which("git"), reason="git is not on PATH")


def test_every_library_that_is_imported_is_declared():
    """The test extra and MLflow bring many more, so no other test would miss one."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [
        needs for name, needs in project["optional-dependencies"].items() if name not in ("test", "lint")
    ]
    declared = {
        re.match(r"[\w-]+", each)[0] for needs in (project["dependencies"], *extras) for each in needs
    }
    imported = set()
    for path in (*ROOT.glob("skillexp/**/*.py"), *ROOT.glob("hydra_plugins/**/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = (
                    [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
                )
                imported |= {name.partition(".")[0] for name in names}
    libraries, makers = imported - sys.stdlib_module_names - {"skillexp"}, packages_distributions()
    assert "numpy" in libraries
    assert not {name for name in libraries if declared.isdisjoint(map(str.lower, makers[name]))}


def wheel():
    command([sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", "source"])
    return str(next(Path("dist").glob("*.whl")))


def git_url():
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "All"]):
        command(["git", *identity, *arguments], cwd="source")
    return f"git+{Path('source').resolve().as_uri()}"


@pytest.mark.parametrize("package", [wheel, pytest.param(git_url, marks=NEEDS_GIT)])
def test_the_commands_work_once_installed(package, tmp_path):
    for name in ("skillexp", "hydra_plugins", "conf"):
        shutil.copytree(ROOT / name, f"source/{name}", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, "source")
    venv.create("env")
    programs = tmp_path / "env/bin"
    # This lends the present libraries, but not the checkout: .pth files in a lent folder are not read.
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    (site / "lent.pth").write_text(sysconfig.get_path("purelib"))
    flags = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    command([programs / "python", "-m", "pip", "install", *flags, package()])
    shutil.rmtree("source")

    def installed(program, *arguments):
        # Compiling once is enough.
        settings = {"PYTHONPATH": "", "NUMBA_DISABLE_JIT": str(int(package is git_url))}
        return command([programs / program, *arguments], env=os.environ | settings).stdout

    assert str(site) in installed("python", "-c", "import skillexp; print(skillexp)")
    # This method has the least to compile.
    assert "skillexp-analyze" in installed("skillexp-train", "-m", *SMALL, "method=primitive")
    installed("skillexp-analyze")
    assert "trial=worst" in installed("skillexp-replay", "--help")
    assert "--port" in installed("skillexp-ui", "--help")
    assert "hanoi,primitive" in Path("reports/summary.csv").read_text()
