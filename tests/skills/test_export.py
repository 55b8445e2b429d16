"""Exported skills, in the hands of another library's agent."""

import random

import numpy as np
import pytest
from simpleoptions import BaseOption, OptionAgent, PrimitiveOption

import skillexp as sx
from benchmarks.reference import TableEnvironment
from tests.random_domains import corridor


def test_the_worked_example():
    trial = sx.run(corridor(5), lambda graph, rng: [[0, 0, 1, 1, 2], [0, 0, 0, 0, 1]], trials=1).first
    skills = {skill.number: skill for skill in sx.export_skills(trial)}
    top = skills[6]
    assert (top.level, top.initiation_set, top.time_limit) == (2, {"s0", "s1", "s2", "s3"}, None)
    assert [top.policy(state) for state in ("s1", "s2")] == [skills[2], skills[4]]
    assert (skills[3].policy("s2"), top.action("s0")) == ("a0", "a1")
    assert [top.termination(state) for state in ("s3", "s4", "elsewhere")] == [False, True, True]
    with pytest.raises(sx.InputError, match="states must hold 5"):
        sx.export_skills(trial, states=range(4))


def test_a_skill_passes_through_states_where_it_cannot_start():
    trial = sx.run(corridor(5), lambda graph, rng: sx.Subgoals([3], starts=[[0]]), trials=1).first
    (skill,) = sx.export_skills(trial)
    assert (skill.initiation("s0"), skill.initiation("s1"), skill.termination("s1")) == (True, False, False)


class Adapter(BaseOption):
    """`options` holds the library's object for each action and each skill."""

    def __init__(self, skill, options):
        self.skill, self.options = skill, options

    def initiation(self, state):
        return self.skill.initiation(state)

    def policy(self, state, test=False):
        return self.options[self.skill.policy(state)]

    def termination(self, state):
        return float(self.skill.termination(state))

    def __hash__(self):
        return 1000 + self.skill.number

    def __eq__(self, other):
        return hash(self) == hash(other)  # The agent copies each option that it starts.


def test_a_simpleoptions_agent_learns_sooner_with_them():
    domain = sx.domains.hanoi(4)
    trial = sx.run(domain, "graphwave", trials=1, training=sx.Training(epochs=1)).first
    actions = range(len(domain.action_names))

    def rewards(skills, seed):
        random.seed(seed)
        env = TableEnvironment(domain)
        options = {action: PrimitiveOption(action, env) for action in actions}
        options.update({skill: Adapter(skill, options) for skill in skills})
        env.set_options(list(options.values()))
        agent = OptionAgent(env, epsilon=0.1, macro_alpha=0.4, intra_option_alpha=0.4, gamma=1.0)
        return np.sum(agent.run_agent(num_epochs=15, epoch_length=100, verbose_logging=False))

    skills = sx.export_skills(trial, range(domain.states), actions)
    with_skills, without = (np.mean([rewards(own, seed) for seed in range(3)]) for own in (skills, []))
    assert with_skills > 30 and without < 10  # In 1,500 steps, the best policy arrives 100 times.
