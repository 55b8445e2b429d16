import os
import signal
import threading

import networkx as nx
import numpy as np
import pytest

import skillexp
from skillexp import Agent, Evaluation, InputError, Skills, Training, compare, domains, run
from skillexp.experiment.threads import in_threads
from tests.random_domains import corridor

SHORT = Training(epochs=20)


@pytest.mark.parametrize("method", ["graphwave", "louvain"])
def test_a_trial_depends_on_neither_threads_nor_trials(method):
    domain, settings = domains.four_rooms, {"task": "random", "skills": Skills("macro_q", budget=20)}
    one = run(domain(slip=0.1), method, trials=6, threads=1, **settings)
    many = run(domain(slip=0.1), method, trials=9, threads=4, **settings)
    for name in ("eval_return", "train_return", "optimal_return", "skill_steps"):
        assert np.array_equal(getattr(one, name), getattr(many, name)[:6])
    assert len(np.unique(many.train_return, axis=0)) == 9


def test_a_trial_alone_is_the_same_and_counts_its_visits():
    class Counting:
        """Takes random actions, and counts for itself where they lead."""

        def __init__(self, rng):
            self.rng, self.visits, self.fresh = rng, np.zeros(6, int), True

        def act(self, state, choices):
            self.visits[state] += self.fresh
            return self.rng.choice(choices)

        def greedy(self, state, choices, rng):
            return choices[0]

        def observe(self, transition):
            self.visits[transition.next_state] += 1
            self.fresh = transition.terminated or transition.truncated

    settings = {"task": "random", "agent": Counting, "training": Training(epochs=3), "trials": 3}
    whole, alone = (run(corridor(6), "primitive", only=only, **settings) for only in (None, 2))
    assert np.array_equal(alone.train_return, whole.train_return[2:]) and alone.goal == whole.goal[2]
    assert np.array_equal(alone.first.visits, alone.first.agent.visits)


def test_seeds_share_no_trial():
    curves = [run(domains.hanoi(), "louvain", trials=5, seed=seed).train_return for seed in (0, 1)]
    assert len(np.unique(np.concatenate(curves), axis=0)) == 10


def test_evaluation_never_changes_training():
    first, second = (
        run(domains.four_rooms(slip=0.1), "louvain", trials=3, evaluation=evaluation)
        for evaluation in (Evaluation(), Evaluation("episode", 300, runs=2, every=7))
    )
    assert np.array_equal(first.train_return, second.train_return)
    assert second.steps.tolist() == list(range(700, 10_000, 700))
    assert second.eval_return.shape == (3, 14)


def test_every_method_meets_the_same_far_tasks():
    domain = domains.four_rooms()
    results = compare(domain, ["primitive", "graphwave"], task="random", trials=30, training=SHORT)
    assert np.array_equal(results["primitive"].goal, results["graphwave"].goal)
    assert len(set(results["primitive"].goal)) > 15
    for seed in range(20):
        task = run(domain, "primitive", task="random", trials=1, seed=seed, training=SHORT).first.task
        distance = nx.single_source_shortest_path_length(domain.graph.to_networkx(), task.starts[0])
        assert distance[task.goals[0]] >= np.median(list(distance.values()))


def test_each_goal_takes_the_states_in_turn():
    result = run(
        corridor(6), lambda graph, rng: [0, 0, 0, 0, 0, 1], task="each_goal", trials=8, training=SHORT
    )
    assert result.goal.tolist() == [0, 1, 2, 3, 4, 5, 0, 1]
    assert result.goal_cluster_size.tolist() == [5, 5, 5, 5, 5, 1, 5, 5]


def test_scores_and_levels():
    result = run(domains.hanoi(), "louvain", trials=4)
    assert result.regret == pytest.approx((5.9 - result.mean_return) / 6)
    assert result.first.hierarchy.cluster_counts == [9, 3]
    assert [(level.level, level.skills, level.success) for level in result.levels[1:]] == [
        (1, 24, 1),
        (2, 6, 1),
    ]
    assert sum(level.usage for level in result.levels) == pytest.approx(1)


def test_stored_stages_give_the_same_result_and_are_not_computed_again():
    stored, calls, domain = {}, [], domains.hanoi()

    def cache(stage, trial, compute):
        if (stage, trial) not in stored:
            stored[stage, trial] = compute()
        return stored[stage, trial]

    def method(graph, rng):
        calls.append(1)
        return skillexp.discovery.louvain(graph, rng)

    run(domain, method, trials=3, cache=cache)
    again = run(domain, method, trials=3, cache=cache, agent=Agent(alpha=0.2))
    assert len(calls) == 3
    assert np.array_equal(
        again.eval_return, run(domain, "louvain", trials=3, agent=Agent(alpha=0.2)).eval_return
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"evaluation": Evaluation(steps=14)}, "15 steps away: raise evaluation.steps"),
        ({"evaluation": Evaluation(every=101)}, "evaluation.every=101"),
        ({"skills": Skills(level=3)}, "skills.level=3, but no trial has more than 2"),
        ({"trials": 0}, "trials must be"),
        ({"trials": 10**6, "training": Training(epochs=10**6)}, "Lower trials or training.epochs"),
        ({"task": "hard"}, "task must be one of"),
        ({"method": "luvain"}, "one of .*louvain"),
        ({"method": "Hierarchy"}, "one of .*louvain"),
        ({"domain": "hanoi"}, "must be a Domain"),
        ({"skills": "macro_q"}, r"skills must be skillexp.Skills\("),
    ],
)
def test_what_cannot_be_run_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        run(**{"domain": domains.hanoi(), "method": "louvain", "trials": 2} | settings)


def test_ctrl_c_does_not_wait_for_work_in_progress():
    stop, release = threading.Event(), threading.Event()

    def work(index):
        os.kill(os.getpid(), signal.SIGINT)
        release.wait(60)

    with pytest.raises(KeyboardInterrupt):
        in_threads(work, 5, 1, stop)
    assert stop.is_set()
    release.set()


def test_every_public_name_exists():
    assert all(getattr(skillexp, name) is not None for name in skillexp.__all__)


@pytest.mark.parametrize("task", ["random", "each_goal"])
@pytest.mark.parametrize("graph", [nx.DiGraph([(1, 0), (1, 2), (0, 2), (2, 3), (3, 4)]), nx.star_graph(40)])
def test_a_drawn_task_without_a_choice_is_drawn_again(graph, task):
    result = run(domains.from_networkx(graph, 1, 4), "primitive", task=task, training=SHORT)
    assert (result.optimal_return > result.worst_return).all()


def test_runs_on_one_domain_share_an_optimum_only_if_they_evaluate_alike():
    shared, short = domains.hanoi(), Training(1, 1)
    for evaluation in (Evaluation(steps=50), Evaluation(steps=100), Evaluation("episode", 100)) * 2:
        again, anew = (
            run(each, "primitive", training=short, evaluation=evaluation, trials=1).optimal_return
            for each in (shared, domains.hanoi())
        )
        assert again == anew
