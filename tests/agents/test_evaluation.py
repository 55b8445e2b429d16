from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from skillexp import domains, run
from skillexp.engine.rollouts import SLOTS, Rollout, new_rollouts, recall, remember
from skillexp.experiment.policy import play
from skillexp.mdp.task import make_mdp
from skillexp.settings import Agent
from skillexp.skills.ranking import rank_all
from tests.agents.helpers import learner_for
from tests.random_domains import corridor, move_of, random_domain, with_skills


def exact_return(domain, table, values, steps, restart):
    """Push the distribution over (state, running skills) forward, one step at a time."""
    mdp, task = make_mdp(domain.dynamics, domain.task), domain.task
    entries = [range(*table.first_entry[s : s + 2]) for s in range(domain.states)]
    entry_of = [{table.skill[e]: e for e in own} for own in entries]
    starts = [((s, ()), p) for s, p in zip(task.starts, task.start_probability, strict=True)]
    now, total = dict(starts), 0.0
    for _ in range(steps):
        later = {}
        for (state, running), chance in now.items():
            while running and running[-1] not in entry_of[state]:
                running = running[:-1]
            tied = [e for e in entries[state] if values[e] == values[entries[state]].max()]
            options = [table.call[entry_of[state][running[-1]]]] if running else tied
            for entry in options:
                stack = running
                while table.call[entry] >= 0:
                    stack, entry = (*stack, table.skill[entry]), table.call[entry]
                move = move_of(domain.dynamics, state, ~table.call[entry])
                for outcome in range(*mdp.first_outcome[move:][:2]):
                    weight = chance / len(options) * mdp.probability[outcome]
                    total += weight * mdp.reward[outcome]
                    for key, p in (
                        starts * restart if mdp.ends[outcome] else [((mdp.next_state[outcome], stack), 1)]
                    ):
                        later[key] = later.get(key, 0) + weight * p
        now = later
    return total


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("restart", [True, False])
def test_evaluation_matches_the_greedy_policys_exact_return(seed, restart):
    domain = random_domain(seed, chance=seed % 2, rewards=seed % 3 == 0) if seed < 7 else domains.hanoi(3)
    table = with_skills(domain, seed)[1].table
    table = table._replace(time_limit=table.time_limit[:0])
    learner = learner_for(domain, table, Agent(epsilon=0.3), seed)
    learner.advance(20 * 4 ** (seed % 4))
    protocol = {"evaluation_steps": 37, "evaluation_runs": 100, "restart": restart}
    # An agent that no longer learns is evaluated after each of 200 steps.
    values = learner.agent.q.values
    frozen = learner_for(domain, table, Agent(alpha=1e-300), epochs=200, epoch_steps=1, **protocol)
    frozen.agent.q.values[:] = values + 1000
    rank_all(table.first_entry, frozen.agent.q)
    frozen.advance(200)
    samples, exact = frozen.curves.eval_return, exact_return(domain, table, values + 1000, 37, restart)
    assert samples.mean() == pytest.approx(exact, abs=1e-9 + 4.5 * samples.std() / len(samples) ** 0.5)


@pytest.mark.parametrize(("steps", "episodes"), [(3, 0), (4, 1), (11, 2), (12, 3), (10**7 + 1, 2_500_000)])
def test_loops_are_added_up_exactly(steps, episodes):
    domain = corridor(5)
    learner = learner_for(domain, with_skills(domain)[1].table, evaluation_steps=steps)
    learner.advance(10**9)
    assert learner.curves.eval_return[-1] == pytest.approx(episodes - 0.001 * steps)


def test_entries_that_share_a_slot_never_get_each_others_rollout():
    rollouts, first, second = new_rollouts(SimpleNamespace(skill=range(3 * SLOTS))), 7, 7 + 2 * SLOTS
    remember(rollouts, first, Rollout(3, 11, -0.5))
    assert recall(rollouts, first) == (3, 11, -0.5) and recall(rollouts, second).steps == 0
    remember(rollouts, second, Rollout(4, 12, 1.0))
    assert recall(rollouts, second) == (4, 12, 1.0) and recall(rollouts, first).steps == 0


def test_the_policy_can_be_read_and_played_outside():
    trial, path = run(corridor(5), "louvain", trials=1).first, [0]
    assert [trial.policy[f"s{state}"] for state in range(4)] == ["a1"] * 4

    def step(action):
        path.append(path[-1] + 2 * action - 1)
        return path[-1] if path[-1] < 4 else None

    episode = play(trial, 0, step)
    assert path == [0, 1, 2, 3, 4]
    assert episode.states.tolist() == [0, 1, 2, 3, -1] and np.isnan(episode.rewards).all() and episode.ended


def test_an_episode_has_the_skills_of_the_worked_example():
    trial = run(corridor(5), lambda graph, rng: [[0, 0, 1, 1, 2], [0, 0, 0, 0, 1]], trials=1).first
    trial = replace(trial, values=(trial.skills.skill == 6) * 1.0)
    episode = play(trial)
    assert episode.skills == [(6, 2), (6, 2), (6, 4), (6, 4)] and episode.actions.tolist() == [1] * 4
    assert episode.states.tolist() == [0, 1, 2, 3, 4] and episode.ended
    assert episode.rewards == pytest.approx([-0.001] * 3 + [0.999])
    assert not play(trial, 1, steps=2).ended and play(trial, 1, steps=2).states.tolist() == [1, 2, 3]
    # In a state that the domain does not have, the skills end and the action is a random one.
    answers = iter([(-1, 0.0, False), (2, 0.0, False), (3, 5.0, True)])
    assert play(trial, 0, lambda action: next(answers)).skills == [(6, 2), (), (6, 4)]
