import csv
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skillexp.analysis import load_results
from skillexp.analysis.report import figures, latex, selection
from skillexp.analysis.report.latex_text import escape
from skillexp.analysis.report.tables import text_tables
from skillexp.analysis.report.writing import write_report
from tests.analysis.helpers import compiled, frames_of, made_run, open_report, texts_of
from tests.cli.helpers import analyze

AWKWARD = ["=1+1", "<b>a&b</b>", "_x_y", 'it\'s "so"', r"$\frac$ 5% #1 ~^{", "[1]*", "Žabkar λ"]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    out = tmp_path_factory.mktemp("awkward")
    runs = [made_run([0.1, 0.3], method=name, domain=domain) for name in AWKWARD for domain in AWKWARD[4:6]]
    write_report(runs, out, AWKWARD[3], experiment="<i>one</i>", command="analyze '<u>'")
    return out


@pytest.fixture(scope="module")
def analysed(main_job, tmp_path_factory):
    folder = shutil.copytree(main_job, tmp_path_factory.mktemp("analysed") / "moved")
    return folder, analyze("figure.width=column", "names={hanoi:Towers of Hanoi}", cwd=folder)


def test_the_main_job_is_analysed(analysed):
    folder, done = analysed
    assert done.stderr == "" and "learning_curves.png" in done.stdout
    assert "graphwave wins, significantly, on" in done.stdout
    assert {path.name for path in folder.iterdir() if path.is_dir()} <= {"mlruns", "reports", ".skillexp"}
    summary = pd.read_csv(folder / "reports/summary.csv")
    assert summary[["domain", "method", "trials"]].to_numpy().tolist() == [
        [domain, method, 40] for domain in ("four_rooms", "hanoi") for method in ("graphwave", "louvain")
    ]
    uri = f"sqlite:///{folder}/mlflow.db"
    pd.testing.assert_frame_equal(
        load_results(uri, names={"hanoi": "Towers of Hanoi"}), summary, check_dtype=False
    )
    assert (
        load_results(uri, table="comparisons", baseline="graphwave")["method"].tolist()[:2] == ["louvain"] * 2
    )
    pdf, table = (
        (folder / "reports/learning_curves.pdf").read_bytes(),
        (folder / "reports/results.tex").read_text(),
    )
    assert b"/Type3" not in pdf and b"/MediaBox [ 0 0 228.24 " in pdf  # 3.17 inches
    assert r"\begin{table}" in table and "Towers of Hanoi" in table


def test_the_page_stands_alone_in_a_browser(analysed, page):
    shutil.copy(analysed[0] / "reports/report.html", ".")
    errors, requests = open_report(page, "report.html")
    assert (errors, requests) == ([], [page.url])
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 100)")
    assert page.get_by_alt_text("The hierarchy of").count() == 4
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator("section", has_text="Steps to 90%").locator("tbody tr").count() == 4
    assert page.locator("section", has_text="Skills at each level").locator("tbody tr").count() >= 12
    page.locator("#learning_curves summary").click()
    commands = page.locator("#learning_curves pre").inner_text()
    assert "method=graphwave" in commands and "python analyze.py figure.width=column" in commands


def test_names_stay_text_in_the_page(awkward, page):
    assert open_report(page, awkward / "report.html")[0] == []
    assert page.locator("b, i, u").count() == 0
    assert set(AWKWARD) <= set(page.locator("td").all_inner_texts())
    assert set(AWKWARD) <= set(page.locator("#learning_curves button").all_inner_texts())
    assert set(AWKWARD) <= set(page.locator("#across_domains svg text").all_text_contents())


def test_names_stay_text_in_spreadsheets(awkward):
    with open(awkward / "summary.csv", encoding="utf-8") as file:
        assert {row["method"] for row in csv.DictReader(file)} == {"'=1+1", *AWKWARD[1:]}


def test_names_stay_text_in_figures():
    figure = figures.curves_picture(
        frames_of([made_run([0.1], method=name) for name in AWKWARD]).configurations
    ).whole()
    assert set(AWKWARD) <= set(texts_of(figure))


def test_the_latex_compiles_alone_and_inside_a_paper(awkward, pdflatex):
    for name in "summary.tex", "results.tex":
        shutil.copy(awkward / name, ".")
    assert compiled(pdflatex, "summary.tex")
    paper = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
    Path("paper.tex").write_text(paper + r"\input{results}\input{summary}\typeout{goes on}\end{document}")
    assert compiled(pdflatex, "paper.tex") and "goes on" in Path("paper.log").read_text(errors="replace")


def test_long_tables_and_any_character_compile(pdflatex):
    names = ["".join(map(chr, range(start, start + 4))) for start in [*range(0, 1000, 4), 0x4E2D, 0x1F600]]
    frames = frames_of(
        [made_run([0.1], method=f"m{name}", domain=str(i // 2)) for i, name in enumerate(names)]
    )
    Path("long.tex").write_text(latex.document(text_tables(frames)), "ascii")
    assert compiled(pdflatex, "long.tex")
    assert escape("a_b & Ž<") == r"a\_b \& \v{Z}\textless{}"


def test_each_domain_gets_the_digits_that_its_returns_need():
    arrays = {"eval_return": np.array([[0.0123], [0.0125]]), "optimal_return": np.full(2, 0.05)}
    summary, *_ = text_tables(
        frames_of([made_run([0, 0], domain="a", evaluations=1, arrays=arrays), made_run([-20], domain="b")])
    )
    assert summary.numbers["Mean return"] == ["0.0124 ± 0.0001", "210.0"]


def test_many_configurations_stay_legible_and_say_what_is_left_out():
    runs = [
        made_run([0.1], {"domain.seed": seed, "agent.alpha": alpha}, method=method, domain=family)
        for family, seeds in [("maze", 30), ("rooms", 1)]
        for seed in range(seeds)
        for method in ("graphwave", "louvain")
        for alpha in np.arange(1, 21) / 20
    ]
    figure = figures.curves_picture(frames_of(runs).configurations).whole()
    assert len(figure.axes) == selection.MOST_PANELS and figure.axes[-1].get_title() == "rooms"
    texts = texts_of(figure)
    assert "louvain (agent.alpha=0.4)" in texts and "128 of 1,240 configurations" in figure.get_suptitle()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "There are no runs"),
        (["basline=louvain"], "Did you mean baseline?"),
    ],
)
def test_mistakes_get_a_short_error_and_leave_nothing(arguments, message):
    done = analyze(*arguments, status=1)
    assert message in done.stderr and "Traceback" not in done.stderr
    assert list(Path().iterdir()) == []
