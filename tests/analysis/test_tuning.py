"""Choosing each method's best settings, and testing them on other domains."""

from pathlib import Path

import numpy as np
import yaml

from skillexp.analysis import load_results
from skillexp.analysis.report import latex
from skillexp.analysis.report.figures import curves_picture
from skillexp.analysis.report.findings import findings
from skillexp.analysis.report.interval_figures import ratio_pictures
from skillexp.analysis.report.preset import preset
from skillexp.analysis.report.results import print_layouts
from skillexp.tracking.read import read_runs
from tests.analysis.helpers import frames_of, made_run, texts_of, unscored_run
from tests.cli.helpers import jobs_of, train, write

MINE = """
import skillexp as sx

def thirds(graph, rng, resolution=1.0, note=""):
    return sx.discovery.louvain(graph, rng, louvain=sx.Louvain(resolution=resolution, skip_levels=0))
"""


def lines_of(runs, **more):
    return yaml.safe_load(preset(frames_of(runs, **more).choices))["sweep"]["methods"]


def swept(regrets, key="agent.alpha", **more):
    """A run for each domain and value, from {domain: {value: regret}}."""
    return [
        made_run([regret, regret], {key: value}, domain=domain, **more)
        for domain, own in regrets.items()
        for value, regret in own.items()
    ]


def test_tune_on_two_domains_then_test_on_others(empty_store):
    write("own/mine.py", MINE)
    write("own/method/mine.yaml", "_target_: mine.thirds\n")
    common = ["--config-dir", "own", "trials=3", "training.epochs=20", "threads=1"]
    sweep = ["method=primitive,mine", "agent.alpha=0.4,1", "+method.resolution=0.05,2", "task=random"]
    train("-m", *common, *sweep, "domain=hanoi", "domain.disks=2,3", "tracking.experiment=tuning")
    summary = load_results()  # of the only experiment
    means = summary.groupby(["method", "agent.alpha", "method.resolution"], dropna=False)["regret"].mean()
    best = {method: means[method].idxmin() for method in ("primitive", "mine")}

    write("own/experiment/best.yaml", preset(frames_of(read_runs(None, "tuning", None)[0]).choices))
    train(*common, "experiment=best", "domain=two_rooms,empty_room")
    runs, _ = read_runs(None, "skillexp", None)
    assert len(runs) == 4 and {run.params["task"] for run in runs} == {"random"}
    assert all(float(run.params["agent.alpha"]) == best[run.params["method"]][0] for run in runs)

    frames = frames_of(runs)
    values = {method: f"agent.alpha={alpha:g}" for method, (alpha, _) in best.items()}
    values["mine"] += f", method.resolution={best['mine'][1]:g}"
    names = {f"{method} (tuned: {text})" for method, text in values.items()}
    assert set(frames["summary"]["variant"]) == names
    assert names <= set(texts_of(curves_picture(frames.configurations).whole()))
    (ratios,) = ratio_pictures(frames["ratios"], frames.configurations, frames.baselines)
    assert f"relative to primitive (tuned: {values['primitive']})" in ratios.title
    table = latex.results_document(print_layouts(frames), 6.48)
    assert all(
        f"{method} (tuned) &" in table and f"{method}: {text}." in table for method, text in values.items()
    )
    assert (
        preset(frames.choices).split("sweep:")[1]
        == Path("own/experiment/best.yaml").read_text().split("sweep:")[1]
    )


def test_the_best_is_that_of_the_mean_over_domains_among_variants_that_ran_on_all():
    runs = swept({"a": {0.1: 0.1, 0.2: 0.3, 0.4: 0.6, 0.9: 0.0}, "b": {0.1: 0.7, 0.2: 0.3, 0.4: 0.2}})
    assert lines_of(runs) == ["method=louvain agent.alpha=0.2 tuned=[agent.alpha]"]
    assert findings(frames_of(runs)).settings == [
        "louvain does best with agent.alpha=0.2, of 3 variants on 2 problems: a mean regret of 0.300, "
        "against 0.400 for the next. Another 1 did not run on the same problems."
    ]


def test_a_default_that_wins_is_pinned_and_named_like_any_other_value():
    assert lines_of(swept({"a": {0.1: 0.5, 0.4: 0.2}})) == [
        "method=louvain agent.alpha=0.4 tuned=[agent.alpha]"
    ]
    tested = [
        made_run(
            [0.1],
            {"agent.alpha": 0.4, "tuned": "[agent.alpha]"},
            domain=domain,
            defaults={"agent.alpha": usual},
        )
        for domain, usual in [("c", 0.4), ("d", 1)]
    ]
    tested.append(made_run([0.1], {"agent.alpha": 0.4, "tuned": "[]"}, domain="c", method="primitive"))
    assert set(frames_of(tested)["summary"]["variant"]) == {
        "louvain (tuned: agent.alpha=0.4)",
        "primitive (not tuned)",
    }


def test_test_runs_never_take_part_in_tuning_and_meet_the_tuned_baseline():
    tuning = swept({"a": {0.1: 0.5, 0.2: 0.2}})
    test = [made_run([0.0], {"agent.alpha": 0.1, "tuned": "[agent.alpha]"}, domain=domain) for domain in "ab"]
    assert lines_of(tuning + test) == lines_of(tuning)
    mine = made_run([0.0], {"agent.alpha": 0.2, "tuned": "[agent.alpha]"}, domain="a", method="mine")
    met = frames_of([*tuning, *test, mine])["comparisons"].query("method == 'mine'")["baseline"]
    assert met.tolist() == ["louvain (tuned: agent.alpha=0.1)"]


def test_without_an_optimum_no_domain_counts_more_for_its_larger_returns():
    def run(domain, alpha, mean, least, most):
        returns = np.array([[least, 3 * mean - least - most, most]])
        settings = {"domain.id": domain, "agent": "sarsa_lambda", "agent.alpha": alpha}
        arrays = {"eval_return": returns}
        return unscored_run(
            [0], settings, has_success=False, evaluations=3, arrays=arrays, method="primitive"
        )

    runs = [run("big", 0.1, 550, 0, 1000), run("big", 0.2, 500, 0, 1000)]
    runs += [run("small", 0.1, 0.35, 0, 1), run("small", 0.2, 0.65, 0, 1)]
    assert lines_of(runs) == ["method=primitive agent=sarsa_lambda agent.alpha=0.2 tuned=[agent.alpha]"]


def test_bins_are_passed_on_as_they_were_typed_and_only_the_latest_code_counts():
    runs = [
        unscored_run([s], {"abstraction": "cells", "abstraction.bins": f"[{n},{n}]"})
        for n, s in [(8, 0.9), (4, 0.1)]
    ]
    assert "abstraction.bins=8 tuned=[abstraction.bins]" in lines_of(runs, score="success")[0]
    old = swept({"a": {0.1: 0.0, 0.3: 0.9}}, method="mine", variant_code={"method": "old"})
    new = swept({"a": {0.2: 0.5, 0.5: 0.4}}, method="mine", variant_code={"method": "new"})
    assert lines_of(old + new) == ["method=mine agent.alpha=0.5 tuned=[agent.alpha]"]


def test_text_reaches_the_next_run_as_it_was():
    text = 'it\'s a, "b" #1 Žabkar: {x} ${oc.env:HOME} \\'
    write("own/mine.py", MINE)
    write("own/method/mine.yaml", "_target_: mine.thirds\n")
    runs = swept({"a\nsweep: 1": {text: 0.1, "other": 0.2}}, "method.note", method="mine")
    Path("own/experiment").mkdir()
    Path("own/experiment/best.yaml").write_text(preset(frames_of(runs).choices), "utf-8")
    (job,) = jobs_of("--config-dir", "own", "experiment=best")
    assert job["method"]["note"] == text and list(job["tuned"]) == ["method.note"]
