"""Refusing a change that makes no sense on a domain, before anything is computed."""

import hashlib
from dataclasses import replace
from typing import Any

from skillexp.errors import InputError
from skillexp.mdp.domain import Domain
from skillexp.mdp.traits import delivery_goals
from skillexp.settings import DoorChange, GoalChange, NoChange, Phases, option_name
from skillexp.worlds.doors import check_doors
from skillexp.worlds.phases import read_phases


def checked_phases(domain: Domain, change: Phases, task: str) -> tuple[Phases, list[Domain]]:
    """The settings with the checksum of the later phases, and those phases."""
    if change.paths is None:
        raise InputError("change=phases needs the later maps or tables. Add 'change.paths=[second.txt]'.")
    if task != "default":
        raise InputError(f"Each of change.paths has its own task, so task={task} cannot apply. Remove it.")
    later = read_phases(domain, change.paths)
    if not all(set(each.state_names) & set(domain.state_names) for each in later):
        raise InputError(
            "A phase of change.paths shares no state with the domain. States are matched by name, such as "
            f"{domain.state_names[0]}: use the same names, or maps with the same origin."
        )
    contents = [(each.checksum, each.state_names, each.action_names) for each in (domain, *later)]
    checksum = hashlib.sha256(repr(contents).encode()).hexdigest()[:16]
    if change.checksum not in (None, checksum):
        raise InputError(
            "change.paths are not the files that this run used. Put those back, or set change.checksum=null."
        )
    return replace(change, checksum=checksum), later


def check_change(domain: Domain, change: Any, task: str, evaluations: int) -> None:
    if isinstance(change, NoChange):
        return
    if change.times >= evaluations:
        raise InputError(
            f"{change.times + 1} phases cannot each be evaluated in {evaluations} evaluations. "
            "Make fewer changes, or raise training.epochs."
        )
    name = f"change={option_name('change', change)}"
    if isinstance(change, DoorChange) and domain.slip is None:
        raise InputError(
            f"{name} needs a map. Use a grid domain, or give your own phases with change=phases."
        )
    if not isinstance(change, Phases) and task == "default" and domain.task.reward is not None:
        raise InputError(f"{name} cannot redo a domain's own rewards. Add task=random, or use change=phases.")
    if isinstance(change, DoorChange):
        check_doors(domain)
    if isinstance(change, GoalChange) and len(delivery_goals(domain)):
        raise InputError(f"In this domain the start decides the goal, so {name} cannot move it. Remove that.")
