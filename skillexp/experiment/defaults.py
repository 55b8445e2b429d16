"""Filling in the settings whose defaults follow the domain."""

from typing import Any

from skillexp.environments.environment import Environment
from skillexp.errors import InputError
from skillexp.experiment.environment_defaults import for_environment
from skillexp.experiment.resolved import Resolved, filled
from skillexp.mdp.domain import Domain
from skillexp.mdp.traits import Traits, task_traits
from skillexp.rules import Section
from skillexp.settings import (
    OPTIONS,
    Abstraction,
    Agent,
    AutoModel,
    Evaluation,
    GoalChange,
    KnownModel,
    NoChange,
    OwnAbstraction,
    Phases,
    RMax,
    SarsaLambda,
    Skills,
    Training,
    Trials,
)
from skillexp.worlds.checks import check_change, checked_phases

EPISODES_IN_AN_EPOCH = 10  # at least, where a trap can swallow nearly all the steps of one
EVALUATION_RUNS = 5
QUICK_RUN = 10_000  # steps


def resolve(
    domain: Domain | Environment,
    *,
    agent: Any = Agent(),
    model: Any = None,
    change: Any = None,
    abstraction: Any = None,
    training: Training = Training(),
    evaluation: Evaluation = Evaluation(),
    task: str = Trials.task,
    skills: Skills = Skills(),
) -> Resolved:
    """`agent`, `model`, `change` and `abstraction` are each an option's name or settings, or None."""
    for section, kind in ((skills, Skills), (training, Training), (evaluation, Evaluation)):
        if not isinstance(section, kind):
            name = kind.__name__
            raise InputError(f"{name.lower()} must be skillexp.{name}(…), not {section!r:.60}.")
    agent, model, change = _option("agent", agent), _option("model", model), _option("change", change)
    given = Resolved(skills, agent, model, change, _option("abstraction", abstraction), training, evaluation)
    settings = (
        for_table(domain, given, task) if isinstance(domain, Domain) else for_environment(domain, given, task)
    )
    epochs, every = settings.training.epochs or 0, settings.evaluation.every
    if every > epochs:
        raise InputError(f"evaluation.every={every} would never evaluate. Lower it to {epochs}.")
    if isinstance(domain, Domain):
        check_change(domain, settings.change, task, epochs // every)
    return settings


def for_table(domain: Domain, given: Resolved, task: str) -> Resolved:
    skills, agent, model, change, abstraction, training, evaluation = given
    if type(abstraction) is not Abstraction or isinstance(agent, SarsaLambda):
        needy = "agent=sarsa_lambda" if isinstance(agent, SarsaLambda) else "An abstraction"
        raise InputError(
            f"{needy} needs observations, and this domain is a table of states. Use domain=pinball, or "
            "domain=gymnasium (with domain.table=false if it has a table)."
        )
    own, traits = domain.schedule, task_traits(domain, task != "default" or isinstance(change, GoalChange))
    if isinstance(change, Phases):
        change, later = checked_phases(domain, change, task)
        traits = Traits._make(
            map(max, zip(traits, *(task_traits(each, False) for each in later), strict=True))
        )
    horizon = own.evaluation_steps
    time_limit = domain.time_limit or (horizon if traits.has_trap else 0)
    epoch_steps = max(own.epoch_steps, EPISODES_IN_AN_EPOCH * time_limit * traits.has_trap)
    training = filled(training, epochs=own.epochs, epoch_steps=epoch_steps, time_limit=time_limit)
    evaluation = filled(evaluation, mode=own.evaluation_mode, steps=own.evaluation_steps)
    evaluation = filled(evaluation, runs=_evaluation_runs(domain, evaluation))
    if isinstance(agent, Section):
        # In a world that changes, values must not settle.
        plastic = {} if isinstance(change, NoChange) else {"alpha_decay": 0.0}
        defaults = _agent_defaults(traits, horizon) | plastic
        if isinstance(agent, RMax):
            defaults |= _r_max_defaults(
                traits, defaults["gamma"] if agent.gamma is None else agent.gamma, horizon
            )
        agent = filled(agent, **defaults)
    model = KnownModel() if isinstance(model, AutoModel) else filled(model, backups=1)
    skills = filled(skills, name="planned", structure="hierarchical")
    return Resolved(skills, agent, model, change, None, training, evaluation)


def _evaluation_runs(domain: Domain, evaluation: Evaluation) -> int:
    """Fewer where the domain's own are long, and each would take more steps than the training before it.

    Without chance in the world most of those steps repeat, and cost nothing. An episode may end at once.
    """
    if domain.dynamics.deterministic or evaluation.mode == "episode":
        return EVALUATION_RUNS
    steps = min(domain.schedule.evaluation_steps, evaluation.steps or 1)
    allowed = EVALUATION_RUNS * max(domain.schedule.epoch_steps * evaluation.every, QUICK_RUN)
    return max(1, min(EVALUATION_RUNS, allowed // steps))


def _agent_defaults(traits: Traits, horizon: int) -> dict[str, float]:
    """The paper's settings, changed only where they cannot work. docs/agents.md gives the evidence."""
    defaults = {"alpha": 0.4, "alpha_decay": 0.0, "gamma": 1.0, "epsilon": 0.1, "initial_value": 0.0}
    defaults |= {"planning_steps": 10, "threshold": 1e-6}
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
    return {
        "initial_value": highest,
        "known_after": 10 if traits.has_chance else 1,
        "planning_steps": 100_000,
    }


def _option(group: str, given: Any) -> Any:
    options = OPTIONS[group]
    if given is None or (isinstance(given, str) and given in options):
        return options[given or next(iter(options))]()
    if given in options.values():
        return given()
    if type(given) in options.values() or (group == "agent" and callable(given)):
        return given
    if group == "abstraction" and (callable(given) or isinstance(given, OwnAbstraction)):
        return OwnAbstraction(given) if callable(given) else given
    own = {"agent": ", or a class of your own", "abstraction": ", or a function"}.get(group, "")
    first = next(kind for kind in options.values() if kind is not AutoModel).__name__
    raise InputError(
        f"{group} must be one of {', '.join(options)}, or settings such as skillexp.{first}(…){own}, "
        f"not {given!r:.60}."
    )
