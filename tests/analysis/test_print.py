"""Winners and ties, and tables and figures that fit a paper."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from matplotlib.text import Text
from scipy import stats

from skillexp.analysis.report import latex
from skillexp.analysis.report.figures import curves_picture
from skillexp.analysis.report.findings import findings
from skillexp.analysis.report.results import print_layouts, results_table
from skillexp.analysis.report.writing import all_pictures
from skillexp.plots.panels import Sheet
from skillexp.plots.sizes import TALLEST, WIDTHS
from tests.analysis.helpers import compiled, every_kind_of_figure, frames_of, made_run, unscored_run

BEST, CLOSE, POOR = np.array([[0.1, 0.2, 0.15, 0.1], [0.2, 0.1, 0.25, 0.1], [0.7, 0.9, 0.8, 0.6]])
MIXED = [
    made_run(own, method=method, domain="a") for method, own in {"x": BEST, "y": CLOSE, "z": POOR}.items()
]
MIXED += [made_run(own, method=method, domain="b") for method, own in {"x": POOR, "y": BEST}.items()]
MIXED += [
    unscored_run(own, {"domain.id": "Car-v0"}, method=method, domain="gymnasium")
    for method, own in {"y": BEST, "z": POOR}.items()
]


def table_of(runs, width):
    return latex.results_document(print_layouts(frames_of(runs)), WIDTHS[width])


def test_the_best_is_bold_and_a_tie_is_underlined():
    assert stats.ttest_rel(BEST, CLOSE).pvalue > 0.05 > stats.ttest_rel(BEST, POOR).pvalue
    text = re.sub(r" \$\\pm\$ [\d.]+", "", table_of(MIXED, "page"))
    assert r"Method & a & b & Car-{}v0 (mean return) \\" in text
    assert r"x & \textbf{0.138} & 0.750 & -- \\" in text
    assert r"y & \underline{0.163} & \textbf{0.138} & 1.38 \\" in text
    assert r"z & 0.750 & -- & \textbf{7.50} \\" in text
    assert text.count(r"\label{tab:results}") == 1 and "resizebox" not in text
    assert frames_of(MIXED)["results"]["p_value"][1] == pytest.approx(stats.ttest_rel(BEST, CLOSE).pvalue)
    assert results_table(frames_of(MIXED, score="success")).numbers["Car-v0 (success)"][2] == "0.750 ± 0.065"


def test_the_sentences_say_who_wins_where_and_how_surely():
    winners, problems, _ = findings(frames_of(MIXED))
    assert winners == [
        "y wins, significantly, on 1 of the 3 problems: b.",
        "z wins, significantly, on 1 of the 3 problems: Car-v0.",
        "There is no significant winner on 1 of the 3 problems: a. In the lead there: x.",
    ]
    p = stats.ttest_rel(BEST, CLOSE).pvalue
    assert problems[0].endswith(f"0.138, but in 4 trials it cannot be told from y (0.163, p = {p:.2f}).")
    assert "z wins with a mean return of 7.50 (success 75%), against 1.38 for y (p < 0.001" in problems[2]


def test_a_methods_own_variants_do_not_cost_it_a_win():
    runs = [made_run(own, {"agent.alpha": alpha}) for alpha, own in [(0.1, BEST), (0.4, CLOSE)]]
    assert findings(frames_of(runs)).winners[0].startswith("There is no significant winner on rooms.")
    runs.append(made_run(POOR, {"agent.alpha": 0.4}, method="primitive"))
    assert findings(frames_of(runs)).winners == ["louvain wins, significantly, on rooms."]


def test_one_trial_or_equal_scores_name_no_winner():
    runs = [made_run([regret], method=method) for method, regret in {"x": 0.1, "y": 0.9}.items()]
    assert findings(frames_of(runs)).winners == ["One trial is too few to name a winner on rooms."]
    assert results_table(frames_of(runs)).marks == {"rooms": ["best", ""]}
    frames = frames_of([made_run(BEST, method=method) for method in "xy"])
    assert findings(frames).winners == ["There is no significant winner on rooms."]
    assert results_table(frames).marks == {"rooms": ["best", "best"]}


def test_a_large_sweep_has_a_row_for_each_methods_best():
    runs = [
        made_run([abs(n - best) / 20], {"agent.alpha": n / 20}, method=m)
        for m, best in [("x", 3), ("y", 9)]
        for n in range(1, 20)
    ]
    assert results_table(frames_of(runs)).names == {
        "Method": ["x (agent.alpha=0.15)", "y (agent.alpha=0.45)"]
    }


def test_tables_of_any_shape_fit_two_columns_unscaled(pdflatex):
    rng, inputs = np.random.default_rng(0), []
    shapes = {
        (3, 4): ("graphwave_{}", "four_rooms_{}"),
        (16, 10): ("label_propagation_{}", "nine_rooms_{}"),
        (2, 70): ("m{}", "maze (domain.seed={})"),
        (5, 6): (
            "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW{} (Žabkar, λ=1, 中)",
            "MiniGrid-ObstructedMaze-Full-v{} <&>",
        ),
    }
    for (methods, domains), (method, domain) in shapes.items():
        runs = [
            made_run(rng.random(3), method=method.format(m), domain=domain.format(d))
            for m in range(methods)
            for d in range(domains)
        ]
        for width in WIDTHS:
            text = table_of(runs, width)
            assert (
                len(re.findall(r"0\.\d{3}\}?(?: \$\\pm\$ 0\.\d{3})? (?:&|\\\\)", text)) == methods * domains
            )
            assert text.count(r"\caption") == 1 or methods not in (3, 16)
            assert (r"\begin{table*}" in text) == (width == "page") and "resizebox" not in text
            Path(f"t{len(inputs)}.tex").write_text(text)
            inputs.append(rf"\input{{t{len(inputs)}}}\clearpage")
    lengths = r"\typeout{widths \the\columnwidth,\the\textwidth.}"
    paper = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
    Path("paper.tex").write_text(paper + lengths + "".join(inputs) + r"\end{document}")
    room = re.search(r"widths ([\d.]+)pt,([\d.]+)pt", compiled(pdflatex, "paper.tex")).groups()
    assert all(
        0 <= float(points) / 72.27 - inches < 0.02
        for points, inches in zip(room, WIDTHS.values(), strict=True)
    )


def test_every_kind_of_figure_fits_a_column_with_text_of_7_points_or_more():
    width = WIDTHS["column"]
    kinds = {
        type(picture.chart): picture
        for picture in reversed(list(all_pictures(frames_of(every_kind_of_figure()))))
    }
    assert len(kinds) == 5
    for figure in (figure for picture in kinds.values() for figure in picture.figures(Sheet(width, TALLEST))):
        assert figure.get_figwidth() == width and figure.get_figheight() <= TALLEST + 1e-9
        box = figure.get_tightbbox()
        assert min(box.x0, box.y0, width - box.x1, figure.get_figheight() - box.y1) > -0.01
        texts = [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]
        assert min(text.get_fontsize() for text in texts) >= 7 and not any(
            "^{" in text.get_text() for text in texts
        )
        for axes in (axes for axes in figure.axes if axes.axison):
            ticks = [label.get_window_extent() for label in axes.get_xticklabels()]
            assert not any(one.overlaps(other) for one, other in pairwise(ticks))


def test_under_random_tasks_bands_show_the_method_and_not_the_task():
    optimal = np.array([2.0, 50, 400])
    arrays = {"optimal_return": optimal, "eval_return": optimal[:, None] * [0.25, 0.75]}
    for task, mean, band in (
        ("random", [0.25, 0.75], False),
        ("default", optimal.mean() * np.array([0.25, 0.75]), True),
    ):
        (panel,) = curves_picture(
            frames_of([made_run([0] * 3, arrays=arrays, task=task)]).configurations
        ).chart.panels
        assert panel.curves[0].mean == pytest.approx(mean) and panel.curves[0].error.any() == band
        assert panel.optimum.y[0] == pytest.approx(mean[0] * 4)
