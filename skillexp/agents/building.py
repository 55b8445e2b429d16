"""From an agent's settings to the agent of one trial."""

from typing import Any

import numpy as np

from skillexp.agents.option_q import new_option_q
from skillexp.agents.python_agent import PythonAgent
from skillexp.agents.updates import Rates
from skillexp.engine.interfaces import Agent
from skillexp.settings import Section
from skillexp.skills.table import SkillTable


def new_agent(settings: Any, table: SkillTable, streams: tuple[np.ndarray, np.ndarray]) -> Agent:
    """`settings` are a built-in's with every default filled in, or make a user's agent from a generator.

    `streams` are the trial's random streams of training and of evaluation.
    """
    if not isinstance(settings, Section):
        training, evaluation = (np.random.default_rng(stream) for stream in streams)
        return PythonAgent(settings, table, training, evaluation)
    own: Any = settings
    numbers: Any = own.alpha, own.alpha_decay, own.gamma, own.epsilon, own.epsilon_decay, own.initial_value
    return new_option_q(table, Rates._make(map(float, numbers)), own.n_step, streams[0])
