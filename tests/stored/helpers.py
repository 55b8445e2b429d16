import importlib
import linecache
import sys
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from unittest.mock import patch
from uuid import uuid4

import skillexp as sx

QUICK = {"trials": 3, "training": sx.Training(epochs=6), "threads": 1}


def logged(domain, method, **settings):
    """A result, and the id of its run."""
    result = sx.run(domain, method, **QUICK | settings)
    return result, sx.log({"mine": result})["mine"]


def stored_files(run_id):
    (folder,) = Path("mlruns").glob(f"*/{run_id}/artifacts")
    return folder


@contextmanager
def own_module(name, text):
    """A module of the user's in the current folder, as a new session would import it."""
    Path(f"{name}.py").write_text(text)
    importlib.invalidate_caches()
    with (
        patch.object(sys, "path", [str(Path.cwd()), *sys.path]),
        patch.object(sys, "dont_write_bytecode", True),
    ):
        try:
            yield importlib.import_module(name)
        finally:
            sys.modules.pop(name, None)


@contextmanager
def notebook():
    """A function that runs a cell as IPython does: in `__main__`, with its source in `linecache` alone."""

    def run_cell(text):
        name = f"<cell {uuid4()}>"
        linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
        exec(compile(text, name, "exec"), vars(main))
        return main

    before, main = sys.modules["__main__"], ModuleType("__main__")
    sys.modules["__main__"] = main
    try:
        yield run_cell
    finally:
        sys.modules["__main__"] = before
