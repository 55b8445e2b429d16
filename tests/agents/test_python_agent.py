"""A user's own agent, in the same driver loop as the compiled ones."""

from collections import defaultdict
from functools import partial

import pytest

from examples.my_agent import ExpectedSarsa
from skillexp import Agent, InputError, Subgoals, Training, domains, run
from tests.agents.helpers import learner_for, table_of
from tests.random_domains import corridor, domain_of

SARSA = partial(ExpectedSarsa, alpha=0.4, gamma=0.99, epsilon=0.1)


class TakesTheLast:
    def __init__(self, rng):
        self.seen = []

    def act(self, state, choices):
        return choices[-1]

    def greedy(self, state, choices, rng):
        return choices[-1]

    def observe(self, transition):
        self.seen.append(transition)


def to_state_3(graph, rng):
    return Subgoals([3], starts=[[0]])


def test_an_agent_hears_of_each_choice_once_it_has_ended():
    result = run(corridor(5), to_state_3, agent=TakesTheLast, trials=1, training=Training(1, 4))
    assert result.first.agent.seen == [
        (0, 2, (-0.001,) * 3, 3, (0, 1), False, False),
        (3, 1, (0.999,), 4, (), True, False),
    ]
    assert result.regret == pytest.approx(0)
    assert [level.usage for level in result.levels] == [0.5, 0.5]


def test_a_time_limit_truncates_a_running_skill():
    training = Training(1, 4, time_limit=2)
    seen = run(corridor(5), to_state_3, agent=TakesTheLast, trials=1, training=training).first.agent.seen
    assert seen == [(0, 2, (-0.001,) * 2, 2, (0, 1), False, True)] * 2


def test_plain_q_learning_gets_the_values_of_the_compiled_agent():
    class QLearning(TakesTheLast):
        def __init__(self, rng):
            self.q = defaultdict(float)

        def observe(self, t):
            later = max((self.q[t.next_state, choice] for choice in t.next_choices), default=0)
            self.q[t.state, t.choice] += 0.5 * (t.rewards[0] + 0.9 * later - self.q[t.state, t.choice])

    ring = domain_of([(0, 0, 1), (1, 0, 2), (2, 0, 3), (3, 0, 0)], goals=[3])
    compiled = learner_for(ring, table_of(ring, None), Agent(alpha=0.5, gamma=0.9))
    plain = learner_for(ring, table_of(ring, None), QLearning)
    for learner in (compiled, plain):
        learner.advance(200)
    assert [plain.agent.own.q[state, 0] for state in range(3)] == pytest.approx(compiled.agent.q.values[:3])
    assert plain.curves.eval_return == pytest.approx(compiled.curves.eval_return)


@pytest.mark.parametrize(("method", "slip"), [("primitive", 0), ("louvain", 0), ("auto", 0.1)])
def test_the_example_learns_and_repeats(method, slip):
    domain, training = domains.four_rooms(7, 7, slip=slip), Training(10, 500)
    one, two = (run(domain, method, agent=SARSA, trials=trials, training=training) for trials in (1, 2))
    assert (one.eval_return[0] == two.eval_return[0]).all()
    assert two.eval_success[:, -3:].mean() > 0.8
    assert set(two.first.policy.values()) <= set(domain.action_names)


def test_what_is_wrong_with_an_agent_is_named():
    class Lost(TakesTheLast):
        def act(self, state, choices):
            return "up"

    with pytest.raises(InputError, match=r"Lost.act returned 'up' in state 0"):
        run(corridor(5), "primitive", agent=Lost)
    with pytest.raises(InputError, match="has no method act"):
        run(corridor(5), "primitive", agent=lambda rng: object())
    with pytest.raises(InputError, match="agent must be one of option_q"):
        run(corridor(5), "primitive", agent="q")
