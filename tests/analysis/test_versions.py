"""Different code, domains and scorings never pass under one name."""

import numpy as np
import pytest

from skillexp.analysis.runs.pooling import pool_runs
from tests.analysis.helpers import frames_of, made_run


def mine(regrets, version, **more):
    """A run of a user's method. Format 1 has only the hash of all the code."""
    own = {"method": version} if more.get("format", 2) > 1 else {}
    return made_run(regrets, method="mine", code=version, variant_code=own, **more)


@pytest.mark.parametrize("other", [{"code": "b"}, {"variant_code": {"agent": "b"}}, {"domain_checksum": "b"}])
def test_seeds_from_other_code_or_another_domain_are_not_pooled(other):
    (configuration,), (note,) = pool_runs([made_run([0.9] * 5), made_run([0.1, 0.2], seed=1, **other)])
    assert configuration.scores["regret"].tolist() == [0.1, 0.2] and "Left out 1" in note


def test_an_undone_edit_shows_the_present_code():
    runs = [mine([0.1], "a", requested=10**15), mine([0.9], "b")]
    assert frames_of(runs)["summary"]["regret"].tolist() == [0.1]


@pytest.mark.parametrize("format", [1, 2])
def test_rerunning_one_of_two_domains_shows_two_versions(format):
    runs = [made_run([0.5, 0.6], domain=domain, format=format) for domain in "xy"]
    runs += [mine([0.3, 0.4], "a", domain=domain, format=format) for domain in "xy"]
    runs += [mine([0.1, 0.2], "b", domain="y", format=format)]
    frames, versions = frames_of(runs), ["mine (method.version=v1)", "mine (method.version=v2)"]
    assert frames["summary"]["variant"].tolist() == [versions[0], "louvain", versions[1], "louvain"]
    assert frames["ratios"]["entrant"].tolist() == versions
    assert frames["comparisons"].dropna(subset="iqm")["variant"].tolist() == ["louvain"]
    assert "method.version=v2 is the latest" in pool_runs(runs)[1][-1]


def test_no_ratio_picks_the_best_version_and_the_latest_is_the_baseline():
    runs = [mine([0.1], "a", settings={"agent.alpha": 0.1}), mine([0.2], "b", settings={"agent.alpha": 0.2})]
    assert frames_of([*runs, made_run([0.4])])["ratios"]["ratio"].tolist() == [0.25, 0.5]
    assert frames_of([*runs, made_run([0.4])], "mine")["ratios"]["baseline_regret"].tolist() == [0.2, 0.2]


@pytest.mark.parametrize(("domain", "versions"), [("hanoi", 2), ("gymnasium", 1), ("my_domain", 1)])
def test_a_change_to_skillexp_shows_but_a_domains_own_code_is_no_change(domain, versions):
    runs = [made_run([0.1], domain="taxi"), made_run([0.1], domain=domain, code="other")]
    assert frames_of(runs)["summary"]["variant"].nunique() == versions


def test_an_edited_agent_shows_two_versions():
    runs = [made_run([0.1], domain=d, agent="my_agent", code=d, variant_code={"agent": d}) for d in "xy"]
    names = frames_of(runs)["summary"]["variant"].tolist()
    assert names == ["louvain (agent.version=v1)", "louvain (agent.version=v2)"]


@pytest.mark.parametrize(
    ("format", "edit"),
    [
        (2, {"domain_checksum": "other"}),
        (1, {"metrics": {"states": 12}}),
        (1, {"arrays": {"optimal_return": np.array([10, 11.0])}}),
    ],
)
def test_an_edited_domain_is_another_problem(format, edit):
    common = {"task": "random", "format": format}
    frames = frames_of([made_run([0.3, 0.4], **common), made_run([0.1, 0.2], method="a", **common, **edit)])
    assert frames["summary"]["problem"].tolist() == [
        f"rooms (domain.version=v{v}, task=random)" for v in "12"
    ]
    assert frames["comparisons"].empty and frames["ratios"].empty


def test_formats_stand_side_by_side_and_are_never_compared():
    engines = {1: {"louvain.engine": "python_louvain"}, 2: {"louvain.engine": "auto", "domain.start": "null"}}
    runs = [
        made_run([1.25, 0.25], engines[f], domain=d, method=m, format=f, defaults=engines[2], code=str(f))
        for f in (1, 2)
        for d in ("hanoi", "taxi")
        for m in ("louvain", "leiden")
    ]
    frames = frames_of(runs)
    summary, comparisons = frames["summary"], frames["comparisons"]
    assert set(summary["variant"]) == {"louvain", "leiden"} and set(summary["trials"]) == {2}
    regrets = {"hanoi": 0.625, "taxi": 0.625, "hanoi (format=1)": 0.75, "taxi (format=1)": 0.75}
    assert dict(zip(summary["problem"], summary["regret"], strict=True)) == regrets
    assert comparisons["regret_difference"].dropna().tolist() == [0] * 4
    assert comparisons["domains"].dropna().tolist() == [2] * 4
    assert sorted(frames["ratios"].query("domain == 'all'")["format"]) == [1, 2]
    assert "format=1" in pool_runs(runs)[1][0]
