"""What a job comes to: the settings that it uses, their defaults, and the hashes that identify it."""

import importlib.metadata
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

from omegaconf import OmegaConf

from skillexp.cli.config import METHOD_SECTIONS, OPTION_GROUPS, PACKAGE, Config, TopLevel, defaults_of
from skillexp.cli.job import as_typed, flatten, make_section, method_facts, section_class
from skillexp.cli.targets import bound, built_domain, checked, escaped, option_file, pop_common, with_types
from skillexp.errors import InputError
from skillexp.own_code import OwnCode, code_of_targets, is_built_in
from skillexp.progress import progress_bar
from skillexp.rules import Section
from skillexp.settings import OPTIONS, Abstraction, OwnAbstraction, option_name
from skillexp.source import digest, file_digest
from skillexp.tracking.store import Place
lazy from skillexp.environments.abstractions import chosen_abstraction, resolved_abstraction
lazy from skillexp.experiment.defaults import resolve
lazy from skillexp.mdp.domain import Domain

RUN_KEYS = (*OPTIONS, "skills", "training", "evaluation")  # the sections that `run` and `resolve` take
TRIAL_KEYS = ("task", "trials", "seed")
NOT_COMPUTING = ("analysis", "cli", "colours.py", "conf", "plots", "stored", "tracking")
# A feature release of one of these may change a random stream or an algorithm.
COMPUTING_LIBRARIES = ("numpy", "scipy", "numba", "networkx", "python-louvain", "igraph", "scikit-network")
LONGEST_PARAM = 6000  # MLflow cuts off the rest

version = cache(importlib.metadata.version)


@dataclass(frozen=True, eq=False)
class Plan:
    job: Config
    place: Place
    config: Config  # the job with only what it uses, with the domain's defaults and its files' hashes
    params: dict[str, str]
    defaults: dict[str, str]  # of each param that has one
    own_code: dict[str, str]  # by group, a hash for each option that is the user's
    code: str
    checksum: str  # of the domain's arrays
    identity: str  # equal for runs that must give the same result
    stages: str  # equal for runs that have the same hierarchies and skills


class Made(NamedTuple):
    """An option that exists already as an object, and so is neither loaded nor checked."""

    value: Any
    defaults: Config  # of its arguments
    code: OwnCode | None


def make_plan(job: Config, made: Mapping[str, Made] = {}) -> Plan:
    """This loads every target and builds the domain, and so finds whatever is wrong with them."""
    own: dict[str, str] = {}
    config: Config = {}
    usual, unused, place = defaults_of(TopLevel), _unused(job), Place(**job["tracking"])
    kinds = {name: section_class(name, job[name]) for name in job if name not in (*usual, "tracking")}
    for name, kind in kinds.items():
        if kind:
            used = [key for key in job[name] if not f"{name}.{key}".startswith(unused)]
            config[name] = {key: job[name][key] for key in used}
            usual[name] = job[name] | defaults_of(kind) | option_file(name, job[name].get("_name_"))
            continue
        if name in made:
            config[name], usual[name] = with_types(name, job[name], made[name].defaults, {})
        else:
            config[name], usual[name] = checked(name, job[name], sorted(job.keys() & METHOD_SECTIONS))
        if code := made[name].code if name in made else code_of_option(config[name]):
            own[name] = code.digest
    config |= {key: job[key] for key in TRIAL_KEYS}
    if job["tuned"] is not None:
        config |= {"tuned": sorted(job["tuned"])}
    objects = {name: each.value for name, each in made.items()}
    with progress_bar("domain"):
        domain = objects["domain"] = objects.get("domain") or built_domain(config["domain"])[0]
        _fill(config, config, unused, objects)
    kept = ("change", "abstraction")  # The other defaults follow these, as they do the domain.
    _fill(
        usual,
        config | {name: usual[name] for name in kinds if kinds[name] and name not in kept},
        unused,
        objects,
    )
    usual_names = _usual_options(domain, config, usual)
    params = _params(config) | {group: config[group]["_name_"] for group in OPTION_GROUPS if group in config}
    defaults = _params(usual) | usual_names
    if "skills." in unused:
        params["skills"] = defaults["skills"] = "none"
    all_code, checksum = code_digest(config, domain, own), domain.checksum
    identity = digest([params, [config[name] for name in own], all_code, checksum])
    early = [
        name for name, kind in kinds.items() if (kind.stage if kind else name) != "agent" and name in config
    ]
    # A user's method may keep state, or read what no hash covers, so what it finds is never shared.
    stages = (
        identity
        if "method" in own
        else digest([*map(config.get, ["seed", *early]), package_digest(), checksum])
    )
    return Plan(job, place, config, params, defaults, own, all_code, checksum, identity, stages)


def _unused(job: Config) -> tuple[str, ...]:
    """The keys, and the prefixes of sections, that cannot change this job's result."""
    unused = list(method_facts(job).ignores)
    if job["skills"]["name"] != "macro_q":
        unused.append("skills.budget")
    if job["skills"]["level"] is not None:
        unused.append("skills.structure")
    if job["agent"].get("_option_") == "sarsa_lambda":
        unused.append("abstraction.")
    if job["model"].get("rebuild") != "update":
        unused.append("model.resolution")
    if job["model"].get("rebuild", "transfer") != "transfer":
        unused.append("model.backups")
    if "clustering" in method_facts(job).sections and job["clustering"]["levels"] not in (
        "louvain",
        "by_score",
    ):
        unused.append("louvain.")
    return tuple(unused)


def argument(config: Config, name: str) -> Any:
    """A section or an option as `run` or a method takes it."""
    if name not in config:
        return None
    if kind := section_class(name, config[name]):
        return make_section(kind, config[name])
    return own_argument(name, bound(config[name]))


def own_argument(name: str, function: partial) -> Any:
    """A user's option as `run` takes it, from its target with all its keys."""
    return OwnAbstraction(function, **pop_common(function, name)) if name == "abstraction" else function


def run_arguments(config: Config, objects: Config) -> Config:
    """The arguments of `run`. `objects` holds the domain, and whichever others are made already."""
    arguments = {key: config[key] for key in TRIAL_KEYS} | _settings(config, objects) | objects
    if "method" not in objects:
        arguments["method"] = partial(bound(config["method"]), **method_sections(config))
    return arguments


def method_sections(config: Config) -> Config:
    return {name: argument(config, name) for name in METHOD_SECTIONS if name in config}


def _settings(config: Config, objects: Config) -> Config:
    return {name: objects[name] if name in objects else argument(config, name) for name in RUN_KEYS}


def _fill(config: Config, given: Config, unused: tuple[str, ...], objects: Config) -> None:
    """Put into `config` the options and the values that the domain supplies for the settings `given`."""
    domain, settings = objects["domain"], _settings(given, objects)
    for name, section in resolve(domain, task=given["task"], **settings)._asdict().items():
        if section is None or (name == "abstraction" and "abstraction." in unused):
            config.pop(name, None)
        elif isinstance(section, Section) and name not in objects:
            if name in OPTIONS and config[name].get("_option_", "auto") == "auto":
                config[name] = dict.fromkeys(["_option_", "_name_"], option_name(name, section))
            used = (key for key in vars(section) if not f"{name}.{key}".startswith(unused))
            config[name] |= {key: getattr(section, key) for key in used}


def _usual_options(domain: Any, config: Config, usual: Config) -> dict[str, str]:
    """Each group's default option in this domain. It also puts the abstraction's defaults into `usual`."""
    names = {group: next(iter(options)) for group, options in OPTIONS.items() if group in config}
    names["model"] = "known" if isinstance(domain, Domain) else "learned"
    if "abstraction" in config:
        names["abstraction"] = str(option_name("abstraction", chosen_abstraction(domain, Abstraction())))
        if kind := section_class("abstraction", config["abstraction"]):
            usual["abstraction"] = defaults_of(kind)
            with suppress(InputError):  # There are none if the user's settings are what makes it possible.
                usual["abstraction"] = vars(resolved_abstraction(domain, kind()))
    return names


def _params(config: Config) -> dict[str, str]:
    params = {"skills": config["skills"].get("name") or "planned"}
    for key, value in flatten(config).items():
        if not re.fullmatch(r"skills\.name|\w+\._(name|option|target|partial)_", key):
            text = as_typed(value)
            short = text if len(text) <= LONGEST_PARAM else f"{text[:100]}… {digest(text)}"
            params[key.replace("._sha256_", ".sha256")] = short
    return params


def config_file(plan: Plan) -> str:
    """A primary configuration that repeats the run. It names no store."""
    config = escaped(plan.config | {"tracking": {"experiment": plan.place.experiment}})
    config["method"] |= {name: f"${{{name}}}" for name in METHOD_SECTIONS if name in config}
    comment = "# To repeat this run: skillexp-train --config-dir FOLDER --config-name config force=true\n"
    return comment + OmegaConf.to_yaml({"defaults": ["settings", "_self_"]} | config)


@cache
def package_digest() -> str:
    files = {file: file.relative_to(PACKAGE).parts[0] for file in PACKAGE.rglob("*.py")}
    return digest(sorted(file_digest(file) for file, top in files.items() if top not in NOT_COMPUTING))


def code_digest(
    config: Config, domain: Any, own: Mapping[str, str], version_of: Callable[[str], str] = version
) -> str:
    """A hash of all the code that computes a run: skillexp's, the libraries', and by group the user's."""
    libraries = [
        *COMPUTING_LIBRARIES,
        *re.findall(r"(?<=domains\.)gymnasium", str(config["domain"]["_target_"])),
    ]
    libraries += ["minigrid"] if getattr(domain, "is_minigrid", False) else []
    return digest([package_digest(), [version_of(name).split(".")[:2] for name in libraries], own])


def targets_in(option: Config) -> list[str]:
    """An option's target, and those of its arguments."""
    return re.findall(r"'_target_': '(.*?)'", repr(option))


def code_of_option(option: Config) -> OwnCode | None:
    """The code behind an option's targets. None for a built-in option."""
    targets = targets_in(option)
    if all(is_built_in(target) and target.endswith(f".{option['_name_']}") for target in targets):
        return None
    return code_of_targets(targets)


def own_code(config: Config) -> dict[str, OwnCode]:
    """By group, the code of each option that is the user's."""
    code = {group: code_of_option(config[group]) for group in OPTION_GROUPS if group in config}
    if module := environment_module(config["domain"]):
        code["domain"] = code["domain"] or code_of_targets([f"{module}.register"])
    return {group: own for group, own in code.items() if own}


def environment_module(domain: Config) -> str:
    """The module that Gymnasium imports for an id such as my_envs:Corridor-v0; empty if there is none."""
    return str(domain.get("id")).rpartition(":")[0]
