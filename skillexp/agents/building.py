"""From an agent's settings to the agent of one trial."""

from operator import attrgetter
from typing import Any

import numpy as np

from skillexp.agents.option_q import new_option_q
from skillexp.agents.planning import DYNA, R_MAX, SWEEPING, Plan
from skillexp.agents.python_agent import PythonAgent
from skillexp.agents.updates import Rates
from skillexp.engine.interfaces import Agent
from skillexp.settings import Agent as AgentSettings
from skillexp.settings import DynaQ, PrioritizedSweeping, RMax, Section
from skillexp.skills.table import SkillTable

_RATES_OF = attrgetter(*Rates._fields)


def new_agent(
    settings: Any, table: SkillTable, streams: tuple[np.ndarray, np.ndarray], may_change: bool = True
) -> Agent:
    """`settings` are a built-in's with every default filled in, or make a user's agent from a generator.

    `streams` are the trial's random streams of training and of evaluation. `may_change` says whether the
    world can.
    """
    if not isinstance(settings, Section):
        training, evaluation = (np.random.default_rng(stream) for stream in streams)
        return PythonAgent(settings, table, training, evaluation)
    if isinstance(settings, RMax):
        gamma, optimistic, known_after = (
            settings.gamma or 0,
            settings.initial_value or 0,
            settings.known_after or 1,
        )
        rates = Rates(1.0, 0.0, float(gamma), 0.0, 0.0, float(optimistic))
        plan = Plan(R_MAX, settings.planning_steps, float(settings.threshold), known_after, may_change)
        return new_option_q(table, rates, settings.n_step, plan, streams[0])
    assert isinstance(settings, AgentSettings)
    rates = Rates._make(map(float, _RATES_OF(settings)))
    return new_option_q(table, rates, settings.n_step, _plan(settings), streams[0])


def _plan(settings: AgentSettings) -> Plan | None:
    if isinstance(settings, PrioritizedSweeping):
        return Plan(SWEEPING, settings.planning_steps, float(settings.threshold), 1)
    return Plan(DYNA, settings.planning_steps, 0.0, 1) if isinstance(settings, DynaQ) else None
