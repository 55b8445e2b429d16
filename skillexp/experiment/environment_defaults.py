"""The defaults of a run in an environment. docs/environments.md gives the evidence for them."""

import math
from typing import Any

from skillexp.environments.abstractions import resolved_abstraction, shows_chance
from skillexp.environments.environment import Environment
from skillexp.errors import InputError
from skillexp.experiment.resolved import Resolved, filled
from skillexp.rules import Section
from skillexp.settings import (
    AutoModel,
    Cells,
    DynaQ,
    KnownModel,
    LearnedModel,
    NoChange,
    PrioritizedSweeping,
    RMax,
    SarsaLambda,
    option_name,
)

USUAL_FEATURES, MOST_FEATURES, HIGHEST_ORDER = 4096, 2**20, 9  # of a Fourier basis


def for_environment(environment: Environment, given: Resolved, task: str) -> Resolved:
    skills, agent, model, change, abstraction, training, evaluation = given
    needs_table = {
        "model=known": isinstance(model, KnownModel),
        f"task={task}": task != "default",
        f"change={option_name('change', change)}": not isinstance(change, NoChange),
    }
    if wrong := [setting for setting, is_given in needs_table.items() if is_given]:
        raise InputError(f"{wrong[0]} needs a table of the domain. Remove it. {environment.why_no_table}")
    own = environment.schedule
    # An environment without a limit of its own may have a trap.
    time_limit = 0 if environment.truncates else own.evaluation_steps
    training = filled(training, epochs=own.epochs, epoch_steps=own.epoch_steps, time_limit=time_limit)
    evaluation = filled(evaluation, mode=own.evaluation_mode, steps=own.evaluation_steps, runs=1)
    if isinstance(agent, SarsaLambda):  # It reads the numbers themselves, and needs no more than one state.
        agent, abstraction = _with_order(environment, agent), Cells(1, hold=1)
    abstraction = resolved_abstraction(environment, abstraction)
    is_rough = shows_chance(environment, abstraction)
    if isinstance(agent, Section):
        agent = filled(agent, **_agent_defaults(environment, agent, is_rough, isinstance(abstraction, Cells)))
    # Exact plans, and models of where lower skills end, cost much and add nothing on rough counts.
    name, structure = ("routes", "flat") if is_rough else ("planned", "hierarchical")
    model = filled(LearnedModel() if isinstance(model, AutoModel) else model, backups=4 if is_rough else 1)
    skills = filled(skills, name=name, structure=structure)
    return Resolved(skills, agent, model, change, abstraction, training, evaluation)


def _with_order(environment: Environment, agent: SarsaLambda) -> SarsaLambda:
    if environment.dimensions is None:
        raise InputError(f"agent=sarsa_lambda needs observations of numbers, which {environment.name} lacks.")
    dimensions = len(environment.dimensions.names)
    order = agent.order or min(max(int(USUAL_FEATURES ** (1 / dimensions) + 1e-9) - 1, 1), HIGHEST_ORDER)
    if dimensions * math.log(order + 1) > math.log(MOST_FEATURES):
        raise InputError(
            f"agent.order={order} in {dimensions:,} dimensions makes more than {MOST_FEATURES:,} features. "
            "Lower it, or wrap the environment so that it observes less."
        )
    return filled(agent, order=order)


def _agent_defaults(
    environment: Environment, agent: Any, has_chance: bool, has_cells: bool
) -> dict[str, float]:
    step, prize = environment.step_reward, max(environment.highest_reward, 0)
    defaults = {"alpha": 1.0, "alpha_decay": 0.0, "gamma": 0.995, "epsilon": 0.1}
    defaults |= {"planning_steps": 10, "threshold": 1e-6, "known_after": 1}
    if has_chance:
        # Values must average over outcomes. Planning on them never settles, so small changes are let go.
        defaults |= {"alpha": 0.4, "alpha_decay": 0.2, "epsilon": 0.03, "planning_steps": 50}
        defaults |= {"threshold": 1e-4 * (max(prize, abs(step)) or 1), "known_after": 1 if has_cells else 10}
        if type(agent) is DynaQ:  # Its imagined updates count towards the decay too.
            defaults["alpha_decay"] = 0.001
        elif isinstance(agent, PrioritizedSweeping):
            defaults |= {"epsilon": 0.1, "planning_steps": 100}
    if environment.is_minigrid and not isinstance(agent, RMax):
        # Its one reward falls with the time taken, which no state shows. A late arrival must not make the
        # last step look worse than standing still. Under one reward, every discount has the same best route.
        defaults |= {"alpha": 0.3, "alpha_decay": 0.0, "gamma": 0.5, "threshold": 1e-30}
    gamma = defaults["gamma"] if agent.gamma is None else agent.gamma
    # Where steps pay, nothing else makes the untried look as good as the tried.
    for_ever = max(step, 0) * (1 / (1 - gamma) if gamma < 1 else environment.schedule.evaluation_steps)
    defaults["initial_value"] = round(for_ever, 8)
    if isinstance(agent, RMax):  # Where steps are free and no prize has been seen, one of 1 is supposed.
        defaults["initial_value"] = round(max(for_ever, prize) or float(step == 0), 8)
        defaults["planning_steps"] = 100 if has_chance else 100_000
    return defaults
