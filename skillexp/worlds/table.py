"""A world that is given as a table of outcomes."""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable, uniform
from skillexp.engine.interfaces import Response
from skillexp.mdp.grouping import find_sorted
from skillexp.mdp.sampling import draw
from skillexp.mdp.task import MDP
from skillexp.prefetch import CACHED_ITEMS, prefetch


class TableWorld(NamedTuple):
    """Observations are the MDP's states. Nothing is drawn from `stream` where there is only one way."""

    mdp: MDP
    stream: np.ndarray

    @hot
    def reset(self) -> int:
        starts, bounds = self.mdp.starts, self.mdp.start_bounds
        if len(starts) == 1:
            return index(starts[0])
        # With equal weights the first guess is right, however many starts there are.
        chance = uniform(self.stream)
        start = int(chance * len(starts))
        while chance < bounds[start]:
            start -= 1
        while chance >= bounds[start + 1]:
            start += 1
        return index(starts[start])

    @hot
    def step(self, observation: int, action: int, most: int) -> Response:
        mdp = self.mdp
        outcome = move = _find_move(mdp, observation, action)
        if mdp.ways != 1:
            first, stop = _first_outcome(mdp, move), _first_outcome(mdp, move + 1)
            outcome = index(draw(mdp.probability, first, stop, self.stream))
        if len(mdp.next_state) > CACHED_ITEMS:
            _prefetch_moves(mdp, index(mdp.next_state[outcome]))
        ends = mdp.ends[outcome]
        arrived = ends and mdp.arrives[outcome]
        return Response(index(mdp.next_state[outcome]), mdp.reward[outcome], ends, False, arrived, 1)

    @hot
    def list_actions(self, observation: int, actions: np.ndarray) -> int:
        first, stop = self.mdp.first_move[observation], self.mdp.first_move[observation + 1]
        for move in range(first, stop):
            actions[move - first] = self.mdp.action[move]
        return stop - first


@portable
def _prefetch_moves(mdp: MDP, state: int) -> None:
    """Ask for what the next step will read."""
    first = _first_outcome(mdp, state * mdp.actions if _allows_all(mdp) else index(mdp.first_move[state]))
    if not _allows_all(mdp):
        prefetch(mdp.move_of, state * mdp.actions, 1)
    if mdp.ways != 1:
        prefetch(mdp.probability, first, 2)
    prefetch(mdp.next_state, first, 1)
    prefetch(mdp.reward, first, 1)
    prefetch(mdp.ends, first, 1)


@portable
def _first_outcome(mdp: MDP, move: int) -> int:
    return index(move * mdp.ways if mdp.ways else mdp.first_outcome[move])


@portable
def _allows_all(mdp: MDP) -> bool:
    """Whether every action is allowed in every state, so that no move need be looked up."""
    return len(mdp.action) == (len(mdp.first_move) - 1) * mdp.actions


@portable
def _find_move(mdp: MDP, state: int, action: int) -> int:
    if _allows_all(mdp):
        return index(state * mdp.actions + action)
    if len(mdp.move_of):
        return index(mdp.move_of[index(state * mdp.actions + action)])
    return find_sorted(mdp.action, index(mdp.first_move[state]), index(mdp.first_move[state + 1]), action)
