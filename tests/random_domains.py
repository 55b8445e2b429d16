"""Small seeded domains, and plain-Python readings of a skill table, for property tests."""

from itertools import count

import numpy as np

from skillexp.discovery import louvain
from skillexp.errors import InputError
from skillexp.mdp.build import Outcomes, build_domain
from skillexp.mdp.dynamics import owners
from skillexp.settings import Louvain, Skills
from skillexp.skills.build import build_skills


def built(domain, found, **settings):
    return build_skills(domain, found, Skills(**settings), np.random.default_rng(0))


def chain_with_a_reset(states, slip):
    """One action, which goes on to the next state, or with the chance `slip` back to the first."""
    state = np.arange(states - 1)[:, None]
    outcomes = Outcomes(state, 0, np.hstack([state + 1, 0 * state]), [1 - slip, slip])
    return build_domain(outcomes, list(map(str, range(states))), ["on"], 0, states - 1)


def domain_of(rows, starts=(0,), goals=(), **options):
    """Rows are (state, action, next_state[, probability[, ends[, reward]]])."""
    columns = list(zip(*rows, strict=True))
    states, actions = max(*columns[0], *columns[2]) + 1, max(columns[1]) + 1
    names = [f"s{i}" for i in range(states)], [f"a{i}" for i in range(actions)]
    return build_domain(Outcomes(*columns), *names, starts, goals, **options)


def corridor(length, **options):
    rows = [(s, a, min(max(s + 2 * a - 1, 0), length - 1)) for s in range(length) for a in (0, 1)]
    return domain_of(rows, goals=[length - 1], **options)


def random_domain(seed, states=24, chance=True, rewards=False):
    """One-way moves among near states, with dead ends, endings and, if asked, chance and rewards."""
    for attempt in count():
        rng, rows = np.random.default_rng([seed, attempt]), []
        for state in range(states):
            for action in range(rng.choice(4, p=[0.04, 0.06, 0.3, 0.6])):
                for probability in rng.dirichlet(np.ones(rng.integers(1, 3) if chance else 1)):
                    ahead = (state + rng.integers(-3, 4)) % states
                    rows.append(
                        (state, action, ahead, probability, rng.random() < 0.04, rng.normal())[: 5 + rewards]
                    )
        try:
            domain = domain_of(rows, starts=[0, 1], goals=[states // 2], start_probability=[0.3, 0.7])
        except InputError:
            continue
        if domain.states > states * 0.7:
            return domain


def with_skills(domain, seed=0, resolution=0.05, **settings):
    """A Louvain hierarchy with all its levels, and the skills built on it."""
    rng = np.random.default_rng(seed)
    hierarchy = louvain(domain.graph, rng, Louvain(resolution, skip_levels=0))
    return hierarchy, build_skills(domain, hierarchy, Skills(**settings), rng)


def choices(table):
    """{skill: {state: the skill that it chooses there}}; an action has ~action there."""
    found = {skill: {} for skill in range(len(table.level))}
    for state, skill, call in zip(
        *map(np.ndarray.tolist, (owners(table.first_entry), table.skill, table.call)), strict=True
    ):
        found[skill][state] = int(table.skill[call]) if call >= 0 else call
    return found


def move_of(dynamics, state, action):
    first, stop = dynamics.first_move[state : state + 2]
    return first + dynamics.action[first:stop].tolist().index(action)


def run_skill(dynamics, chosen, skill, state, rng=None):
    """Call and return, by recursion. Gives the last state, the steps, and whether the episode ended."""
    if chosen[skill][state] < 0:
        first, stop = dynamics.first_outcome[move_of(dynamics, state, skill) :][:2]
        outcome = (
            first
            if stop == first + 1
            else first + rng.choice(stop - first, p=dynamics.probability[first:stop])
        )
        return int(dynamics.next_state[outcome]), 1, bool(dynamics.ends[outcome])
    steps, over = 0, False
    while state in chosen[skill] and not over:
        state, taken, over = run_skill(dynamics, chosen, chosen[skill][state], state, rng)
        steps += taken
        assert steps < 10**5, "the skill does not end"
    return state, steps, over
