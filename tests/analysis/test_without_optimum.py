"""Success, an optimum that changes, and none at all."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from skillexp.analysis.report.figures import curves_picture
from skillexp.analysis.report.writing import write_report
from tests.analysis.helpers import frames_of, made_run, unscored_run

GOOD, POOR = np.array([0.8, 0.9, 0.7, 0.8]), np.array([0.1, 0.3, 0.2, 0.2])


def study(has_success):
    return [
        unscored_run(
            successes, {"agent.alpha": alpha, "agent.epsilon": epsilon}, **own, has_success=has_success
        )
        for domain in "ab"
        for successes, own in [(GOOD, {"method": "mine", "domain": domain}), (POOR, {"domain": domain})]
        for alpha in (0.1, 0.4)
        for epsilon in (0.1, 0.2)
    ]


def test_comparisons_are_of_return_and_success_and_ratios_of_failures():
    frames = frames_of(study(has_success=True))
    row = next(frames["comparisons"].itertuples())
    assert (row.difference, row.success_difference) == pytest.approx((6, 0.6))
    assert row.p_value == pytest.approx(stats.ttest_rel(GOOD, POOR).pvalue)
    assert row.probability_of_improvement == 1 and np.isnan(row.regret_difference)
    assert frames["comparisons"]["iqm"].max() == pytest.approx(0.8)
    assert frames["ratios"]["ratio"].tolist() == pytest.approx([0.25] * 3)


@pytest.mark.parametrize("has_success", [True, False])
def test_a_whole_report_needs_no_optimum(has_success, tmp_path):
    runs = [
        run
        for run in study(has_success)
        if run.params["agent.epsilon"] == "0.1" or run.params["domain"] == "a"
    ]
    report = write_report(runs, tmp_path, experiment="e", command="c")
    assert "Regret" not in report.summary.header and ("Success" in report.summary.header) == has_success
    assert pd.read_csv(tmp_path / "summary.csv")["regret"].isna().all()
    assert "ablation_agent_alpha_by_agent_epsilon_return.png" in report.files
    for name in (
        "success_curves",
        "ablation_agent_alpha_success",
        "ratios_default_no_optimum",
        "across_domains",
    ):
        assert (f"{name}.png" in report.files) == has_success
    assert any("Neither an optimum nor success" in note for note in report.notes) != has_success


def test_no_mean_across_domains_mixes_scores_or_kinds_of_change():
    runs = [made_run(POOR, domain=d, change=change) for d in "ab" for change in ("none", "goal")]
    runs += [unscored_run(POOR, domain=d) for d in "cd"]
    table = frames_of(runs)["comparisons"]
    rows = table[["change", "score", "domains"]].itertuples(index=False, name=None)
    assert set(rows) == {("none", "regret", 2), ("goal", "regret", 2), ("none", "failure", 2)}


def test_a_changing_optimum_is_drawn():
    run = made_run([0.5], change="goal", arrays={"eval_optimal": np.array([[10, 7.0]])})
    (axes,) = curves_picture(frames_of([run]).configurations).whole().axes
    assert axes.get_title() == "rooms (change=goal)" and axes.lines[-1].get_ydata().tolist() == [10, 7]
