import numpy as np

from skillexp.agents.building import new_agent
from skillexp.engine.driver import Protocol
from skillexp.experiment.learner import Learner
from skillexp.experiment.resolved import filled
from skillexp.experiment.seeds import agent_streams
from skillexp.mdp.task import make_mdp
from skillexp.models.known import TrueModel
from skillexp.settings import Agent, Skills
from skillexp.skills.build import build_skills

PROTOCOL = Protocol(40, 100, time_limit=0, every=1, evaluation_steps=100, evaluation_runs=5, restart=True)


def table_of(domain, found):
    return build_skills(domain, found, Skills(), np.random.default_rng(0)).table


def as_in_the_paper(agent):
    return filled(agent, alpha=0.4, gamma=1.0, alpha_decay=0.0, epsilon=0.1, initial_value=0.0)


def learner_for(domain, table, agent=Agent(), seed=0, **protocol):
    mdp, streams = make_mdp(domain.dynamics, domain.task), agent_streams(seed, 0)
    agent = new_agent(agent if callable(agent) else as_in_the_paper(agent), table, streams)
    return Learner(mdp, TrueModel(domain.states), agent, PROTOCOL._replace(**protocol), streams)
