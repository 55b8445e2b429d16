"""The report in Chromium, as a reader uses it."""

import re

import pytest

from skillexp.analysis.report.findings import findings
from skillexp.analysis.report.page import render_page
from skillexp.analysis.report.results import results_table
from skillexp.analysis.report.tables import text_tables
from skillexp.analysis.report.writing import all_pictures
from tests.analysis.helpers import every_kind_of_figure, frames_of, open_report, wait_for_panels

OVERPRINTED = """[...document.querySelectorAll('.role-axis-label')].flatMap(axis => {
    const shown = [...axis.children].filter(text => text.getAttribute('opacity') != '0');
    const boxes = shown.map(text => text.getBoundingClientRect());
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return shown.filter((_, i) => i && meet(boxes[i - 1], boxes[i])).map(text => text.textContent);
})"""
OPACITIES = "paths => paths.map(path => +path.getAttribute('opacity'))"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    frames = frames_of(every_kind_of_figure())
    parts = {"tables": [results_table(frames), *text_tables(frames)], "pictures": list(all_pictures(frames))}
    heading = {"experiment": "e", "command": "python analyze.py", "overview": "", "notes": []}
    path = tmp_path_factory.mktemp("page") / "report.html"
    path.write_text(render_page(frames, findings=findings(frames), **parts, **heading), "utf-8")
    return path


def test_each_score_is_defined_once_and_no_later_than_the_part_that_first_uses_it(report):
    text = re.sub(r"(?s)<(script|style).*?</\1>", "", report.read_text("utf-8"))
    parts = re.split(r"<figure|<section", text)
    for term in "Regret", "Return", "Normalised return", "Final return", "The interquartile mean":
        first = next(part for part in parts if term.lower().removeprefix("the ") in part.lower())
        assert f"<dfn>{term}</dfn>" in first and text.count(f"<dfn>{term}</dfn>") == 1


def test_a_reader_on_a_desk_and_then_on_a_phone(report, page):
    errors, requests = open_report(page, report)
    assert page.locator("body > :not(h1)").first.inner_text().startswith("graphwave wins, significantly, on")
    curves, table = page.locator("#learning_curves .plot"), page.locator("section", has_text="Steps to 90%")
    for width, columns in (1500, 3), (360, 1):
        page.set_viewport_size({"width": width, "height": 800})
        wait_for_panels(page)
        assert (
            len(set(curves.evaluate_all("plots => plots.map(plot => plot.getBoundingClientRect().x)")))
            == columns
        )
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.evaluate(OVERPRINTED) == []
        single_out_and_point(page, curves.first)
        sort_and_filter(table)
    names = table.locator("tbody tr").first.locator(".name")
    table.scroll_into_view_if_needed()
    before = [name.bounding_box()["x"] for name in names.all()]
    assert table.locator(".scroll").evaluate("box => (box.scrollLeft = 200, box.scrollLeft)") == 200
    assert [name.bounding_box()["x"] for name in names.all()] == pytest.approx(before, abs=1) and before[
        -1
    ] < 150

    commands = page.locator("#learning_curves pre")
    assert not commands.is_visible()
    page.emulate_media(media="print")
    assert commands.is_visible() and "python train.py method=graphwave" in commands.inner_text()
    assert curves.first.locator("svg").is_visible()
    assert (errors, requests) == ([], [page.url])


def single_out_and_point(page, plot):
    lines = plot.locator(".role-scope .mark-line path")
    page.locator("#methods button", has_text="louvain").click()
    assert sorted(lines.evaluate_all(OPACITIES)) == [0.12, 1]
    assert (
        page.locator("tr.faded", has_text="graphwave").count()
        and not page.locator("tr.faded[data-family=louvain]").count()
    )
    plot.scroll_into_view_if_needed()
    end = plot.locator(".role-scope .mark-line path[opacity='1']").bounding_box()
    page.mouse.move(end["x"] + end["width"] - 3, end["y"] + end["height"] / 2)
    page.locator("#tip", has_text="louvain").wait_for()
    assert page.locator("#tip").inner_text() == "louvain\n4.5 ± 0.29 after 200 steps"
    page.locator("#show-all").click()
    assert lines.evaluate_all(OPACITIES) == [1, 1] and page.locator("#tip").is_hidden()


def sort_and_filter(table):
    def regrets():
        column = table.locator("th").all_text_contents().index("Regret") + 1
        return [
            float(text.split()[0])
            for text in table.locator(f"tr:not([hidden]) td:nth-child({column})").all_text_contents()
        ]

    everything = regrets()
    for descending in False, True:
        table.locator("th", has_text="Regret").dispatch_event("click")
        assert regrets() == sorted(everything, reverse=descending)
    table.locator("input").fill("LOUVAIN maze")
    assert (
        regrets() == [0.55] * 10 and table.locator("output").text_content() == f"10 of {len(everything)} rows"
    )
    table.locator("input").fill("")
