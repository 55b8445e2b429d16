from functools import partial

import networkx as nx
import numpy as np
import pytest
from scipy.stats import gmean

import skillexp as sx
from skillexp.discovery import graphwave, graphwave_choice
from skillexp.discovery.graphwave.method import SCALES
from skillexp.skills.table import VALUED
from tests.random_domains import choices, corridor, domain_of, random_domain, run_skill, with_skills

ONCE = sx.Training(1, 1)


def test_a_corridor_by_hand():
    # Far goals are 2 and 3 steps from an end; from the middle they are 1, 1 and 2.
    plain = sx.skill_score(corridor(4), "primitive")
    assert plain.choices == pytest.approx(gmean([gmean([2, 3]), gmean([1, 1, 2])]))
    assert plain.score == pytest.approx(plain.choices) and plain.detour == pytest.approx(1)
    # With {0, 1} and {2, 3}, each state has three choices. From 0, one leads to 2, and then one to 3. From 1,
    # one leads to 0, two lead to 2, and then one to 3.
    halves = sx.skill_score(corridor(4), [[0, 0, 1, 1]])
    bits = [gmean(np.log2([3, 9])), gmean([np.log2(3), 1, np.log2(9 / 2)])]
    assert halves.choices == pytest.approx(gmean([gmean([1, 2]), gmean([1, 1, 2])]))
    assert halves.score == pytest.approx(gmean(bits))


def test_a_plan_too_unlikely_for_a_float_still_has_its_bits():
    score = sx.skill_score(corridor(5000), "primitive", starts=3)
    assert score.description == pytest.approx(score.choices) and score.choices > 1500


def by_matrix_powers(domain, table):
    """The chance of each end after k random choices, and its steps, until every state has been reached."""
    chosen, (chance, timed, moves) = choices(table), np.zeros((3, domain.states, domain.states))
    for state in range(domain.states):
        own = range(*table.first_entry[state : state + 2])
        offered = [table.skill[entry] for entry in own if table.role[entry] == VALUED]
        for skill in offered:
            end, steps, _ = run_skill(domain.dynamics, chosen, skill, state)
            chance[state, end] += 1 / len(offered)
            timed[state, end] += steps / len(offered)
            moves[state, end] += table.level[skill] == 0
    rows = []
    for start in np.flatnonzero(moves.any(axis=1)):
        distance, plans = nx.shortest_path_length(nx.DiGraph(moves), start), {}
        now, steps = np.eye(domain.states)[start], np.zeros(domain.states)
        for k in range(max(distance.values()) + 1):
            for goal in set(np.flatnonzero(now)) - plans.keys():
                plans[goal] = max(-np.log2(now[goal]), 1), steps[goal] / now[goal] / max(distance[goal], 1), k
            now, steps = now @ chance, steps @ chance + now @ timed
        median = max(sorted(distance.values())[len(distance) // 2], 1)
        far = [plans[goal] for goal in plans if distance[goal] >= median]
        rows += [gmean(far)] if far else []
    return gmean(rows)


@pytest.mark.parametrize("seed", range(5))
def test_the_parts_are_those_of_a_random_walk_over_choices(seed):
    domain = random_domain(seed, 40, chance=False) if seed else sx.domains.four_rooms()
    table = with_skills(domain, seed)[1].table
    assert sx.skill_score(domain, table)[1:] == pytest.approx(by_matrix_powers(domain, table))


@pytest.mark.parametrize("method", ["covering", "eigenoptions", "graphwave", "node_betweenness"])
def test_only_skills_that_can_be_chosen_greedily_count(method):
    domain = sx.domains.two_rooms(5, 9)
    table = sx.run(domain, method, trials=1, training=ONCE).first.skills
    assert sx.skill_score(domain, table)[1:] == pytest.approx(by_matrix_powers(domain, table))
    assert sx.skill_score(domain, method) == sx.skill_score(domain, table)


def test_under_chance_a_skill_takes_its_likeliest_way():
    slippery, firm = sx.domains.empty_room(1, 30, slip=0.2), sx.domains.empty_room(1, 30)
    levels = [np.arange(30) // 3, np.arange(30) // 9]
    assert sx.skill_score(slippery, levels) == pytest.approx(sx.skill_score(firm, levels))
    # Even where the likeliest outcome is to stay, or to go back.
    rows = [(0, 0, 1, 1), (1, 0, 0, 0.5), (1, 0, 1, 0.4), (1, 0, 2, 0.1), (2, 0, 0, 1)]
    assert sx.skill_score(domain_of(rows, goals=[2]), [[0, 0, 1]]).detour == pytest.approx(1)


def test_a_run_with_a_known_model_has_the_mean_of_its_trials_samples():
    domain, levels = sx.domains.four_rooms(), with_skills(sx.domains.four_rooms())[0]
    result = sx.run(domain, lambda *_: levels, training=ONCE)
    assert result.skill_score == pytest.approx(sx.skill_score(domain, levels), rel=0.03)
    assert result.metrics()["skills/score"] == result.skill_score.score
    assert sx.run(domain, "primitive", model="learned", trials=1, training=ONCE).skill_score is None


def test_bad_input():
    table = sx.run(corridor(4), "primitive", trials=1, training=ONCE).first.skills
    with pytest.raises(sx.InputError, match="other states or actions"):
        sx.skill_score(corridor(5), table)
    with pytest.raises(sx.InputError, match="needs a domain with a table"):
        sx.skill_score(sx.domains.pinball(), "louvain")
    with pytest.raises(sx.InputError, match="starts must be"):
        sx.skill_score(corridor(4), table, starts=0)
    with pytest.raises(sx.InputError, match="For an embedding, give a number"):
        sx.graphwave_embedding(nx.path_graph(3), "by_score")


def test_by_score_finds_a_scale_and_cut_that_score_as_well_as_any_fixed_scale():
    domain, by_score = sx.domains.two_rooms(), (sx.Wavelet("by_score"), sx.Clustering("by_score"))
    scale, hierarchy = graphwave_choice(domain.graph, np.random.default_rng(0), *by_score)
    fixed = [sx.skill_score(domain, partial(graphwave, wavelet=sx.Wavelet(each))).score for each in SCALES]
    assert scale in SCALES and sx.skill_score(domain, hierarchy).score < 1.05 * min(fixed) < max(fixed)


@pytest.mark.parametrize("method", ["graphwave", "random"])
@pytest.mark.parametrize(("slip", "model"), [(0.1, "known"), (0, "learned")])
def test_an_agent_learns_with_skills_that_were_chosen_by_score(method, slip, model):
    settings = {"clustering": sx.Clustering("by_score")} | (
        {"wavelet": sx.Wavelet("by_score")} if method == "graphwave" else {}
    )
    result = sx.run(
        sx.domains.four_rooms(7, 7, slip),
        partial(getattr(sx.discovery, method), **settings),
        model=model,
        trials=2,
    )
    assert result.eval_regret[:, -10:].mean() < 0.5


def test_in_a_large_room_the_description_counts_every_shortest_path():
    room = sx.domains.empty_room(500, 500)
    score = sx.skill_score(room, "primitive", starts=1)
    # One path has 2 bits a step, and there are at most 2 to the power of its steps.
    assert score.choices < score.description < 1.5 * score.choices and score.detour == pytest.approx(1)
