import numpy as np
import pytest
from scipy import stats

from skillexp.errors import InputError
from tests.analysis.helpers import frames_of, made_run

RNG = np.random.default_rng(0)
HARD, NOISE = RNG.uniform(0.2, 0.8, 20), RNG.normal(0, 0.01, 20)


def compared(runs, baseline=None):
    table = frames_of(runs, baseline)["comparisons"]
    return table[table["domain"] != "all"]


def test_shared_tasks_are_paired():
    runs = [made_run(HARD, task="random"), made_run(HARD - 0.05 + NOISE, method="mine", task="random")]
    (row,) = compared(runs).itertuples()
    assert row.paired and row.baseline == "louvain"
    assert row.difference == pytest.approx(10 * (0.05 - NOISE.mean()))
    expected = stats.ttest_1samp(NOISE - 0.05, 0)
    assert row.p_value == pytest.approx(expected.pvalue)
    interval = (row.regret_difference_low, row.regret_difference_high)
    assert interval == pytest.approx(expected.confidence_interval(), abs=1e-9)
    assert row.probability_of_improvement == 1


@pytest.mark.parametrize("other", [{"seed": 1}, {"arrays": {"goal": np.arange(20)}}])
def test_other_tasks_are_not_paired(other):
    runs = [made_run(HARD, task="random"), made_run(HARD - 0.05, method="mine", task="random", **other)]
    (row,) = compared(runs).itertuples()
    assert not row.paired
    assert row.p_value == pytest.approx(stats.ttest_ind(HARD - 0.05, HARD, equal_var=False).pvalue)
    assert row.difference_low < 0 < row.difference_high


@pytest.mark.parametrize(("task", "expected"), [("random", (True, 5, 5)), ("default", (False, 5, 20))])
def test_trials_without_a_partner(task, expected):
    (row,) = compared([made_run(HARD, task=task), made_run(HARD[:5], method="mine", task=task)]).itertuples()
    assert (row.paired, row.trials, row.baseline_trials) == expected


@pytest.mark.parametrize("seed", [0, 1])
def test_methods_that_never_learn_do_not_differ(seed):
    runs = [made_run(np.ones(5)), made_run(1 + 1e-16 * np.arange(2, 7), method="mine", seed=seed)]
    (row,) = compared(runs).itertuples()
    assert (row.p_value, row.probability_of_improvement) == (1, 0.5)


def test_holm_corrects_over_the_table():
    runs = [made_run(HARD + NOISE * k, method=name, domain=d) for d in "ab" for k, name in enumerate("xy")]
    table = compared(runs, "x")
    assert table["p_holm"].tolist() == pytest.approx(np.minimum(1, 2 * table["p_value"]).tolist())


VARIANTS = [
    made_run(HARD, {"agent.n_step": n_step}, method=method)
    for method in ("graphwave", "louvain")
    for n_step in ("false", "true")
]
WAVE, WAVE_N, LOUVAIN, LOUVAIN_N = (
    m + n for m in ("graphwave", "louvain") for n in ("", " (agent.n_step=true)")
)


@pytest.mark.parametrize(
    ("baseline", "expected"),
    [
        (None, {WAVE: LOUVAIN, WAVE_N: LOUVAIN_N, LOUVAIN_N: LOUVAIN}),
        (LOUVAIN_N, {WAVE: LOUVAIN_N, WAVE_N: LOUVAIN_N, LOUVAIN: LOUVAIN_N}),
        ("louvain agent.n_step=False", {WAVE: LOUVAIN, WAVE_N: LOUVAIN, LOUVAIN_N: LOUVAIN}),
    ],
)
def test_a_baseline_is_a_method_or_a_variant(baseline, expected):
    table = compared(VARIANTS, baseline)
    assert dict(zip(table["variant"], table["baseline"], strict=True)) == expected


@pytest.mark.parametrize("baseline", ["luvain", "louvain agent.alpha=0.1", ["louvain", "leiden"]])
def test_an_unknown_baseline_lists_the_known(baseline):
    with pytest.raises(InputError, match=r"baseline=.* matches none.*louvain"):
        frames_of(VARIANTS, baseline)


def test_across_domains_takes_each_domain_once_and_each_task_apart():
    runs = [
        made_run(HARD, domain="a"),
        made_run(HARD / 2, domain="b"),
        made_run(HARD, domain="c", task="random"),
    ]
    runs.append(made_run([1, 1], {"training.epochs": 1}, domain="b"))
    (row,) = frames_of(runs)["comparisons"].itertuples()
    assert (row.domain, row.task, row.domains) == ("all", "default", 2)
    assert row.iqm == pytest.approx(stats.trim_mean(1 - np.concatenate([HARD, HARD / 2]), 0.25))
    assert row.iqm_low < row.iqm < row.iqm_high


def test_a_methods_own_settings_have_defaults_too():
    settings = [(0, 256), (48, 64), (48, 256)]
    runs = [
        made_run(HARD, {"method.near": n, "method.width": w}, method="auto", format=1) for n, w in settings
    ]
    assert set(compared(runs, "auto")["baseline"]) == {"auto (method.near=48, method.width=256)"}
