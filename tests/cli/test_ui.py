"""The MLflow UI, in Chromium, on a folder that has moved."""

import re
import shutil
import socket
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.cli.helpers import client_of, command, runs_of, serving

UI = [sys.executable, "-c", "from skillexp.cli.ui import main; main()"]
NAMES = ["hanoi graphwave", "hanoi louvain", "four_rooms graphwave", "four_rooms louvain"]


def test_the_ui_opens_on_the_runs_and_shows_their_curves_and_pictures(main_job, page):
    folder = shutil.copytree(main_job, Path("moved").resolve())
    expect.set_options(timeout=60_000)
    page.set_default_timeout(60_000)
    page.route("**/mlflow/assistant/**", lambda route: route.abort())  # It looks for other programs.
    with (
        open("log", "w") as log,
        serving(UI, cwd=folder, stdout=log),
    ):
        link = re.search(r"http://127\.0\.0\.1:\S+", Path("log").read_text())[0]
        page.goto(link)
        for name in NAMES:
            expect(page.get_by_role("link", name=name)).to_be_visible()
        cells = page.locator('.ag-cell[col-id="metrics.`regret`"]')
        expect(cells.first).to_be_in_viewport()
        regrets = [run.data.metrics["regret"] for run in runs_of(client_of(folder))]
        assert sorted(map(float, cells.all_inner_texts())) == pytest.approx(sorted(regrets))

        page.locator(".ag-header-select-all input:visible").first.check()
        page.get_by_role("button", name="Compare").click()
        expect(page.get_by_text("Comparing 4 Runs")).to_be_visible()
        page.get_by_role("link", name="eval/return", exact=True).click()
        expect(page.locator(".scatterlayer .js-line").nth(3)).to_be_attached()
        lines = page.evaluate(
            "document.querySelector('.js-plotly-plot').data.map(line => [line.name, line.y.length])"
        )
        assert {name for name in NAMES for label, points in lines if name in label and points == 100} == set(
            NAMES
        )

        page.goto(link)
        page.get_by_role("link", name=NAMES[0]).click()
        page.get_by_role("tab", name="Artifacts").click()
        for picture in ("curve.png", "hierarchy.png"):
            with page.expect_response(re.compile(f"get-artifact.*{picture}")) as fetched:
                page.get_by_text(picture, exact=True).first.click()
            assert fetched.value.ok
            expect(page.get_by_text(re.compile(f"moved/mlruns/.*{picture}"))).to_be_visible()
            page.wait_for_function("[...document.images].some(image => image.naturalWidth > 400)")


def test_a_port_that_cannot_be_used_is_named(main_job):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port in (taken.getsockname()[1], 99999):
            done = command([*UI, "--port", str(port)], cwd=main_job, status=1)
            assert done.stderr.startswith("Error: ") and "--port" in done.stderr
            assert "http" not in done.stdout
