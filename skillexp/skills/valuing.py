"""What each choice is worth by the learned model, given what each state is worth."""

from collections.abc import Sequence

import numpy as np

from skillexp.compiled import hot
from skillexp.mdp.discounting import discounted
from skillexp.mdp.experience import Experience
from skillexp.skills.model import Links, Policies, link, moves_as_choices
from skillexp.skills.reshaping import menu_of
from skillexp.skills.table import VALUED, Layer, SkillTable, find_entry, find_moves

# With chance, for the first backup and for each that goes on from there. Without, one sweep is exact.
SWEEPS, LATER_SWEEPS = 8, 4


def back_up(
    table: SkillTable,
    layers: Sequence[Layer],
    experience: Experience,
    agent_state: np.ndarray,
    times: int,
    state_values: np.ndarray,
    gamma: float,
    values: np.ndarray,
) -> None:
    """Set the Q-value of each skill and tried action to R + γᵏ·V(s′), as expected if it runs to its end.

    This is done so many `times`, each with the V that the one before left. `layers` are the table's skills on
    the states of `experience`, which `agent_state` maps to the table's.
    """
    dynamics, skills = experience.dynamics, []
    moves, state_values = moves_as_choices(dynamics), state_values[agent_state]
    tried = find_moves(menu_of(table, len(table.first_entry) - 1), agent_state[moves.state], dynamics.action)
    tried = np.flatnonzero(table.call < 0)[tried]
    reward, discount = discounted(experience.rewards, experience.steps, gamma)
    first_skill, first_move = len(table.level) - sum(len(layer.target) for layer in layers), moves.state[:0]
    for layer in layers:
        policies, entries = layer.policies, np.empty(len(layer.policies.state), np.int32)
        first_move = policies.choice if layer.on_actions else first_move[policies.choice]
        _find_entries(table, policies, first_skill, agent_state, entries)
        links = link(moves, policies, first_move, policies.first_pair, dynamics.states)
        skills.append((links, entries, state_values[policies.state]))
        first_skill += len(layer.target)
    for time in range(times):
        if time:
            _take_highest(table, agent_state, values, state_values)
        later = np.where(dynamics.ends, 0, state_values[dynamics.next_state])
        earned = dynamics.probability * (reward + discount * later)
        values[tried] = np.add.reduceat(earned, dynamics.first_outcome[:-1])
        for links, entries, worth in skills:
            for _ in range(1 if dynamics.deterministic else LATER_SWEEPS if time else SWEEPS):
                _sweep(links, dynamics.probability, reward, later, discount, worth)
            values[entries] = worth


@hot
def _take_highest(
    table: SkillTable, agent_state: np.ndarray, values: np.ndarray, highest: np.ndarray
) -> None:
    for place, state in enumerate(agent_state):
        highest[place] = -np.inf
        for entry in range(table.first_entry[state], table.first_entry[state + 1]):
            if table.role[entry] == VALUED:
                highest[place] = max(highest[place], values[entry])
        if highest[place] == -np.inf:  # an ending
            highest[place] = 0.0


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
def _find_entries(
    table: SkillTable, policies: Policies, first_skill: int, agent_state: np.ndarray, entries: np.ndarray
) -> None:
    for skill in range(len(policies.first_pair) - 1):
        for pair in range(policies.first_pair[skill], policies.first_pair[skill + 1]):
            entries[pair] = find_entry(table, agent_state[policies.state[pair]], first_skill + skill)
