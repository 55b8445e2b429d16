"""A domain from a start state and a successor function."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from skillexp.domains.naming import distinct_names, several
from skillexp.environments.pictures import layout_of
from skillexp.errors import InputError
from skillexp.mdp.build import MAX_STATES, Outcomes, build_domain, check_size
from skillexp.mdp.domain import Domain, Layout, Schedule
from skillexp.progress import progress_bar
from skillexp.recipes import with_recipe


@with_recipe
def from_successors(
    start: Any,
    successors: Callable[[Any], Mapping[Any, Any] | Iterable[Any] | None],
    goal: Any = None,
    *,
    reward: Callable[[Any, Any, Any], float] | None = None,
    name: Callable[[Any], str] = str,
    position: Callable[[Any], tuple[float, float]] | None = None,
    schedule: Schedule | None = None,
) -> Domain:
    """The domain of every state that can be reached from `start`. A state is any hashable value.

    start: a state, or a list or set of states.
    successors: from a state to `{action: next state}`, or to a list of next states. In place of a
        next state, `{next state: probability}` is a random outcome. A state without successors is an ending.
    goal: a state, a list or set of states, or a function that says whether a state is a goal.
    reward: from (state, action, next state) to the reward, in place of the step cost.
    name: from a state to its name in files and messages.
    position: from a state to its (row, column) in pictures, with rows running downwards.
    """
    if goal is None and reward is None:
        raise InputError("The domain has no task. Give a goal or a reward function.")
    index = _States()
    actions: dict[Hashable, int] = {}
    starts = [index.of(state) for state in several(start)]
    rows, chances, rewards = array("i"), array("d"), array("d")
    with progress_bar("finding states", 0, "states") as bar:
        for source, state in enumerate(index.states):  # the list grows as states are met
            for action, next_state, probability in _outcomes(successors(state)):
                rows.extend((source, actions.setdefault(action, len(actions)), index.of(next_state)))
                chances.append(probability)
                if reward is not None:
                    rewards.append(reward(state, action, next_state))
            bar.update()
    return build_domain(
        Outcomes(rows[0::3], rows[1::3], rows[2::3], chances, reward=None if reward is None else rewards),
        distinct_names(index.states, name),
        [str(action) for action in actions],
        starts,
        _goals(goal, index),
        schedule=schedule,
        layout=position and _layout([position(state) for state in index.states]),
    )


def _layout(places: list[Any]) -> Layout:
    """A map if each state has a cell of its own. States that share a place are set side by side in it."""
    try:
        positions = np.array(places, float)
    except TypeError, ValueError:
        positions = np.empty(0)
    if positions.shape != (len(places), 2) or not np.isfinite(positions).all():
        raise InputError("`position` must return two finite numbers, a row and a column, for every state.")
    if len(np.unique(positions, axis=0)) < len(positions):
        return layout_of(positions[:, ::-1], ("column", "row"), (0, 1), has_axes=False)
    is_map = (positions % 1 == 0).all() and (np.ptp(positions, axis=0) + 1).prod() <= 10 * len(positions)
    return Layout(positions.astype(int) if is_map else positions, cells=bool(is_map))


class _States:
    """Numbers states in the order in which they are met."""

    def __init__(self) -> None:
        self.states: list[Hashable] = []
        self.numbers: dict[Hashable, int] = {}

    def of(self, state: Hashable) -> int:
        try:
            number = self.numbers.setdefault(state, len(self.states))
        except TypeError:
            raise InputError(
                f"The state {state!r} is not hashable. Use tuples, strings or numbers."
            ) from None
        if number == len(self.states):
            self.states.append(state)
            check_size(
                number + 1, "Goals do not stop the search: bound it by giving some states no successors."
            )
        return number


def _outcomes(moves: Mapping[Any, Any] | Iterable[Any] | None) -> Iterator[tuple[Any, Any, float]]:
    """(action, next state, probability) for each outcome that can happen."""
    if isinstance(moves, str) or not isinstance(moves, Iterable | None):
        raise InputError(
            f"The successor function returned {moves!r}. Return a dict or a list of next states."
        )
    ordered = several(moves) if isinstance(moves, set) else () if moves is None else moves
    for count, (action, result) in enumerate(
        moves.items() if isinstance(moves, Mapping) else enumerate(ordered)
    ):
        if count > MAX_STATES:
            raise InputError(f"A state has more than {MAX_STATES:,} successors. Return fewer.")
        if not isinstance(result, dict):
            yield action, result, 1.0
        elif any(result.values()):
            yield from ((action, state, chance) for state, chance in result.items() if chance != 0)
        else:
            raise InputError(f"The probabilities of action {action} sum to 0. Make them sum to 1.")


def _goals(goal: Any, index: _States) -> list[int]:
    if goal is None:
        return []
    wanted = list(filter(goal, index.states)) if callable(goal) else several(goal)
    if not wanted:
        raise InputError("No goal can be reached from any start. Check the goal and the successor function.")
    for state in wanted:
        if state not in index.numbers:
            raise InputError(f"The goal {state!r} cannot be reached from any start. Open a way, or move it.")
    return [index.numbers[state] for state in wanted]
