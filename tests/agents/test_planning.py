"""Dyna-Q, prioritized sweeping and R-max, against hand-worked cases and textbook results."""

import networkx as nx
import numpy as np
import pytest

from skillexp import DynaQ, Evaluation, PrioritizedSweeping, RMax, Subgoals, Training, domains, run
from tests.random_domains import corridor, domain_of

CHAIN = [(state, 0, state + 1, 1, False, (state == 3) - 0.001) for state in range(4)]
CHAIN += [(4, 0, 5, 1, True, 0), (4, 1, 5, 1, True, -10)]
# The maze of Sutton and Barto (2018), Example 8.1, whose shortest path has 14 steps.
DYNA_MAZE = ".......#G\n..#....#.\nS.#....#.\n..#......\n.....#...\n.........\n"


def values_after(steps, agent, domain, method="primitive"):
    result = run(domain, method, agent=agent, trials=1, training=Training(1, steps))
    return result.first.values, result


def test_dyna_q_without_planning_is_q_learning():
    plain, dyna = (
        run(domains.hanoi(), "louvain", agent=a, trials=2) for a in ("option_q", DynaQ(planning_steps=0))
    )
    assert np.array_equal(plain.eval_return, dyna.eval_return)


@pytest.mark.parametrize(
    "agent",
    [DynaQ(gamma=1, initial_value=0, planning_steps=500), PrioritizedSweeping(gamma=1, initial_value=0)],
)
def test_one_episode_is_enough_to_value_a_chain(agent):
    values, result = values_after(4, agent, domain_of(CHAIN))
    assert values[:4] == pytest.approx([0.996, 0.997, 0.998, 0.999])
    assert result.backups[0] > 0


def test_prioritized_sweeping_works_backwards_one_backup_at_a_time():
    # The last step's own backup is followed by two more, for the states before it.
    chain = domain_of(
        [(s, 0, s + 1, 1, False, float(s == 3)) for s in range(4)]
        + [(4, 0, 5, 1, True, 0), (4, 1, 5, 1, True, -1)]
    )
    values, _ = values_after(4, PrioritizedSweeping(gamma=0.5, initial_value=0, planning_steps=2), chain)
    assert values[:4].tolist() == [0, 0.25, 0.5, 1]


def test_a_skill_is_planned_as_one_jump():
    values, _ = values_after(
        400, RMax(gamma=0.9), corridor(6), lambda graph, rng: Subgoals([4], starts=[[0]])
    )
    costs = -0.001 * (1 - 0.9**4) / 0.1
    assert values[2] == pytest.approx(costs + 0.9**4 * 0.999)


@pytest.mark.parametrize(
    "agent", [DynaQ(gamma=0.9, alpha_decay=0.5), PrioritizedSweeping(gamma=0.9), RMax(gamma=0.9)]
)
def test_under_chance_values_approach_those_of_value_iteration(agent):
    rows = [(0, 0, 1, 0.5, False, 0), (0, 0, 0, 0.5, False, 0), (0, 1, 2, 1, True, 0.1)]
    rows += [(1, 0, 2, 0.8, True, 1), (1, 0, 0, 0.2, False, 0)]
    exact = np.linalg.solve([[1 - 0.45, -0.45], [-0.18, 1]], [0, 0.8])
    assert values_after(20_000, agent, domain_of(rows))[0][[0, 2]] == pytest.approx(exact, abs=0.02)


def test_more_planning_solves_the_dyna_maze_in_fewer_steps(tmp_path):
    (path := tmp_path / "maze.txt").write_text(DYNA_MAZE)
    settings = {"training": Training(60, 50), "evaluation": Evaluation("episode", 20)}
    agents = [DynaQ(0.1, 0.95, planning_steps=n) for n in (0, 5, 50)] + [
        PrioritizedSweeping(0.1, 0.95, planning_steps=5)
    ]
    none, some, many, sweeping = (
        run(domains.grid(path), "primitive", agent=agent, **settings) for agent in agents
    )
    assert none.optimal_return[0] == pytest.approx(1 - 0.014)
    assert none.regret > some.regret > many.regret
    assert sweeping.regret < some.regret
    assert sweeping.backups.mean() < some.backups.mean()


def test_r_max_is_optimal_once_it_has_tried_each_move_and_that_takes_few_steps():
    domain = domains.four_rooms()
    result = run(domain, "primitive", agent="r_max", task="random", trials=10)
    moves, diameter = len(domain.dynamics.action), nx.diameter(domain.graph.to_networkx())
    assert moves * diameter < result.steps[-1]  # The textbook bound, of which it needs a small part.
    assert result.eval_regret[:, 15:] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("agent", ["dyna_q", "prioritized_sweeping", "r_max"])
@pytest.mark.parametrize("method", ["primitive", "louvain"])
def test_planners_follow_a_changing_world_on_a_learned_model(agent, method):
    result = run(
        domains.four_rooms(9, 9),
        method,
        agent=agent,
        model="learned",
        change="doors",
        trials=4,
        training=Training(40, 1000),
    )
    assert result.eval_success[:, 9::10].mean() > 0.8
