"""What each choice is worth by the learned model, given what each state is worth."""

from collections.abc import Sequence

import numpy as np

from skillexp.compiled import hot
from skillexp.mdp.discounting import discounted
from skillexp.mdp.experience import Experience
from skillexp.skills.model import Links, Policies, link, moves_as_choices
from skillexp.skills.reshaping import menu_of
from skillexp.skills.table import Layer, SkillTable, find_entry, find_moves

SWEEPS = 8  # with chance; without, one is exact


def back_up_once(
    table: SkillTable,
    layers: Sequence[Layer],
    experience: Experience,
    agent_state: np.ndarray,
    state_values: np.ndarray,
    gamma: float,
    values: np.ndarray,
) -> None:
    """Set the Q-value of each skill and tried action to R + γᵏ·V(s′), as expected if it runs to its end.

    `layers` are the table's skills on the states of `experience`, which `agent_state` maps to the table's.
    """
    dynamics = experience.dynamics
    moves, state_values = moves_as_choices(dynamics), state_values[agent_state]
    later = np.where(dynamics.ends, 0, state_values[dynamics.next_state])
    first_skill, first_move = (
        len(table.level) - sum(len(layer.target) for layer in layers),
        np.empty(0, np.int32),
    )
    tried = find_moves(menu_of(table, len(table.first_entry) - 1), agent_state[moves.state], dynamics.action)
    reward, discount = discounted(experience.rewards, experience.steps, gamma)
    earned = dynamics.probability * (reward + discount * later)
    values[np.flatnonzero(table.call < 0)[tried]] = np.add.reduceat(earned, dynamics.first_outcome[:-1])
    for layer in layers:
        policies = layer.policies
        first_move = policies.choice if layer.on_actions else first_move[policies.choice]
        links = link(moves, policies, first_move, policies.first_pair, dynamics.states)
        worth = state_values[policies.state]
        for _ in range(1 if dynamics.deterministic else SWEEPS):
            _sweep(links, dynamics.probability, reward, later, discount, worth)
        _store(table, policies, first_skill, agent_state, worth, values)
        first_skill += len(layer.target)


@hot
def _sweep(
    links: Links,
    probability: np.ndarray,
    reward: np.ndarray,
    later: np.ndarray,
    discount: np.ndarray,
    worth: np.ndarray,
) -> None:
    """A skill's pairs are listed nearest its target first, so values travel the whole way in one sweep."""
    for pair in range(len(worth)):
        total = 0.0
        for each in range(links.first_link[pair], links.first_link[pair + 1]):
            outcome, onward = links.outcome[each], links.next_pair[each]
            total += probability[outcome] * (
                reward[outcome] + discount[outcome] * (worth[onward] if onward >= 0 else later[outcome])
            )
        worth[pair] = total


@hot
def _store(
    table: SkillTable,
    policies: Policies,
    first_skill: int,
    agent_state: np.ndarray,
    worth: np.ndarray,
    values: np.ndarray,
) -> None:
    for skill in range(len(policies.first_pair) - 1):
        for pair in range(policies.first_pair[skill], policies.first_pair[skill + 1]):
            values[find_entry(table, agent_state[policies.state[pair]], first_skill + skill)] = worth[pair]
