"""What a job comes to: the settings that it uses, its identity, its name and its config.yaml."""

import inspect
import time
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from omegaconf import OmegaConf

from skillexp.cli.code import code_digest, digest, input_digest, locate, own_modules
from skillexp.cli.compose import Config, assign, flatten, unknown_setting
from skillexp.cli.job import METHOD_SECTIONS, SECTIONS, Job, Part, is_built_in
from skillexp.cli.launch import as_typed, make_section, settings_of, typed
from skillexp.errors import InputError
from skillexp.settings import Evaluation, Training

if TYPE_CHECKING:
    from skillexp.mdp.domain import Domain

LONGEST_PARAM = 6000  # MLflow cuts off the rest
KEPT_STATES = 200_000  # in the domains that are kept for later jobs
# What a built-in method has no use for, by its target or by what it returns.
UNUSED = {
    "None": ["skills.", "agent.n_step"],
    "Subgoals": ["skills.structure", "skills.level", "skills.depth"],
    "Rewards": ["skills.structure", "skills.level", "skills.depth"],
    "skillexp.discovery.leiden": ["louvain.engine"],
    "skillexp.discovery.random": ["clustering.linkage"],
}


@dataclass(frozen=True)
class Plan:
    job: Job  # with only the settings that it uses, and with the hashes of its input files
    place: tuple[str | None, str]
    params: dict[str, str]
    unusual: list[str]  # the params that are not at their defaults
    code: str
    own_code: bool
    name: str = ""

    @property
    def identity(self) -> str:
        return digest([self.params, self.job.domain.key, self.job.method.key, self.code])

    @property
    def stages(self) -> str:
        """Equal for runs that have the same hierarchies and skills."""
        later = ("task", "trials", "agent.", "training.", "evaluation.")
        params = {key: value for key, value in self.params.items() if not key.startswith(later)}
        return replace(self, params=params).identity


def make_plan(job: Job) -> Plan:
    """This builds the domain, and so finds whatever is wrong with it."""
    from skillexp.experiment.schedule import resolve

    (domain, unusual), (method, unusual_too) = _checked(job.domain), _checked(job.method)
    defaults = settings_of(SECTIONS)
    unusual += unusual_too + [key for key, value in job.settings.items() if value != defaults[key].default]
    settings = _used_settings(job)
    for section in resolve(built_domain(domain)[0], job.section(Training), job.section(Evaluation)):
        settings |= {section.prefix + name: value for name, value in vars(section).items()}
    used = replace(job, domain=domain, method=method, settings=settings)
    if method.arguments and is_built_in(method.target):
        # Built-in methods check their arguments first, and then fail for want of a graph.
        with suppress(AttributeError, TypeError):
            bound_method(used)(None, None)
    own = own_modules(domain) + own_modules(method)
    unusual = ["skills" if key == "skills.name" else key for key in unusual]
    return Plan(used, job.place, _params(used), unusual, code_digest(domain, own), bool(own))


def _checked(part: Part) -> tuple[Part, list[str]]:
    """The part with typed arguments and its file hashed, and the keys that are not at their defaults."""
    signature = inspect.signature(locate(part))
    given = 2 if part.group == "method" else 0
    defaults = {name: parameter.default for name, parameter in signature.parameters.items()}
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values()):
        for name in part.arguments.keys() - defaults.keys():
            known = [f"{part.group}.{name}" for name in list(defaults)[given:]]
            raise unknown_setting(f"{part.group}.{name}", known, f" of {part.target}")
    try:
        signature.bind(*[None] * given, **part.arguments, **dict.fromkeys(part.sections))
    except TypeError as error:
        form = "(graph, rng, **settings)" if given else "(**settings)"
        raise InputError(
            f"{part.group}={part.name} calls {part.target}{form}, which fails: {error}."
        ) from None
    arguments = {key: typed(value, defaults.get(key), key == "path") for key, value in part.arguments.items()}
    sha256 = input_digest(part)
    if part.sha256 not in (None, sha256):
        raise InputError(
            f"{part.arguments.get('path')} is not the file that this run used. "
            f"Put that one back, or add '~{part.group}._sha256_' to use this one."
        )
    changed = {key: value for key, value in arguments.items() if value != defaults.get(key)}
    return replace(part, arguments=arguments, sha256=sha256), list(dict(flatten(changed, f"{part.group}.")))


def _used_settings(job: Job) -> Config:
    settings, method, returns = job.settings, job.method, ""
    if is_built_in(method.target):
        annotation = inspect.signature(locate(method)).return_annotation
        returns = getattr(annotation, "__name__", str(annotation))
    if returns == "Rewards":  # These are never learned.
        settings = settings | {"skills.name": "planned"}
    unused = ["threads", "force", "tracking."]
    unused += [f"{name}." for name in METHOD_SECTIONS if name not in method.sections]
    if settings["skills.name"] != "macro_q":
        unused.append("skills.budget")
    if settings["skills.level"] is not None:
        unused.append("skills.structure")
    if returns and "clustering" in method.sections and settings["clustering.levels"] != "louvain":
        unused.append("louvain.")
    unused += UNUSED.get(method.target, []) + UNUSED.get(returns, [])
    return {key: value for key, value in settings.items() if not key.startswith(tuple(unused))}


def _params(job: Job) -> dict[str, str]:
    values: Config = {}
    for part in (job.domain, job.method):
        values |= {part.group: part.name} | dict(flatten(part.arguments, f"{part.group}."))
        if part.sha256:
            values[f"{part.group}.sha256"] = part.sha256
    values |= job.settings
    values["skills"] = values.pop("skills.name", "none")
    params = {key: as_typed(value) for key, value in values.items()}
    return {
        key: text if len(text) <= LONGEST_PARAM else f"{text[:100]}… {digest(text)}"
        for key, text in params.items()
    }


_domains: dict[tuple[str, str | None], tuple["Domain", float]] = {}


def built_domain(part: Part) -> tuple["Domain", float]:
    """The domain, and the seconds that it took. Jobs share it, and so what is cached on its graph."""
    from skillexp.mdp.domain import Domain

    key = part.key, part.sha256
    if key not in _domains:
        if sum(domain.states for domain, _ in _domains.values()) > KEPT_STATES:
            _domains.clear()
        function, began = locate(part), time.perf_counter()
        domain = function(**deepcopy(part.arguments))
        if not isinstance(domain, Domain):
            raise InputError(
                f"{part.target} must return a Domain, as skillexp.domains.from_successors does, "
                f"not {type(domain).__name__}."
            )
        _domains[key] = domain, time.perf_counter() - began
    return _domains[key]


def forget_domain(part: Part) -> None:
    _domains.pop((part.key, part.sha256), None)


def bound_method(job: Job) -> Any:
    sections = {name: make_section(METHOD_SECTIONS[name], job.settings) for name in job.method.sections}
    return partial(locate(job.method), **deepcopy(job.method.arguments), **sections)


def named(plans: Sequence[Plan]) -> list[Plan]:
    """Names say what differs: first within the sweep, then from the defaults."""
    values = {}
    for key in dict.fromkeys(key for plan in plans for key in plan.unusual):
        values[key] = {plan.params[key] for plan in plans if key in plan.params}
    keys = sorted(values, key=lambda key: len(values[key]) < 2)

    def name(plan: Plan) -> str:
        used = [key for key in keys if plan.params.get(key, "none") != "none"]
        shown = [f"{key}={plan.params[key]}" for key in used]
        return " ".join([plan.params["domain"], plan.params["method"], *shown])

    return [replace(plan, name=name(plan)) for plan in plans]


def config_file(plan: Plan) -> str:
    """A primary configuration that repeats the run. It names no store."""
    job, config = plan.job, {"defaults": ["settings", "_self_"]}
    for part in (job.domain, job.method):
        head = {"_name_": part.name, "_target_": part.target}
        if part.sha256:
            head["_sha256_"] = part.sha256
        sections = {name: f"${{{name}}}" for name in part.sections}
        assign(config, part.group, head | _escaped(part.arguments) | sections)
    for key, value in job.settings.items():
        assign(config, key, value)
    assign(config, "tracking.experiment", _escaped(plan.place[1]))
    comment = "# To repeat this run: skillexp-train --config-dir FOLDER --config-name config force=true\n"
    return comment + OmegaConf.to_yaml(config)


def _escaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _escaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_escaped, value))
    return value.replace("${", r"\${") if isinstance(value, str) else value
