"""Every test runs without the user's MLflow settings, with telemetry off, and in a folder of its own."""

import gc
import os
import shutil
import signal

import pytest

from skillexp.tracking.store import ENVIRONMENT, open_store, sqlite_uri

for name in [name for name in os.environ if name.startswith(("MLFLOW_", "HYDRA_"))]:
    del os.environ[name]
os.environ.update(ENVIRONMENT, NO_PROXY="127.0.0.1", no_proxy="127.0.0.1")
# Otherwise OpenBLAS's idle threads spin, for half a second in each command that a test starts.
os.environ["OPENBLAS_THREAD_TIMEOUT"] = "4"
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell has its background jobs ignore Ctrl-C.
gc.set_threshold(200_000, 20, 20)  # as the commands do: the libraries' objects make each collection slow


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def _program(name):
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not on PATH")
    return path


@pytest.fixture(scope="session")
def pdflatex():
    return _program("pdflatex")


@pytest.fixture
def page():
    """A Chromium page that can reach only local files and 127.0.0.1."""
    chromium = _program("chromium")
    from playwright.sync_api import sync_playwright

    flags = [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--disable-quic",
        "--no-proxy-server",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        yield browser.new_page(viewport={"width": 1500, "height": 1000})
        browser.close()


@pytest.fixture(scope="session")
def _empty_database(tmp_path_factory):
    open_store(sqlite_uri(path := tmp_path_factory.mktemp("empty") / "mlflow.db"), create=True)
    return path


@pytest.fixture
def empty_store(_empty_database, own_folder):
    """The default store, without the two seconds that it takes to make one."""
    shutil.copy(_empty_database, "mlflow.db")


@pytest.fixture(scope="session")
def main_job(tmp_path_factory):
    """A folder in which the README's first command has run. Copy it before changing it."""
    from tests.cli.helpers import train

    folder = tmp_path_factory.mktemp("main_job")
    train("-m", "domain=hanoi,four_rooms", "method=graphwave,louvain", cwd=folder)
    return folder
