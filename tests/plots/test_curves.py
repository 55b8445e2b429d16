import subprocess
import sys

import numpy as np
import pytest

from skillexp.plots.curves import Panel, draw_curve, draw_curves, mean_curve
from skillexp.plots.style import METHOD_STYLES, line_styles, method_style

STEPS, RETURNS = np.array([10, 20]), np.array([[0.0, 2], [2, 6]])


def test_the_band_is_one_standard_error_and_the_optimum_a_line():
    (axes,) = draw_curve(STEPS, RETURNS, [6, 8], "louvain").axes
    mean, optimum = axes.lines
    assert mean.get_xydata().tolist() == [[10, 1], [20, 4]] and optimum.get_ydata()[0] == 7
    corners = {tuple(point) for point in axes.collections[0].get_paths()[0].vertices.round(9)}
    assert corners == {(10, 0), (10, 2), (20, 2), (20, 6)}


def test_an_optimum_may_change_or_be_unknown():
    _, optimum = draw_curve(STEPS, RETURNS, [[6, 8], [6, 10]], "louvain").axes[0].lines
    assert optimum.get_xydata().tolist() == [[10, 6], [20, 9]] and optimum.get_drawstyle() == "steps-mid"
    assert len(draw_curve(STEPS, RETURNS, None, "louvain").axes[0].lines) == 1


def test_one_trial_has_no_band():
    assert not draw_curve(STEPS, RETURNS[:1], 6, "louvain").axes[0].collections


def test_a_notebook_gets_a_picture_in_which_no_name_is_mathematics():
    assert draw_curve(STEPS, RETURNS, 6, r"$\broken{$")._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("method", ["louvain", "mine"])
def test_a_method_keeps_its_colour_in_any_company(method):
    lines = [mean_curve(name, name, STEPS, RETURNS) for name in ("other", "graphwave", method)]
    together = draw_curves([Panel("rooms", lines)]).axes[0].lines[2]
    assert together.get_color() == draw_curve(STEPS, RETURNS, 6, method).axes[0].lines[0].get_color()


def test_no_two_lines_look_alike():
    methods = {name: name for name in [*METHOD_STYLES, *(f"mine{index}" for index in range(20))]}
    styles = line_styles(methods | {f"variant {index}": "louvain" for index in range(12)})
    assert len({str(sorted(style.items())) for style in styles.values()}) == len(styles)
    assert len({method_style(method).colour for method in METHOD_STYLES}) == len(METHOD_STYLES)


def test_a_runs_pictures_import_nothing_slow():
    code = "import sys, skillexp.tracking.pictures as p; p.painters(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib.pyplot", "numba", "pandas", "networkx", "igraph"} & set(modules)


def test_changes_are_marked_and_each_phase_has_its_optimum():
    steps, optimal = np.array([10, 20, 30, 40]), [[6, 6, 8, 5]]
    _, *marks, optimum = draw_curve(steps, np.zeros((1, 4)), optimal, "louvain", [25, 30]).axes[0].lines
    assert [mark.get_xdata()[0] for mark in marks] == [25, 30]
    assert optimum.get_xydata().tolist() == [[0, 6], [25, 6], [30, 8], [40, 5]]
    assert optimum.get_drawstyle() == "steps-pre"
