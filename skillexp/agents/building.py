"""From an agent's settings to the agent of one trial."""

from operator import attrgetter
from typing import Any

import numpy as np

from skillexp.agents.option_q import new_option_q
from skillexp.agents.planning import DYNA, R_MAX, SWEEPING, Plan
from skillexp.agents.python_agent import PythonAgent
from skillexp.agents.updates import Rates
from skillexp.engine.interfaces import Agent
from skillexp.rules import Section
from skillexp.settings import DynaQ, PrioritizedSweeping, RMax
from skillexp.skills.table import SkillTable

_RATES_OF = attrgetter(*Rates._fields)
_PLANNERS: dict[type, int] = {DynaQ: DYNA, PrioritizedSweeping: SWEEPING, RMax: R_MAX}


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
    given: Any = settings
    if isinstance(settings, RMax):
        rates = Rates(1.0, 0.0, float(given.gamma), 0.0, 0.0, float(given.initial_value))
    else:
        rates = Rates._make(map(float, _RATES_OF(settings)))
    plan = None
    if (kind := _PLANNERS.get(type(settings))) is not None:
        threshold, known_after = float(getattr(given, "threshold", 0)), getattr(given, "known_after", 1)
        plan = Plan(kind, given.planning_steps, threshold, known_after, may_change)
    return new_option_q(table, rates, given.n_step, plan, streams[0])
