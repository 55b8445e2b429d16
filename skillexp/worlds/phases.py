"""Worlds that change: one table for each phase of a trial, all on the same states and actions."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from skillexp.catalog import PATH
from skillexp.domains.grid import Cell, grid, read_map
from skillexp.domains.table import table
from skillexp.mdp.build import Outcomes, check_size, dynamics_of
from skillexp.mdp.domain import Domain, Layout
from skillexp.mdp.dynamics import owners


def read_phases(domain: Domain, phases: Sequence[Domain | str | Path]) -> list[Domain]:
    """Files are read as the domain was: as maps with its slip, or else as tables with its starts.

    A map that marks no start or no goal keeps the domain's.
    """
    starts, goals = (
        [domain.state_names[state] for state in own] for own in (domain.task.starts, domain.task.goals)
    )

    def read(path: str | Path) -> Domain:
        PATH.check("change.paths", path)
        if domain.slip is None:
            return table(path, starts, goals or None)
        cells = read_map(path)[0]
        start, goal = (
            None if (cells == mark).any() else own or None
            for mark, own in ((Cell.START, starts), (Cell.GOAL, goals))
        )
        return grid(path, domain.slip, start, goal)

    return [phase if isinstance(phase, Domain) else read(phase) for phase in phases]


def on_common_states(domains: Sequence[Domain]) -> list[Domain]:
    """The same domains, each with the states and actions of them all, which are matched by name.

    The first domain's states keep their numbers. A state that a domain lacks has no moves in or out.
    """
    states = {
        name: place for place, name in enumerate(dict.fromkeys(chain(*(d.state_names for d in domains))))
    }
    actions = {
        name: place for place, name in enumerate(dict.fromkeys(chain(*(d.action_names for d in domains))))
    }
    check_size(len(states), "Use fewer or smaller phases.")
    numbers = [np.array([states[name] for name in domain.state_names], np.int32) for domain in domains]
    state_names, action_names, layout = tuple(states), tuple(actions), _common_layout(domains, numbers)
    common = []
    for domain, number in zip(domains, numbers, strict=True):
        old, task = domain.dynamics, domain.task
        action = np.array([actions[name] for name in domain.action_names])[old.action][
            owners(old.first_outcome)
        ]
        outcomes = Outcomes(
            number[old.outcome_state()],
            action,
            number[old.next_state],
            old.probability,
            old.ends,
            task.reward,
        )
        dynamics, reward = dynamics_of(outcomes, state_names, action_names)
        task = replace(task, starts=number[task.starts], goals=number[task.goals], reward=reward)
        names = {"state_names": state_names, "action_names": action_names}
        common.append(replace(domain, dynamics=dynamics, task=task, layout=layout, **names))  # type: ignore[arg-type]
    return common


def _common_layout(domains: Sequence[Domain], numbers: Sequence[np.ndarray]) -> Layout | None:
    layouts = [domain.layout for domain in domains if domain.layout is not None]
    if len(layouts) < len(domains):
        return None
    positions = np.zeros(
        (max(map(np.max, numbers)) + 1, 2), np.result_type(*(each.positions for each in layouts))
    )
    for layout, number in zip(layouts, numbers, strict=True):
        positions[number] = layout.positions
    return Layout(positions, all(layout.cells for layout in layouts))
