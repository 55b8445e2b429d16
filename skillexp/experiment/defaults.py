"""Filling in the settings whose defaults follow the domain."""

from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from skillexp.errors import InputError
from skillexp.mdp.domain import Domain
from skillexp.mdp.traits import Traits, task_traits
from skillexp.settings import (
    OPTIONS,
    Agent,
    Evaluation,
    GoalChange,
    NoChange,
    Phases,
    RMax,
    Section,
    Skills,
    Training,
    Trials,
)
from skillexp.worlds.checks import check_change, checked_phases

S = TypeVar("S", bound=Section)

EPISODES_IN_AN_EPOCH = 10  # at least, where a trap can swallow nearly all the steps of one


class Resolved(NamedTuple):
    """A run's settings, none of which is left to the domain."""

    agent: Any  # a built-in's settings, or what makes a user's agent
    model: Any
    change: Any
    training: Training
    evaluation: Evaluation


def resolve(
    domain: Domain,
    *,
    agent: Any = Agent(),
    model: Any = None,
    change: Any = None,
    training: Training = Training(),
    evaluation: Evaluation = Evaluation(),
    task: str = Trials.task,
    skills: Skills = Skills(),
) -> Resolved:
    """`agent`, `model` and `change` are each an option's name or settings, or None for the default option."""
    for section, kind in ((skills, Skills), (training, Training), (evaluation, Evaluation)):
        if not isinstance(section, kind):
            name = kind.__name__
            raise InputError(f"{name.lower()} must be skillexp.{name}(…), not {section!r:.60}.")
    agent, model, change = _option("agent", agent), _option("model", model), _option("change", change)
    own, traits = (
        domain.schedule,
        task_traits(domain, drawn=task != "default" or isinstance(change, GoalChange)),
    )
    if isinstance(change, Phases):
        change, later = checked_phases(domain, change, task)
        traits = Traits._make(
            map(max, zip(traits, *(task_traits(each, False) for each in later), strict=True))
        )
    horizon = own.evaluation_steps
    time_limit = domain.time_limit or (horizon if traits.has_trap else 0)
    epoch_steps = max(own.epoch_steps, EPISODES_IN_AN_EPOCH * time_limit * traits.has_trap)
    training = _filled(training, epochs=own.epochs, epoch_steps=epoch_steps, time_limit=time_limit)
    evaluation = _filled(evaluation, mode=own.evaluation_mode, steps=own.evaluation_steps)
    if evaluation.every > (training.epochs or 0):
        raise InputError(
            f"evaluation.every={evaluation.every} would never evaluate. Lower it to {training.epochs}."
        )
    check_change(domain, change, task, (training.epochs or 0) // evaluation.every)
    if isinstance(agent, Section):
        # In a world that changes, values must not settle.
        plastic = {} if isinstance(change, NoChange) else {"alpha_decay": 0.0}
        defaults = _agent_defaults(traits, horizon) | plastic
        if isinstance(agent, RMax):
            defaults |= _r_max_defaults(
                traits, defaults["gamma"] if agent.gamma is None else agent.gamma, horizon
            )
        agent = _filled(agent, **defaults)
    return Resolved(agent, model, change, training, evaluation)


def _agent_defaults(traits: Traits, horizon: int) -> dict[str, float]:
    """The paper's settings, changed only where they cannot work. docs/agents.md gives the evidence."""
    defaults = {"alpha": 0.4, "alpha_decay": 0.0, "gamma": 1.0, "epsilon": 0.1, "initial_value": 0.0}
    if traits.has_chance:
        # Values must average over outcomes, and a quicker route must stand out from that noise.
        defaults |= {"alpha_decay": 0.02, "epsilon": 0.2, "gamma": round(1 - 4 / max(horizon, 100), 8)}
    elif traits.has_own_rewards:
        # There is no noise to average out, and where costs are large every skill's value has far to fall.
        defaults["alpha"] = 1.0
    if traits.has_free_steps:
        # Without a discount, circling is worth as much as arriving. A mild one keeps slow, safe routes best.
        defaults["gamma"] = round(1 - 1 / max(horizon, 100), 8)
    if traits.has_free_steps or traits.has_cheap_failure:
        # Elsewhere, step costs make what has been tried look worse than what has not. Here optimism must.
        defaults["initial_value"] = round(0.1 * max(traits.highest_reward, 0), 12)
    return defaults


def _r_max_defaults(traits: Traits, gamma: float, horizon: int) -> dict[str, float]:
    """If only endings pay, a return is at most one reward. Otherwise every step might bring it."""
    steps = (1 / (1 - gamma) if gamma < 1 else horizon) if traits.has_paying_steps else 1
    highest = round(max(traits.highest_reward, 0) * steps, 8)
    return {"initial_value": highest, "known_after": 10 if traits.has_chance else 1}


def _filled(section: S, **defaults: object) -> S:
    """The section with these defaults for those of its settings that are None."""
    missing = {name: value for name, value in defaults.items() if getattr(section, name, False) is None}
    return replace(section, **missing)  # type: ignore[type-var]


def _option(group: str, given: Any) -> Any:
    options = OPTIONS[group]
    if given is None or (isinstance(given, str) and given in options):
        return options[given or next(iter(options))]()
    if given in options.values():
        return given()
    if type(given) in options.values() or (group == "agent" and callable(given)):
        return given
    own = ", or a class of your own" if group == "agent" else ""
    first = next(iter(options.values())).__name__
    raise InputError(
        f"{group} must be one of {', '.join(options)}, or settings such as skillexp.{first}(…){own}, "
        f"not {given!r:.60}."
    )
