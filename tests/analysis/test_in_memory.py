import pytest

from skillexp.analysis import comparisons, learning_curves, summarize
from skillexp.domains import hanoi
from skillexp.errors import InputError
from skillexp.experiment.run import run
from skillexp.settings import Evaluation, Training
from tests.analysis.helpers import texts_of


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


def test_other_domains_and_evaluations_get_their_own_panels():
    results = {
        ("small", "a"): small("primitive"),
        ("small", "b"): small("primitive", evaluation=Evaluation(runs=1)),
        ("small", "c"): small("primitive", disks=2),
    }
    assert len(learning_curves(results).axes) == 3
    assert comparisons(results, baseline="a").empty


@pytest.mark.parametrize("results", [{}, [], {"a": 1}])
def test_anything_else_is_refused(results):
    with pytest.raises(InputError):
        summarize(results)
