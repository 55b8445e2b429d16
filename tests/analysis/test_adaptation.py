from pathlib import Path

import numpy as np
import pytest

from skillexp.analysis import learning_curves, summarize
from skillexp.analysis.report.figures import curves_picture, survival_pictures
from skillexp.analysis.report.tables import text_tables
from skillexp.analysis.report.writing import write_report
from skillexp.domains import four_rooms
from skillexp.errors import InputError
from skillexp.experiment.run import run
from skillexp.scores import median_steps, recovery_steps, steps_to_good
from skillexp.settings import GoalChange, LearnedModel, Training
from tests.analysis.helpers import frames_of, made_run, texts_of

INF, NAN = np.inf, np.nan
STEPS, CHANGES = 100 * np.arange(1, 10), np.array([300, 600])
PROGRESS = np.array(
    [
        [0, 1, 1, 0, 0, 1, 1, 1, 1],  # slow to recover, and then not hurt at all
        [1, 1, 1, 0, 0, 0, 0, 0, 0],  # never recovers
        [0, 0, 0, 0, 1, 1, 0, 1, 1],  # learns only after the first change
        [0, 0, 0, 0, 0, 0, 0, 0, 0],
    ]
)


def changing_run(**more):
    arrays = {"eval_return": 10.0 * PROGRESS, "change_steps": CHANGES}
    return made_run([0] * 4, evaluations=9, arrays=arrays, change="goal", **more)


def rebuilding_run(steps, survival, arrays=(), **more):
    own = {"rebuild_steps": steps, "rebuild_states": steps, "rebuild_survival": survival} | dict(arrays)
    arrays = {key: np.array(values, float) for key, values in own.items()}
    return made_run([0] * len(steps), evaluations=10, arrays=arrays, model="learned", **more)


def table_of(frames, title):
    (table,) = (table for table in text_tables(frames) if table.title.startswith(title))
    return [dict(zip(table.header, row, strict=True)) for row in table.rows]


def test_recovery_counts_from_each_change_and_only_for_trials_that_had_learned():
    expected = [[300, 100], [INF, INF], [NAN, 200], [NAN, NAN]]
    np.testing.assert_array_equal(recovery_steps(STEPS, PROGRESS, CHANGES), expected)
    assert median_steps(np.array(expected)) == 300
    assert median_steps(np.array([1, INF, NAN])) == INF and np.isnan(median_steps(np.array([NAN])))


def test_a_phase_without_an_evaluation_is_not_judged():
    needed = steps_to_good(np.array([100, 400]), np.ones((1, 2)), np.array([150, 250]))
    np.testing.assert_array_equal(needed, [[100, NAN, 150]])


def test_luck_is_no_recovery():
    chances = np.repeat([1, 0.5, 1], [100, 100, 100])
    progress = np.random.default_rng(0).binomial(1, chances, (40, 300))
    needed = recovery_steps(np.arange(1, 301), progress, np.array([100]))
    assert progress[:, 100:110].any(axis=1).all() and 95 <= median_steps(needed) <= 101


def test_the_tables_count_every_change_of_every_trial():
    frames = frames_of([changing_run(), made_run([0, 0])])
    summary = frames["summary"].set_index("change")
    counts = ["recovery_steps", "recovered", "never_recovered", "not_learned_before"]
    assert summary.loc["goal", counts].tolist() == [300, 3, 2, 3] and summary.loc["none", counts].isna().all()
    assert frames["recovery"][["change_step", *counts]].to_numpy().tolist() == [
        [300, INF, 1, 1, 2],
        [600, 200, 2, 1, 1],
    ]
    (row,) = table_of(frames, "Recovery")
    assert [row[key] for key in ("Steps to recover", "Change 1", "Change 2")] == ["300", "never", "200"]


def test_steps_to_90_ends_at_the_first_change():
    (row,) = frames_of([changing_run()])["summary"].itertuples()
    assert (row.steps_to_90, row.never_reached_90) == (INF, 2)


def test_learning_curves_mark_the_changes():
    figure = curves_picture(frames_of([changing_run()]).configurations).whole()
    upright = [line.get_xdata()[0] for line in figure.axes[0].lines if np.ptp(line.get_xdata()) == 0]
    assert upright == [300, 600] and "the world changes" in texts_of(figure)


def test_survival_is_pooled_over_seeds_with_other_numbers_of_rebuilds():
    frames = frames_of(
        [
            rebuilding_run([[5, 10, 12, 900]], [[NAN, 0, 0.4, 1]]),
            rebuilding_run([[13, 800], [14, NAN]], [[0.5, 0.5], [0.8, NAN]], seed=1),
            made_run([0], evaluations=10, method="primitive"),
        ]
    )
    assert frames["summary"].loc[0, ["rebuilds", "survival"]].tolist() == pytest.approx([7 / 3, 3.2 / 6])
    rows = frames["survival"][["steps", "survival", "survival_se", "trials", "rebuilds"]].to_numpy()
    np.testing.assert_allclose(rows, [[38 / 3, 0.5, 0.3 / np.sqrt(3), 3, 4], [850, 0.75, 0.25, 2, 2]])
    (picture,) = survival_pictures(frames.configurations)
    np.testing.assert_allclose(picture.whole().axes[0].lines[0].get_xydata(), rows[:, :2])
    assert "No skills were rebuilt in 1 of the 2 configurations." in texts_of(picture.whole())


def test_no_stretch_of_training_spans_a_change():
    one = rebuilding_run([[10, 799, 800]], [[1, 1, 0]], {"change_steps": [800]})
    assert frames_of([one])["survival"]["survival"].tolist() == [1, 1, 0]


def test_time_is_shown_where_a_planner_takes_part():
    seconds = {"seconds/agent": 8, "seconds/hierarchy": 1, "seconds/skills": 3}
    plain = made_run([0, 0], metrics=seconds)
    planners = [
        made_run([0, 0], agent="r_max", seed=seed, metrics=seconds, arrays={"backups": np.array(backups)})
        for seed, backups in enumerate([[10, 20], [30, 40]])
    ]
    assert "agent_seconds" not in frames_of([plain])["summary"]
    rows = table_of(frames_of([plain, *planners]), "Models")
    assert [list(row.values())[1:] for row in rows] == [
        ["louvain", "–", "4.000", "2.000"],
        ["louvain (agent=r_max)", "25", "4.000", "2.000"],
    ]


def test_names_leave_out_the_models_defaults():
    defaults = {"model.rebuild": "transfer", "model.growth": 0.5}
    runs = [made_run([0])] + [
        made_run([0], defaults | settings, model="learned", defaults=defaults)
        for settings in ({}, {"model.rebuild": "update"}, {"agent": "r_max"})
    ]
    assert set(frames_of(runs)["summary"]["variant"]) == {
        "louvain",
        "louvain (model=learned)",
        "louvain (model=learned, model.rebuild=update)",
        "louvain (agent=r_max, model=learned)",
    }


def test_the_report_has_them_all():
    runs = [changing_run(), rebuilding_run([[10, 500]], [[0.5, 1]])]
    report = write_report(runs, Path("out"), experiment="e", command="c")
    assert {"recovery.csv", "survival.csv", "survival.png"} <= set(report.files)
    for name in ("report.html", "summary.tex"):
        text = Path("out", name).read_text("utf-8")
        assert "Recovery from changes" in text and "Models, rebuilds and planning" in text


def test_results_in_memory_get_the_same():
    settings = {"trials": 2, "training": Training(epochs=20)}
    result = run(four_rooms(), "louvain", model=LearnedModel(), change=GoalChange(1), **settings)
    (row,), metrics = summarize({"mine": result}).itertuples(), result.metrics()
    for name in ("states_seen", "rebuilds", "survival"):
        assert getattr(row, name) == pytest.approx(metrics[name])
    assert row.recovered + row.never_recovered + row.not_learned_before == 2
    assert summarize({"mine": result}, "recovery")["change_step"].tolist() == result.change_steps.tolist()
    assert "Share of skills that survive" in texts_of(learning_curves({"mine": result}, "survival"))
    with pytest.raises(InputError, match="rebuilt any skills"):
        learning_curves({"known": run(four_rooms(), "louvain", **settings)}, "survival")


def test_phases_are_named_by_their_paths_and_by_a_checksum_only_where_those_are_the_same():
    def problems(*phases):
        settings = ({"change.paths": paths, "change.checksum": checksum} for paths, checksum in phases)
        return frames_of([made_run([0], own, change="phases") for own in settings])["summary"][
            "problem"
        ].tolist()

    assert problems(("[a]", "1" * 32), ("[b]", "2" * 32))[0] == "rooms (change=phases, change.paths=[a])"
    assert (
        problems(("[a]", "1" * 32), ("[a]", "2" * 32))[0] == "rooms (change=phases, change.checksum=11111111)"
    )
