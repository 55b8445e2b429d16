import subprocess
import sys

import numpy as np

from skillexp.plots.curves import draw_curve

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


def test_where_tasks_vary_each_trial_is_normalised():
    (axes,) = draw_curve(STEPS, RETURNS, [2, 6], "louvain", (), np.array([[0.5, 0], [0.5, 0]])).axes
    mean, optimum = axes.lines
    assert mean.get_ydata().tolist() == [0.5, 1] and set(optimum.get_ydata()) == {1}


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
