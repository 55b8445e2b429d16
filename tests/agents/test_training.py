import numpy as np
import pytest

from benchmarks.reference import reference_agent
from skillexp import domains
from skillexp.discovery import Rewards, Subgoals, eigenoptions, graphwave
from skillexp.mdp.dynamics import owners
from skillexp.settings import Agent, Clustering
from skillexp.skills.ranking import rank_all
from skillexp.skills.table import VALUED
from tests.agents.helpers import as_in_the_paper, learner_for, table_of
from tests.random_domains import corridor, domain_of, with_skills


def three_levels(domain, counts):
    table = table_of(domain, graphwave(domain.graph, np.random.default_rng(0), clustering=Clustering(counts)))
    assert table.level.max() == 3
    return table


def assert_same_as_simpleoptions(domain, table, agent, steps=3000):
    """Record our top-level choices and where each step led, and replay them there."""
    table = table._replace(time_limit=table.time_limit[:0])  # Its skills have none.
    learner, tops, states = learner_for(domain, table, agent), [], []
    at = learner.agent.status[0]
    while learner.steps < steps or at["depth"]:  # It would end a running skill at its last step.
        choosing = at["depth"] == 0
        learner.advance(1)
        tops += [table.skill[at["chosen"]]] * int(choosing)
        states.append(int(learner.progress["observation"][0]))
    assert states.count(-1) > 3, "episodes must end for the test to mean much"

    theirs, options = reference_agent(domain, table, as_in_the_paper(agent))
    env, next_top, next_state = theirs.env, iter(tops).__next__, iter(states).__next__

    def step(action):
        env.current_state, ways = next_state() % (env.over + 1), env.moves[env.current_state][action]
        return next(result for result, _ in ways if result[0] == env.current_state)

    env.step = step
    theirs.select_action = lambda state, running: (
        running[-1].policy(state) if running else options[next_top()]
    )
    theirs.run_agent(1, learner.steps, verbose_logging=False)
    valued = table.role == VALUED
    keys = zip(owners(table.first_entry)[valued].tolist(), table.skill[valued], strict=True)
    expected = [theirs.q_table[state, hash(options[skill])] for state, skill in keys]
    assert len(set(expected)) > 50
    np.testing.assert_allclose(learner.agent.q.values[valued], expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("n_step", [False, True])
@pytest.mark.parametrize(
    "settings", [{}, {"gamma": 0.95, "alpha": 0.7, "epsilon": 0.4, "initial_value": 0.3}]
)
@pytest.mark.parametrize("name", ["four_rooms", "hanoi", "slippery"])
def test_q_table_equals_that_of_simpleoptions(name, settings, n_step):
    domain = {"four_rooms": domains.four_rooms(9, 9), "hanoi": domains.hanoi(3)}.get(name)
    domain = domain or domains.four_rooms(7, 7, slip=0.2)
    assert_same_as_simpleoptions(domain, three_levels(domain, [12, 6, 3]), Agent(n_step=n_step, **settings))


def test_exploration_skills_act_as_in_simpleoptions():
    domain = domains.four_rooms(7, 7)
    table = table_of(domain, eigenoptions(domain.graph, np.random.default_rng(0)))
    assert_same_as_simpleoptions(domain, table, Agent(epsilon=0.3))


def test_two_episodes_by_hand():
    domain = domain_of([(0, 0, 1), (1, 0, 2)], goals=[2])
    learner = learner_for(domain, table_of(domain, None), Agent(alpha=0.5, gamma=0.9))
    learner.advance(4)
    first = [-0.0005, 0.4995]
    assert learner.agent.q.values == pytest.approx(
        [(first[0] - 0.001 + 0.9 * first[1]) / 2, (first[1] + 0.999) / 2]
    )
    assert learner.curves.train_return[0] == pytest.approx(1.996)


@pytest.mark.parametrize("n_step", [False, True])
def test_results_do_not_depend_on_how_steps_are_divided(n_step):
    domain = domains.four_rooms(slip=0.1)
    table = with_skills(domain)[1].table
    whole, pieces = (learner_for(domain, table, Agent(n_step=n_step)) for _ in range(2))
    whole.advance(10**9)
    while pieces.steps_left:
        pieces.advance(37)
    assert np.array_equal(whole.agent.q.values, pieces.agent.q.values)
    assert np.array_equal(whole.curves, pieces.curves)


def test_n_step_updates_reach_the_start_of_a_very_long_skill():
    domain = corridor(700)
    table = table_of(domain, Subgoals([699], starts=[range(699)]))
    learner = learner_for(domain, table, Agent(alpha=1, n_step=True), epochs=1, epoch_steps=1000)
    learner.agent.q.values[2] = 0.1  # so that the skill is chosen first
    rank_all(table.first_entry, learner.agent.q)
    learner.advance(699)
    assert learner.agent.q.values[table.skill == 2] == pytest.approx(1 - 0.001 * np.arange(699, 0, -1))


def test_skills_are_chosen_only_where_and_how_they_may_be():
    domain, uphill = corridor(6), Rewards([lambda state, ahead: ahead - state], exploration_only=True)
    greedy = learner_for(domain, table_of(domain, uphill), Agent(epsilon=0))
    greedy.advance(2000)
    assert greedy.agent.uses.tolist() == [2000, 0]

    table = table_of(domain, Subgoals([4], starts=[[1]]))
    learner, begun = learner_for(domain, table, Agent(epsilon=1)), set()
    for _ in range(500):
        learner.advance(1)
        entry = learner.agent.status[0]["chosen"]
        begun |= {owners(table.first_entry)[entry]} if table.skill[entry] == 2 else set()
    assert begun == {1}


def test_starts_and_outcomes_are_drawn_by_their_probabilities():
    # The total reward counts the draws: 1 for the second start, and 1000 for the rarer outcome.
    rows = [(s, 0, 3, p, True, (s == 1) + 1000 * (p < 0.5)) for s in range(3) for p in (0.8, 0.2)]
    domain = domain_of(rows, starts=[0, 1, 2], start_probability=[0.85, 0.05, 0.1])
    learner = learner_for(domain, table_of(domain, None), epochs=500)
    learner.advance(10**9)
    rare, second = np.divmod(learner.curves.train_return, 1000)
    assert (rare.mean(), second.mean()) == pytest.approx((20, 5), abs=0.6)


def test_a_state_may_have_more_entries_than_16_bits_count():
    actions = 2**16 + 5
    domain = domain_of([(0, action, 1 + (action == actions - 1)) for action in range(actions)], goals=[2])
    learner = learner_for(domain, table_of(domain, Subgoals([2])), Agent(epsilon=0))
    learner.agent.q.values[actions - 1] = 0.1
    rank_all(learner.agent.table.first_entry, learner.agent.q)
    learner.advance(100)
    assert learner.curves.eval_return[0] == pytest.approx(99.9)
    assert learner.agent.q.values[actions] == pytest.approx(0.999)


def test_truncation_bootstraps_and_termination_does_not():
    domain = domain_of([(0, 0, 1), (1, 0, 2)], goals=[2])
    cut, whole = (
        learner_for(domain, table_of(domain, None), Agent(alpha=1, initial_value=5), time_limit=limit)
        for limit in (1, 2)
    )
    cut.advance(4)
    whole.advance(2)
    assert cut.agent.q.values == pytest.approx([4.999, 5])  # The second state is never left.
    assert whole.agent.q.values == pytest.approx([4.999, 0.999])


def test_a_decaying_step_size_makes_a_value_the_mean_of_its_rewards():
    coin = domain_of([(0, 0, 1, 0.3, True, 1), (0, 0, 1, 0.7, True, 0)])
    learner = learner_for(
        coin, table_of(coin, None), Agent(alpha=1, alpha_decay=1), epochs=500, epoch_steps=1
    )
    learner.advance(500)
    # The first two updates both have step size 1, so the first reward is forgotten.
    assert learner.agent.q.values[0] == pytest.approx(learner.curves.train_return[1:].mean())


def test_decaying_epsilon_explores_logarithmically_often():
    bandit = domain_of([(0, 0, 1, 1, True, 1), (0, 1, 1, 1, True, -1)])
    learner = learner_for(bandit, table_of(bandit, None), Agent(epsilon=1, epsilon_decay=0.001), epochs=1000)
    learner.advance(100_000)
    mistakes = (100_000 - learner.curves.train_return.sum()) / 2
    assert mistakes == pytest.approx(500 * (1 + np.log(100)), rel=0.06)


def test_a_skill_whose_way_is_shut_ends_at_its_time_limit():
    domain = corridor(6)
    table = table_of(domain, Subgoals([5], starts=[[0]]))._replace(time_limit=np.array([1, 1, 7], np.int32))
    shut = domain_of(
        [(s, a, min(max(s + 2 * a - 1, 0), 2 if s < 3 else 5)) for s in range(6) for a in (0, 1)],
        [0, 3],
        [5],
        start_probability=[1, 1e-300],
    )
    learner = learner_for(shut, table, Agent(epsilon=0))
    learner.agent.q.values[2] = 0.1
    rank_all(table.first_entry, learner.agent.q)
    learner.advance(7)
    assert learner.agent.status["depth"] == 0
    assert learner.agent.q.values[2] == pytest.approx(0.1 + 0.4 * (-0.007 - 0.1))
