from skillexp.agent.learner import Course, Learner
from skillexp.experiment.seeds import agent_streams
from skillexp.mdp.task import make_mdp
from skillexp.settings import Agent

COURSE = Course(epochs=40, epoch_steps=100, every=1, evaluation_steps=100, evaluation_runs=5, restart=True)


def learner_for(domain, table, agent=Agent(), seed=0, **course):
    mdp = make_mdp(domain.dynamics, domain.task)
    return Learner(mdp, table, agent, COURSE._replace(**course), *agent_streams(seed, 0))
