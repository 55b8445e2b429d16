"""`model=learned`: skills from the agent's own transitions, and nothing else."""

from functools import partial
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

import skillexp
from examples.diverse_density import diverse_density
from examples.my_agent import ExpectedSarsa
from examples.my_method import regions
from skillexp import (
    Agent,
    Clustering,
    Evaluation,
    InputError,
    LearnedModel,
    Skills,
    Training,
    discovery,
    domains,
    play,
    run,
)
from skillexp.discovery.updating import updated_hierarchy
from skillexp.mdp.domain import Schedule
from skillexp.mdp.dynamics import owners
from skillexp.skills.table import find_moves
from tests.random_domains import corridor, random_domain

SHORT = Training(20)
THEIR_PROTOCOL = Evaluation("episode", 40)


def same(one, other):
    return np.array_equal(one.eval_return, other.eval_return) and np.array_equal(
        one.train_return, other.train_return
    )


@pytest.mark.parametrize("method", ["louvain", "graphwave", "auto", "eigenoptions"])
@pytest.mark.parametrize("slip", [0, 0.2])
def test_what_the_agent_has_not_seen_cannot_change_what_it_does(tmp_path, method, slip):
    def trial(rows):
        (path := tmp_path / "map.txt").write_text("\n".join(map("".join, rows)))
        domain = domains.grid(path, slip)
        schedule = {"training": Training(6, 100), "evaluation": Evaluation("steps", 100)}
        agent = skillexp.Agent(gamma=0.98)
        return run(domain, method, model="learned", agent=agent, trials=1, **schedule)

    rows = np.full((60, 60), ".")
    rows[30, 30], rows[32, 33] = "S", "G"
    first = trial(rows)
    # Wall up a random half of the cells that lie beyond all that was seen, which renumbers every state.
    seen = first.domain.layout.positions[first.first.snapshots[-1].seen] - 1
    distance = np.abs(np.argwhere(rows != "")[:, None] - seen).sum(axis=2).min(axis=1).reshape(rows.shape)
    rows[
        (distance > 1)
        & (np.abs(np.indices(rows.shape) - 31).max(axis=0) > 3)
        & (np.random.default_rng(0).random(rows.shape) < 0.5)
    ] = "#"
    second = trial(rows)

    assert second.domain.states < first.domain.states - 500
    assert len(first.rebuild_steps[0]) > 3
    assert np.array_equal(first.train_return, second.train_return)
    assert np.array_equal(first.rebuild_steps, second.rebuild_steps)
    assert first.first.policy == second.first.policy
    assert sorted(first.first.values) == sorted(second.first.values)


def test_without_skills_it_trains_exactly_as_with_a_known_model():
    known, learned = (run(domains.taxi(), "primitive", model=m, trials=3) for m in ("known", "learned"))
    assert np.array_equal(known.train_return, learned.train_return)
    assert learned.rebuild_steps is None


@pytest.mark.parametrize("seed", range(4))
def test_a_method_is_given_true_counts_of_what_happened(seed):
    domain, graphs = random_domain(seed, rewards=True), []

    def method(graph, rng):
        graphs.append((graph, graph.experience.trajectories))

    result = run(domain, method, model="learned", trials=1, training=Training(10, 100))
    graph, episodes = graphs[-1]
    steps = [(a, b) for each in episodes for a, b in zip(each.states, each.states[1:], strict=False)]
    expected = nx.to_numpy_array(nx.MultiDiGraph(steps), nodelist=range(graph.states))
    experience = graph.experience
    assert len(steps) == result.rebuild_steps[0, -1]
    assert np.array_equal(experience.transitions.toarray(), expected)
    assert np.array_equal(experience.visits, np.bincount(np.concatenate([each.states for each in episodes])))
    assert np.array_equal(experience.weights.toarray() > 0, graph.adjacency.toarray() > 0)
    assert experience.rewards @ experience.counts == pytest.approx(
        sum(e.rewards.sum() for e in episodes), rel=0.2, abs=20
    )
    true = np.array([domain.state_names.index(name) for name in graph.names])
    assert domain.graph.adjacency[true][:, true].multiply(graph.adjacency).nnz == graph.adjacency.nnz


@pytest.mark.parametrize(
    "method",
    [
        *(name for name in discovery.METHODS if name != "file"),
        partial(regions, size=6),
        partial(discovery.graphwave, clustering=Clustering([28, 11, 3])),
    ],
)
def test_every_method_learns_on_the_graph_so_far(method):
    result = run(domains.four_rooms(7, 7, slip=0.1), method, model="learned", trials=2, training=Training(40))
    assert result.eval_success[:, -5:].mean() > 0.9


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("way", ["transfer", "replace", "update"])
def test_any_domain_gives_a_sound_table(seed, way):
    domain = random_domain(seed, chance=seed % 2, rewards=seed % 3 == 0)
    skills, method = Skills("macro_q" if seed == 2 else "planned"), "auto" if seed > 3 else "louvain"
    trial = run(
        domain, method, model=LearnedModel(way), skills=skills, trials=1, training=Training(20, 100)
    ).first
    table, state = trial.skills, owners(trial.skills.first_entry)
    calls, actions = table.call >= 0, table.call < 0
    assert np.array_equal(state[table.call[calls]], state[calls])
    moves = find_moves(domain.dynamics, state[actions], table.skill[actions])
    assert np.array_equal(domain.dynamics.action[moves], table.skill[actions])
    assert not np.isnan(trial.values).any()


def test_results_depend_on_neither_threads_nor_how_memory_grows(monkeypatch):
    settings = {"model": "learned", "change": "doors", "task": "random", "training": SHORT}
    one = run(domains.four_rooms(slip=0.1), "graphwave", trials=3, threads=1, **settings)
    monkeypatch.setattr("skillexp.experiment.learner.LEAST_STATES", 4)
    monkeypatch.setattr("skillexp.experiment.trial.TrialRunner.steps_at_a_time", 37)
    assert same(one, run(domains.four_rooms(slip=0.1), "graphwave", trials=3, threads=3, **settings))


def test_memory_follows_the_states_seen():
    result = run(
        domains.empty_room(300, 300), "louvain", model="learned", trials=1, training=Training(2, 500)
    )
    assert result.states_seen[0] <= 1001
    assert len(result.first.values) < 30 * result.states_seen[0]


@pytest.mark.parametrize("method", ["louvain", "graphwave"])
def test_four_rooms_is_learned_as_fast_as_with_the_whole_graph(method):
    assert (
        run(domains.four_rooms(), method, model="learned", evaluation=THEIR_PROTOCOL, trials=12).regret < 0.13
    )


def test_update_leaves_old_states_in_their_clusters():
    result = run(domains.four_rooms(), "louvain", model=LearnedModel("update"), trials=1)
    hierarchies = [each.found.labels for each in result.first.snapshots if each.found is not None]
    for old, new in pairwise(hierarchies):
        for before, after in zip(old, new, strict=False):
            pairs = {(a, b) for a, b in zip(before, after, strict=True) if a >= 0}
            assert len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})
    assert np.nanmin(result.rebuild_survival) == 1
    assert len(hierarchies[-1]) >= 2


def test_update_places_new_states_where_no_move_raises_networkx_modularity():
    graph, rng = domains.two_rooms(5, 9).graph, np.random.default_rng(0)
    old = np.where(np.arange(graph.states) < 20, np.arange(graph.states) % 8 // 4, -1)
    labels = updated_hierarchy(graph, old[None], 1.0, rng).labels[0]

    def modularity(labels):
        return nx.community.modularity(graph.to_networkx(), nx.utils.groups(dict(enumerate(labels))).values())

    for state, neighbour in graph.to_networkx().to_directed().edges(range(20, graph.states)):
        moved = np.where(np.arange(graph.states) == state, labels[neighbour], labels)
        assert modularity(moved) <= modularity(labels) + 1e-9


@pytest.mark.parametrize("way", ["transfer", "replace", "update"])
def test_each_way_keeps_what_it_says(way):
    # The trial ends one step after a rebuild, long after the goal was found.
    domain, model = corridor(30, schedule=Schedule(1, 6000, "steps", 100)), LearnedModel(way, frontier=False)
    last = int(run(domain, "louvain", model=model, trials=1).rebuild_steps[0, -1])
    trial = run(domain, "louvain", model=model, trials=1, training=Training(1, last + 1)).first
    of_skills = trial.values[trial.skills.call >= 0]
    assert trial.values[trial.skills.call < 0].max() > 0.9
    assert (np.mean(of_skills > 0.5) > 0.25) == (way != "replace")


def test_frontier_skills_keep_the_agent_exploring_after_it_has_found_the_goal():
    with_, without = (
        run(domains.hanoi(), "auto", task="random", model=LearnedModel(frontier=flag), trials=8)
        for flag in (True, False)
    )
    assert with_.states_seen.mean() > 75 > without.states_seen.mean()


def test_diverse_density_finds_the_door():
    domain, method = domains.two_rooms(5, 11), partial(diverse_density, subgoals=3, margin=3)
    trial = run(domain, method, model="learned", trials=1).first
    assert "r3c6" in [domain.state_names[state] for state in trial.found.states]
    with pytest.raises(InputError, match="needs model=learned"):
        run(domain, method)


def test_a_users_agent_learns_on_grown_skills():
    agent = partial(ExpectedSarsa, alpha=0.4, gamma=0.99, epsilon=0.1)
    result = run(
        domains.four_rooms(7, 7), "louvain", model="learned", agent=agent, trials=2, training=Training(8, 500)
    )
    assert result.eval_success[:, -1].all()
    assert result.levels[1].usage > 0


def test_play_acts_at_random_where_the_agent_has_never_been():
    trial, actions = (
        run(corridor(50), "louvain", model="learned", trials=1, training=Training(1, 5)).first,
        [],
    )
    play(trial, 40, lambda action: actions.append(action) or (40 if len(actions) < 30 else None))
    assert set(actions) == {0, 1}
    assert "s40" not in trial.policy


def test_enough_backups_give_the_values_of_the_counted_model():
    """With α near 0 only the backups change values, and on a corridor they must end at γ to the distance."""
    corridor = domains.from_successors(0, lambda n: [max(n - 1, 0), min(n + 1, 30)], goal=30)
    settings = {"agent": Agent(1e-12, 0.9), "trials": 1, "training": Training(2, 3000)}
    trial = run(corridor, "louvain", model=LearnedModel(backups=40), **settings).first
    values = np.maximum.reduceat(trial.values, trial.skills.first_entry[:30])
    later = 0.9 ** np.arange(29, -1, -1)
    assert values == pytest.approx(later - 0.001 * (1 - 0.9 * later) / 0.1, abs=1e-6)
