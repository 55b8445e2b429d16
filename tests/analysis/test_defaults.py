"""Names and ablations, where defaults belong to a method, to an agent or to a domain."""

from itertools import product

import pytest

from skillexp.analysis.report.ablation_figures import ablation_pictures
from skillexp.analysis.statistics.ablations import ablations
from tests.analysis.helpers import frames_of, made_run

BY_DOMAIN = {
    "plain": {"agent.alpha": 0.4, "agent.gamma": 1.0, "training.time_limit": 0},
    "lake": {"agent.alpha": 0.2, "agent.gamma": 0.99, "training.time_limit": 100},
}


def on(domain, **agent):
    own = BY_DOMAIN[domain]
    return made_run(
        [0.1, 0.2], own | {f"agent.{k}": v for k, v in agent.items()}, domain=domain, defaults=own
    )


def across_domains(runs):
    """The variants that are known to have run on both domains."""
    return set(frames_of(runs)["comparisons"].dropna(subset="iqm")["variant"])


@pytest.mark.parametrize(
    "more", [[], [("plain", {"gamma": 0.99})], [("plain", {"alpha": 0.1}), ("lake", {"gamma": 0.5})]]
)
def test_a_method_at_its_defaults_is_one_plain_variant(more):
    runs = [on("plain"), on("lake"), *(on(domain, **agent) for domain, agent in more)]
    assert "louvain" in across_domains(runs)
    assert frames_of(runs)["summary"]["variant"].tolist().count("louvain") == 2
    assert set(frames_of(runs)["summary"]["problem"]) == set(BY_DOMAIN)


@pytest.mark.parametrize("gammas", [(0.99, 1), (0.9, 0.99), (0.9, 1), (0.9, 0.99, 1)])
def test_a_sweep_through_the_domains_defaults_has_a_variant_for_each_value(gammas):
    runs = [on(domain, gamma=gamma) for domain in BY_DOMAIN for gamma in gammas]
    assert across_domains(runs) == {f"louvain (agent.gamma={gamma})" for gamma in gammas}
    (ablation,) = ablations(frames_of(runs).configurations)
    assert [len(series.points) for series in ablation.series] == [len(gammas)] * 2


def test_a_grid_through_the_defaults_has_a_variant_for_each_point():
    points = list(product((0.2, 0.4), (0.99, 1)))
    runs = [on(domain, alpha=alpha, gamma=gamma) for domain in BY_DOMAIN for alpha, gamma in points]
    assert across_domains(runs) == {f"louvain (agent.alpha={a}, agent.gamma={g})" for a, g in points}


def test_a_run_counts_for_both_the_defaults_and_the_sweep_that_it_belongs_to():
    runs = [on("plain"), *(on(domain, gamma=gamma) for domain in BY_DOMAIN for gamma in (0.9, 0.99))]
    assert across_domains(runs) == {"louvain", "louvain (agent.gamma=0.9)", "louvain (agent.gamma=0.99)"}


def test_a_sweeps_own_baseline_is_a_default_of_some_domain():
    frames = frames_of([on(domain, gamma=gamma) for domain in BY_DOMAIN for gamma in (0.5, 0.99)])
    assert set(frames["comparisons"]["baseline"].dropna()) == {"louvain (agent.gamma=0.99)"}


def test_slips_are_ablated_although_the_agents_defaults_follow():
    cases = [(0, "plain"), (0.1, "lake"), (0.2, "lake")]
    runs = [made_run([s], BY_DOMAIN[d] | {"domain.slip": s}, defaults=BY_DOMAIN[d]) for s, d in cases]
    ((keys, _, (series,)),) = ablations(frames_of(runs).configurations)
    assert keys == ("domain.slip",) and len(series.points) == 3


def own_gamma(method, gamma, default, **more):
    return made_run(
        [gamma], {"method.gamma": gamma}, method=method, defaults={"method.gamma": default}, **more
    )


def test_defaults_and_axes_are_each_methods_own():
    runs = [own_gamma("mine", 0.9, 0.95), own_gamma("eigenoptions", 0.9, 0.9), own_gamma("mine", 0.95, 0.95)]
    runs.append(own_gamma("eigenoptions", 0.5, 0.9))
    frames = frames_of(runs, "mine")
    assert frames["summary"]["variant"][0] == "mine (method.gamma=0.9)"
    assert set(frames["comparisons"]["baseline"]) == {"mine (method.gamma=0.95)"}
    pictures = {p.name: p.whole().axes[0].lines for p in ablation_pictures(frames.configurations)}
    assert list(pictures) == ["ablation_method_gamma_mine", "ablation_method_gamma_eigenoptions"]
    along, across = pictures["ablation_method_gamma_mine"]
    assert along.get_xdata().tolist() == [0.9, 0.95] and set(across.get_ydata()) == {0.9}


def test_a_default_that_was_edited_between_two_domains_makes_two_variants():
    runs = [own_gamma("mine", 0.9, 0.9, domain="a"), own_gamma("mine", 0.5, 0.5, domain="b")]
    assert frames_of(runs)["summary"]["variant"].nunique() == 2


def test_a_domains_default_that_has_changed_makes_two_variants():
    runs = [made_run([0.1], {"agent.gamma": gamma}, defaults={"agent.gamma": gamma}) for gamma in (0.9, 0.99)]
    assert frames_of(runs)["summary"]["agent.gamma"].tolist() == [0.9, 0.99]


def test_a_sweep_of_a_users_agent_leaves_the_built_in_ones_name_and_axis_alone():
    runs = [
        made_run([a], {"agent.alpha": a}, agent="mine", defaults={"agent.alpha": 0.1}) for a in (0.1, 0.2)
    ]
    frames = frames_of([*runs, made_run([0.5], {"agent.alpha": 0.4})])
    assert frames["summary"]["variant"][0] == "louvain"
    ((_, owner, (series,)),) = ablations(frames.configurations)
    assert (owner, len(series.points)) == ("mine", 2)


def test_a_users_agent_is_named_and_compared_like_the_built_in_one():
    own = {"agent": "my_agent", "variant_code": {"agent": "a"}, "defaults": {"agent.alpha": 0.1}}
    runs = [made_run([0.4], {"agent.alpha": 0.4}, method=method) for method in ("primitive", "louvain")]
    runs += [made_run([0.2], {"agent.alpha": 0.1}, method=m, **own) for m in ("primitive", "louvain")]
    frames = frames_of(runs)
    table = frames["comparisons"]
    assert dict(zip(table["variant"], table["baseline"], strict=True)) == {
        "louvain": "primitive",
        "louvain (agent=my_agent)": "primitive (agent=my_agent)",
        "primitive (agent=my_agent)": "primitive",
    }
    assert frames["ratios"]["entrant"].tolist() == table["variant"].tolist()
    assert set(frames_of(runs, "louvain agent=my_agent")["comparisons"]["baseline"]) == {
        "louvain (agent=my_agent)"
    }
