"""Ablations and the three studies, on runs whose answers are planted."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from skillexp.analysis.report import figures
from skillexp.analysis.report.ablation_figures import ablation_pictures
from skillexp.analysis.report.interval_figures import iqm_pictures, ratio_pictures
from skillexp.analysis.statistics import goals, graphs
from skillexp.errors import InputError
from tests.analysis.helpers import frames_of, made_run, texts_of


def ablation_figures(runs):
    return {p.name: p.whole() for p in ablation_pictures(frames_of(runs).configurations)}


def test_one_setting_gives_a_line_beside_the_methods_that_lack_it():
    runs = [made_run([s / 10, s / 5], {"wavelet.scale": s}, method="graphwave") for s in (2, 0.5, 1)]
    runs += [made_run([0.7, 0.9]), made_run([0.5, 0.5], {"wavelet.scale": "auto"}, method="graphwave")]
    ((name, figure),) = ablation_figures(runs).items()
    assert name == "ablation_wavelet_scale"
    line, *level = figure.axes[0].lines
    np.testing.assert_allclose(line.get_xydata(), [[0.5, 0.075], [1, 0.15], [2, 0.3]])
    assert [other.get_ydata()[0] for other in level] == pytest.approx([0.5, 0.8])
    assert len(figure.axes[0].collections) == 3
    assert {"graphwave", "graphwave, wavelet.scale=auto", "louvain"} <= set(texts_of(figure))


def test_other_ablations_in_the_store_stay_out_of_a_line_plot():
    usual = {"skills.depth": "null", "agent.alpha": 0.4, "wavelet.scale": 0.5}
    changes = [{}, {"skills.depth": 1}, {"skills.depth": 2}, {"agent.alpha": 0.1}, {"wavelet.scale": 2}]
    runs = [made_run([0.1], usual | change, method="graphwave") for change in changes]
    runs += [made_run([0.5], {"agent.alpha": alpha}, method="primitive") for alpha in (0.1, 0.4)]
    name = "graphwave (agent.alpha=0.4, wavelet.scale=0.5)"
    (legend,) = ablation_figures(runs)["ablation_skills_depth"].legends
    expected = [f"{name}, the finest levels", f"{name}, whole hierarchy", "primitive (agent.alpha=0.4)"]
    assert [text for text in texts_of(legend) if text] == expected


def test_single_levels_stand_beside_the_whole_hierarchy_among_many_methods():
    whole = {"skills.level": "null", "skills.structure": "hierarchical"}
    runs = [made_run([level / 10], {"skills.level": level}) for level in (1, 2, 3)]
    runs += [made_run([0.05], whole), made_run([0.6], whole | {"skills.structure": "flat"})]
    runs += [made_run([0.9], method=f"other{index}") for index in range(12)]
    figure = ablation_figures(runs)["ablation_skills_level"]
    levels, reference, *others = figure.axes[0].lines
    assert (levels.get_ydata().tolist(), reference.get_ydata()[0], len(others)) == ([0.1, 0.2, 0.3], 0.05, 12)
    assert {"louvain, one level alone", "louvain, whole hierarchy"} <= set(texts_of(figure))
    assert "louvain" not in texts_of(figure) and not figure.get_suptitle()
    runs += [made_run([0.9], method=f"more{index}") for index in range(12)]
    assert "20 of 26 lines" in ablation_figures(runs)["ablation_skills_level"].get_suptitle()


def test_two_settings_give_a_heat_map_but_a_cross_does_not():
    points = [(0.1, 0.1), (0.1, 0.3), (0.4, 0.1), (0.4, 0.3)]
    runs = [made_run([a + e], {"agent.alpha": a, "agent.epsilon": e}) for a, e in points]
    figure = ablation_figures(runs)["ablation_agent_alpha_by_agent_epsilon"]
    np.testing.assert_allclose(figure.axes[0].images[0].get_array(), [[0.2, 0.5], [0.4, 0.7]])
    assert list(ablation_figures(runs[:3])) == ["ablation_agent_alpha", "ablation_agent_epsilon"]


def test_a_domains_size_is_ablated_although_its_schedule_follows():
    runs = [made_run([d / 10], {"domain.disks": d, "training.epoch_steps": 3**d}) for d in (3, 4, 5)]
    ((name, figure),) = ablation_figures(runs).items()
    assert name == "ablation_domain_disks"
    assert figure.axes[0].lines[0].get_ydata() == pytest.approx([0.3, 0.4, 0.5])


def goal_runs(effect, seed=0):
    rng = np.random.default_rng(seed)
    goal = np.tile(np.arange(11), 6)
    sizes, base = np.where(goal < 4, 2, 9), 0.5 + 0.02 * goal
    arrays = {"goal": goal, "positions": np.indices((3, 4)).reshape(2, -1).T, "cells": np.array(True)}
    mine = base - effect * (sizes == 2) + rng.normal(0, 0.01, len(goal))
    return [
        made_run(base, task="each_goal", arrays=arrays),
        made_run(mine, task="each_goal", method="mine", arrays=arrays | {"goal_cluster_size": sizes}),
    ]


def test_regret_is_mapped_over_goals():
    frames = frames_of(goal_runs(0.2))
    mine, louvain = frames.configurations
    np.testing.assert_allclose(goals.by_goal(louvain), [*(0.5 + 0.02 * np.arange(11)), np.nan])
    np.testing.assert_allclose(
        goals.difference_by_goal(mine, louvain), [-0.2] * 4 + [0] * 7 + [np.nan], atol=0.02
    )
    (picture,) = figures.goal_pictures(frames.configurations, frames.baselines)
    assert {"mine", "louvain", "mine − louvain"} <= set(texts_of(picture.whole()))


@pytest.mark.parametrize("effect", [0, 0.2])
def test_the_advantage_in_small_clusters_is_found_only_where_it_is(effect):
    (row,) = frames_of(goal_runs(effect))["goal_clusters"].itertuples()
    assert (row.small_up_to, row.small_trials, row.large_trials) == (2, 24, 42)
    assert effect - 0.02 < row.gap_low < effect < row.gap_high < effect + 0.02
    assert (row.p_holm < 0.05) == (row.size_correlation_high < 0) == bool(effect)


def graph_runs(difference):
    """Three families of 12 domains; `difference(family, measure)` is GraphWave's regret less Louvain's."""
    rng, runs = np.random.default_rng(0), []
    for family in range(3):
        for seed in range(12):
            x = rng.choice([-1, 1]) * rng.uniform(0.3, 1)
            metrics = {
                "graph/signal": x,
                "graph/noise": rng.random(),
                "graph/same": 1,
                "graph/family": family,
            }
            common = {"settings": {"domain.seed": seed}, "domain": f"family{family}", "metrics": metrics}
            runs += [
                made_run([0.5], **common),
                made_run([0.5 + difference(family, x)], method="graphwave", **common),
            ]
    return runs


def test_a_measure_that_decides_the_winner_predicts_it_on_unseen_families():
    frames = frames_of(graph_runs(lambda family, x: x / 4))
    correlations = frames["graph_correlations"].set_index("measure")
    assert correlations.index[0] == "graph/signal" and "graph/same" not in correlations.index
    assert correlations.loc["graph/signal", ["correlation", "within_families"]].tolist() == pytest.approx(
        [1, 1]
    )
    assert (
        correlations.loc["graph/noise", "correlation_low"]
        < 0
        < correlations.loc["graph/noise", "correlation_high"]
    )
    overall = frames["graph_prediction"].set_index("family").loc["all"]
    assert overall["fit_accuracy"] > 0.85 and overall["majority_accuracy"] < 0.7
    (picture,) = figures.graph_pictures(frames["graphs"], frames["graph_correlations"], frames.configurations)
    assert len(picture.whole().axes) == 3


def test_nothing_of_the_family_left_out_reaches_the_fit():
    frames = frames_of(graph_runs(lambda family, x: -0.4 if family == 1 else 0.01))
    odd = frames["graph_prediction"].set_index("family").loc["family1"]
    assert (odd["graphwave_wins"], odd["fit_accuracy"], odd["majority_accuracy"]) == (1, 0, 0)


def test_the_fit_is_scikit_learns_ridge():
    rng = np.random.default_rng(0)
    x, y = rng.random((30, 3)), rng.random(30)
    ranks = (x.argsort(axis=0).argsort(axis=0) + 0.5) / 30 * 12**0.5
    np.testing.assert_allclose(
        graphs._predict(x, y, x), Ridge(graphs.RIDGE * 30).fit(ranks, y).predict(ranks)
    )


def test_a_few_domains_are_no_study():
    assert frames_of(graph_runs(lambda family, x: x / 4)[:8])["graph_correlations"].empty


REGRETS = {  # without and with n_step
    "a": {"auto": (0.3, 0.1), "graphwave": (0.4, 0.5), "louvain": (0.6, 0.45)},
    "b": {"auto": (0.2, 0.6), "graphwave": (0.6, 0.5), "louvain": (0.3, 0.2)},
}


def ratio_runs(rng, trials=10):
    runs = []
    for domain, methods in REGRETS.items():
        task = rng.uniform(0.7, 1.3, trials)
        for method, means in methods.items():
            for n_step, mean in zip(["false", "true"], means, strict=True):
                regrets = mean * task * rng.gamma(50, 1 / 50, trials)
                runs.append(
                    made_run(regrets, {"agent.n_step": n_step}, method=method, domain=domain, task="random")
                )
    return runs


@pytest.mark.parametrize("paired", [True, False])
def test_each_side_of_a_ratio_gets_its_best_variant(paired):
    runs = ratio_runs(np.random.default_rng(0), 300)
    runs[0].params["seed"] = "0" if paired else "1"
    table = frames_of(runs, ["graphwave", "louvain"])["ratios"]
    auto = table[table["entrant"] == "auto"]
    assert auto["domain"].tolist() == ["a", "b", "all"]
    assert auto["best_variant"].tolist()[:2] == ["auto (agent.n_step=true)", "auto"]
    assert auto["baseline"].tolist()[:2] == ["graphwave", "louvain (agent.n_step=true)"]
    assert auto["ratio"].tolist() == pytest.approx([0.25, 1, 0.5], rel=0.04)
    assert auto["ratio_high"].iloc[0] / auto["ratio"].iloc[0] == pytest.approx(
        1.025 if paired else 1.04, abs=0.007
    )


def test_ratio_intervals_cover():
    rng, covered = np.random.default_rng(0), []
    for _ in range(60):
        table = frames_of(ratio_runs(rng), ["graphwave", "louvain"])["ratios"]
        auto = table[table["entrant"] == "auto"]
        covered.append((auto["ratio_low"] <= [0.25, 1, 0.5]) & (auto["ratio_high"] >= [0.25, 1, 0.5]))
    assert (np.mean(covered, axis=0) >= 0.9).all()


def test_best_of_keeps_other_variants_apart():
    regrets = {(2, "false"): 0.4, (2, "true"): 0.3, (4, "false"): 0.1, (4, "true"): 0.2}
    runs = [
        made_run([r], {"method.radii": k, "agent.n_step": n}, method="auto") for (k, n), r in regrets.items()
    ]
    runs.append(made_run([0.5]))
    table = frames_of(runs, best_of=["agent.n_step"])["ratios"]
    assert table["entrant"].tolist() == ["auto (method.radii=2)", "auto (method.radii=4)"]
    assert table["ratio"].tolist() == pytest.approx([0.6, 0.2])
    with pytest.raises(InputError, match=r"best_of names agent\.nstep"):
        frames_of(runs, best_of=["agent.nstep"])["ratios"]


def test_a_regret_of_0_has_a_row_in_the_table_and_the_figure():
    perfect, poor, fair = [0, 0, 0], [0.3, 0.35, 0.4], [0.1, 0.2, 0.15]
    cases = {"a": (perfect, poor), "b": (poor, perfect), "c": (perfect, perfect), "d": (fair, poor)}
    runs = [
        made_run(x, domain=d, method=m)
        for d in cases
        for x, m in zip(cases[d], ["mine", "louvain"], strict=True)
    ]
    frames = frames_of([*runs, made_run(fair, domain="alone", method="mine")])
    a, b, _, _, overall = frames["ratios"].itertuples()
    np.testing.assert_allclose(frames["ratios"]["ratio"], [0, np.inf, np.nan, 3 / 7, np.nan])
    assert a.ratio_low == 0 < a.ratio_high < 1 < b.ratio_low < b.ratio_high == np.inf
    assert (overall.domains, overall.domains_left_out) == (1, 3)
    (picture,) = ratio_pictures(frames["ratios"], frames.configurations, frames.baselines)
    assert {*cases, "0", "∞", "no ratio: a score is 0"} <= set(texts_of(picture.whole()))
    note = " ".join(picture.whole().get_suptitle().split())
    assert "second schedule: alone." in note and "mine has 1 of 4 domains" in note


def test_the_figure_across_domains_says_what_it_lacks():
    frames = frames_of([made_run([0.1], domain=d, method=m) for d, m in ["ax", "bx", "ay"]])
    (picture,) = iqm_pictures(frames["comparisons"], frames.configurations)
    assert "2 of 3 configurations" in picture.whole().get_suptitle()


def test_the_skill_score_is_correlated_with_regret_among_variants_of_one_agent():
    def scored(scale, regret, **more):
        parts = {"score": scale, "description": -scale, "detour": 1, "choices": abs(scale - 4.4)}
        settings = {"wavelet.scale": scale, "task": "random", "agent.alpha": 0.4} | more
        return made_run(
            [regret], settings, method="graphwave", metrics={f"skills/{k}": v for k, v in parts.items()}
        )

    runs = [scored(scale, regret / 10) for scale, regret in enumerate([1, 2, 3, 4, 5, 6, 8, 7], 1)]
    runs[0].params.pop("agent.alpha")  # as a run without skills lacks agent.n_step
    frames = frames_of([*runs, scored(9, 0.0, **{"agent.alpha": 1})])
    (row,) = frames["skill_scores"].itertuples()
    assert row.skill_sets == 8 and row.score == pytest.approx(1 - 6 * 2 / (8 * 63)) == -row.description
    (picture,) = figures.score_pictures(frames["skill_scores"], frames.configurations)
    np.testing.assert_allclose(sorted(picture.whole().axes[0].lines[0].get_xydata().tolist())[-1], [8, 0.7])
    assert frames_of(runs[1:])["skill_scores"].empty
