from dataclasses import replace

import pytest

from skillexp.analysis import comparisons, learning_curves, summarize
from skillexp.colours import method_colour
from skillexp.domains import hanoi
from skillexp.errors import InputError
from skillexp.experiment.run import run
from skillexp.settings import Agent, Evaluation, Training
from tests.analysis.helpers import OPTIMUM, texts_of


def small(method, disks=3, **settings):
    return run(hanoi(disks=disks), method, trials=4, training=Training(epochs=5), task="random", **settings)


def test_results_in_memory_get_the_same_statistics():
    results = {"mine": small("louvain"), "none": small("primitive"), "reseeded": small("louvain", seed=1)}
    summary = summarize(results)
    assert summary["method"].tolist() == list(results)
    assert summary["regret"].tolist() == pytest.approx([result.regret for result in results.values()])
    table = comparisons(results, baseline="none")
    assert table["paired"].tolist() == [True, False]
    assert table["difference"][0] == pytest.approx(results["mine"].mean_return - results["none"].mean_return)
    figure = learning_curves(results)
    assert len(figure.axes) == 1 and set(results) <= set(texts_of(figure))
    figure = learning_curves(results, width="column", names={"none": "No skills"}, order=["none"])
    assert figure.get_figwidth() == 3.17 and figure.legends[0].get_texts()[0].get_text() == "No skills"
    assert figure.axes[0].lines[0].get_color() == method_colour("primitive")


def test_other_domains_and_evaluations_get_their_own_panels():
    results = {
        ("small", "a"): small("primitive"),
        ("small", "b"): small("primitive", evaluation=Evaluation(runs=1)),
        ("small", "c"): small("primitive", disks=2),
    }
    assert len(learning_curves(results).axes) == 3
    assert comparisons(results, baseline="a").empty


def test_the_agents_settings_are_shown_and_the_time_limit_parts_problems():
    results = {"a": small("primitive"), "b": small("primitive", agent=Agent(alpha=0.1))}
    assert summarize(results)["agent.alpha"].tolist() == [0.4, 0.1]
    assert len(comparisons(results, baseline="a")) == 1
    results["b"] = replace(results["b"], training=replace(results["b"].training, time_limit=9))
    assert comparisons(results, baseline="a").empty


def test_results_without_an_optimum_are_compared_by_return_and_success():
    results = {name: replace(small(name), **dict.fromkeys(OPTIMUM)) for name in ("primitive", "louvain")}
    summary, (row,) = summarize(results), comparisons(results).itertuples()
    assert summary["regret"].isna().all()
    assert summary["mean_success"].tolist() == pytest.approx([r.mean_success for r in results.values()])
    assert (row.score, row.p_value) == ("return", row.difference_p_value)
    assert "optimum" not in texts_of(learning_curves(results))
    assert "Evaluation success" in texts_of(learning_curves(results, "success"))
    with pytest.raises(InputError, match="notion of success"):
        learning_curves({"a": replace(results["louvain"], eval_success=None)}, "success")


@pytest.mark.parametrize("results", [{}, [], {"a": 1}])
def test_anything_else_is_refused(results):
    with pytest.raises(InputError):
        summarize(results)
