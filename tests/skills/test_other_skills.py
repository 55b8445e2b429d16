"""Skills from subgoals and from rewards."""

import networkx as nx
import numpy as np
import pytest

from skillexp import domains
from skillexp.discovery import Rewards, Subgoals
from skillexp.errors import InputError
from skillexp.mdp.dynamics import owners
from skillexp.settings import Skills
from skillexp.skills.build import build_skills
from skillexp.skills.table import EXPLORING, VALUED
from tests.random_domains import choices, corridor, random_domain, run_skill


def table_of(domain, found, how="planned"):
    return build_skills(domain, found, Skills(how), np.random.default_rng(0)).table


@pytest.mark.parametrize("how", ["planned", "macro_q"])
def test_a_subgoals_skill_covers_the_nearest_states_by_shortest_paths(how):
    domain = domains.four_rooms()
    chosen = choices(table_of(domain, Subgoals([50, 7], reach=[30, 1000]), how))
    for skill, subgoal, covered in ((4, 50, 30), (5, 7, 103)):
        distance = nx.single_source_shortest_path_length(domain.graph.to_networkx(), subgoal)
        assert sorted(distance[s] for s in chosen[skill]) == sorted(distance.values())[1 : covered + 1]
        for state in chosen[skill]:
            assert run_skill(domain.dynamics, chosen, skill, state)[:2] == (subgoal, distance[state])


def test_a_skill_with_starts_passes_through_other_states():
    table = table_of(corridor(5), Subgoals([4], starts=[[0]]))
    assert choices(table)[2] == {0: 1, 1: 1, 2: 1, 3: 1}
    assert owners(table.first_entry)[(table.skill == 2) & (table.role == VALUED)].tolist() == [0]


def test_a_rewarded_skill_crosses_a_dip_only_if_the_discounted_gain_is_positive():
    height = np.array([0, 1, 0, 2, 0, 0, 2.1])
    rewards = Rewards([lambda state, ahead: height[ahead] - height[state]], 0.9, exploration_only=True)
    table = table_of(corridor(7), rewards)
    # From state 1, −1 + 0.9·2 > 0. From state 3, −2 + 0.81·2.1 < 0.
    assert choices(table)[2] == {0: 1, 1: 1, 2: 1, 4: 0, 5: 1}
    assert set(table.role[table.skill == 2]) == {EXPLORING}


def test_a_reward_that_can_be_earned_in_a_loop_needs_stops():
    at_three = [lambda state, ahead: ahead == 3]
    with pytest.raises(InputError, match=r"never end .* `stops`"):
        table_of(corridor(5), Rewards(at_three))
    assert choices(table_of(corridor(5), Rewards(at_three, stops=[[3]])))[2] == {0: 1, 1: 1, 2: 1, 4: 0}


@pytest.mark.parametrize("returned", [1.0, "far", np.full(10, np.nan), None])
def test_what_a_reward_function_returns_is_checked(returned):
    with pytest.raises(InputError, match="Reward function 0 must return"):
        table_of(corridor(5), Rewards([lambda state, ahead: returned]))


@pytest.mark.parametrize(
    "found", [Subgoals([]), Rewards([]), Rewards([lambda state, ahead: 0 * state]), None]
)
def test_finding_nothing_leaves_the_actions(found):
    assert len(table_of(corridor(5), found).skill) == 10


@pytest.mark.parametrize("seed", range(8))
def test_skills_end_in_random_domains(seed):
    domain, rng = random_domain(seed, chance=seed % 2), np.random.default_rng(seed)
    height = rng.normal(size=domain.states)
    for found in (
        Subgoals(range(domain.states), 8),
        Rewards([lambda state, ahead: height[ahead] - height[state]]),
    ):
        chosen = choices(table_of(domain, found))
        pairs = [
            (skill, state)
            for skill in range(len(domain.action_names), len(chosen))
            for state in chosen[skill]
        ]
        assert pairs
        for skill, state in pairs:
            end, _, over = run_skill(domain.dynamics, chosen, skill, state, rng)
            assert over or end not in chosen[skill]
