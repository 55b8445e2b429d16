import numpy as np
import pytest

from skillexp.analysis.report.figures import curves_picture
from skillexp.analysis.runs.pooling import pool_runs
from tests.analysis.helpers import frames_of, made_run, texts_of


def only(runs):
    (configuration,), notes = pool_runs(runs)
    return configuration, notes


def test_seeds_pool_and_each_trial_counts_once():
    runs = [made_run([0.1, 0.2]), made_run([0.1, 0.2, 0.3]), made_run([0.1]), made_run([0.6], seed=1)]
    configuration, notes = only([*runs, made_run([0.6], seed=1)])
    assert configuration.trial_ids == [(0, 0), (0, 1), (0, 2), (1, 0)]
    assert configuration.scores["regret"] == pytest.approx([0.1, 0.2, 0.3, 0.6])
    assert notes == []


def test_levels_are_means_over_the_same_trials():
    def level(number, **values):
        return {f"level_{number}/{name}": value for name, value in values.items()}

    # Level 2 has 2 skills in 1 of the first 4 trials, none in the next 2, and 4 in both of the last 2.
    everywhere = level(1, skills=10, usage=0.5, duration=3, success=1, trials=1)
    first = level(2, skills=0.5, usage=0.1, duration=9, success=0.4, trials=0.25)
    last = level(2, skills=4, usage=0.2, duration=6, success=1, trials=1)
    runs = [
        made_run([0.1] * 4, metrics=everywhere | first),
        made_run([0.1] * 2, seed=1, metrics=everywhere),
        made_run([0.1] * 2, seed=2, metrics=everywhere | last),
    ]
    one, two = frames_of(runs)["levels"].itertuples()
    assert (one.skills, one.trials_with_level, two.trials, two.trials_with_level) == (10, 8, 8, 3)
    assert (two.skills, two.usage, two.duration, two.success) == pytest.approx((10 / 8, 0.8 / 8, 7, 0.8))


def test_a_longer_run_that_the_latest_contradicts_does_not_count():
    configuration, _ = only([made_run([0.9] * 5), made_run([0.1, 0.2])])
    assert configuration.scores["regret"] == pytest.approx([0.1, 0.2])


def test_own_code_is_compared_with_built_in_code():
    runs = [
        made_run([0.3, 0.4]),
        made_run([0.1, 0.3], method="mine", code="own", variant_code={"method": "a"}),
    ]
    assert frames_of(runs)["comparisons"]["regret_difference"].tolist() == pytest.approx([-0.15])


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("domain.slip", ["0.1", "0.2"]),
        ("domain.sha256", ["12345678", "abcdef00"]),
        ("task", ["default", "random"]),
        ("training.epochs", ["2", "3"]),
        ("training.time_limit", ["0", "50"]),
        ("change", ["doors", "goal"]),
        ("change.times", ["1", "3"]),
        ("evaluation.runs", ["1", "5"]),
    ],
)
def test_problems_are_never_mixed_or_compared(key, values):
    runs = [made_run([0.1, 0.2], {key: value}, method=m) for value, m in zip(values, ["a", "b"], strict=True)]
    runs.append(made_run([0.3, 0.4], {key: values[1]}, method="a", seed=1))
    frames = frames_of(runs, "a")
    assert frames["summary"]["trials"].tolist() == [2, 2, 2]
    assert frames["summary"][key].astype(str).tolist() == [values[0], values[1], values[1]]
    assert frames["comparisons"].dropna(subset="baseline")["problem"].tolist() == [
        f"rooms ({key}={values[1]})"
    ]
    titles = [axes.get_title() for axes in curves_picture(frames.configurations).whole().axes]
    assert titles == [f"rooms ({key}={value})" for value in values]


def test_a_number_is_one_setting_however_it_is_spelled():
    configuration, _ = only(
        [made_run([0.1], {"wavelet.scale": text}, seed=i) for i, text in enumerate(["1", "1.0"])]
    )
    assert configuration.trials == 2


def test_legends_name_what_differs_and_no_more():
    common = {
        "agent.alpha": 0.4,
        "skills": "macro_q",
        "skills.structure": "hierarchical",
        "skills.level": "null",
    }
    runs = [made_run([0.1], common | {"wavelet.scale": scale}, method="graphwave") for scale in (10, 0.5, 2)]
    runs += [
        made_run([0.1], common | more) for more in ({"skills.structure": "flat"}, {}, {"skills.level": 2})
    ]
    runs += [made_run([0.1], {"agent.alpha": 0.4, "skills": "none"}, method="primitive")]
    frames = frames_of(runs)
    names = [f"graphwave (wavelet.scale={scale})" for scale in (0.5, 2, 10)]
    names += ["louvain", "louvain (skills.level=2)", "louvain (skills.structure=flat)", "primitive"]
    assert frames["summary"]["variant"].tolist() == names
    assert set(names) <= set(texts_of(curves_picture(frames.configurations).whole()))
    assert list(frames["summary"])[:6] == [
        *("domain", "method", "skills.level", "skills.structure", "wavelet.scale", "trials"),
    ]


def test_different_settings_always_get_different_names():
    rng = np.random.default_rng(0)
    choices = {
        "agent.n_step": ["true", "false"],
        "skills.level": ["null", "1"],
        "method.path": ["a", "b"],
        "method.sha256": ["aa", "bb"],
        "domain.path": ["a", "b"],
        "domain.sha256": ["aa", "bb"],
        "training.epochs": ["1", "2"],
    }
    for _ in range(200):
        runs = [
            made_run(
                [0.1], {k: rng.choice(v) for k, v in choices.items() if rng.random() < 0.8}, method=method
            )
            for method in rng.choice(["file", "mine"], 4)
        ]
        configurations, _ = pool_runs(runs)
        assert len({(c.problem, c.variant) for c in configurations}) == len(configurations)


def test_summary_by_hand():
    returns = np.array([[0, 9, 5], [8, 8, 10], [0, 1, 8.9]])
    (row,) = frames_of([made_run([0] * 3, evaluations=3, arrays={"eval_return": returns})])[
        "summary"
    ].itertuples()
    means = [14 / 3, 26 / 3, 3.3]
    assert row.mean_return == pytest.approx(np.mean(means))
    assert row.mean_return_se == pytest.approx(np.std(means, ddof=1) / 3**0.5)
    assert row.final_return == pytest.approx(23.9 / 3)
    assert (row.regret, row.regret_se) == pytest.approx((1 - row.mean_return / 10, row.mean_return_se / 10))
