"""Families of domains, each of which can be made with about any number of states, with or without slips."""

from math import sqrt

import numpy as np

from skillexp import domains
from skillexp.mdp.build import Outcomes, build_domain
from skillexp.mdp.domain import Domain


def open_room(states: int, slip: float) -> Domain:
    return domains.empty_room(round(sqrt(states / 1.3)), round(sqrt(states * 1.3)), slip)


def lattice(states: int, slip: float) -> Domain:
    side = round(sqrt(states / 38))
    return domains.rooms(side, side, room_size=6, seed=11, slip=slip)


def maze(states: int, slip: float) -> Domain:
    return domains.maze(round(sqrt(states / 2.1)), seed=11, slip=slip)


def corridor(states: int, slip: float) -> Domain:
    return domains.empty_room(1, states, slip)


def office(states: int, slip: float) -> Domain:
    return domains.office(max(1, round(states / 1370)), seed=11, slip=slip)


def random_table(states: int, slip: float) -> Domain:
    """Three actions, each to a random state, of which the first go round them all. A slip takes another's."""
    rng = np.random.default_rng(11)
    beside = rng.integers(states, size=(states, 3))
    beside[:, 0] = np.roll(np.arange(states), -1)
    chance = np.where(np.eye(3), 1 - slip, slip / 2)
    action, taken = np.nonzero(chance)
    outcomes = Outcomes(np.arange(states)[:, None], action, beside[:, taken], chance[action, taken])
    return build_domain(outcomes, list(map(str, range(states))), ["a", "b", "c"], 0, states // 2)
