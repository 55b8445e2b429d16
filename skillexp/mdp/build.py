"""The one way to make a Domain: from a flat list of outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components, dijkstra

from skillexp.errors import InputError
from skillexp.mdp.distances import Distances
from skillexp.mdp.domain import Domain, Layout, Schedule
from skillexp.mdp.dynamics import Dynamics, edge_matrix, offsets
from skillexp.mdp.task import STEP_COST, Task
from skillexp.memory_limit import check_method_ahead, copies_that_fit

MAX_STATES = 2_000_000
BYTES_PER_STATE = 400  # while a domain is made
PROBABILITY_TOLERANCE = 1e-6
# The most by which rounded probabilities may miss a sum of 1, as 0.17 six times does.
MOST_ROUNDING = 0.02


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Parallel arrays with one item for each outcome, in any order. A scalar stands for all items."""

    state: ArrayLike
    action: ArrayLike
    next_state: ArrayLike
    probability: ArrayLike = 1.0
    ends: ArrayLike = False
    reward: ArrayLike | None = None  # None: every action costs the step cost


def check_size(states: float, cure: str) -> None:
    """Refuse a domain past the size limit. Call it before allocating anything of that size."""
    if states > MAX_STATES:
        raise InputError(f"The domain would have more than {MAX_STATES:,} states, which is the limit. {cure}")
    copies_that_fit(states, BYTES_PER_STATE, cure, "The domain")
    check_method_ahead(states)


def build_domain(
    outcomes: Outcomes,
    state_names: Sequence[str],
    action_names: Sequence[str],
    starts: ArrayLike,
    goals: ArrayLike = (),
    *,
    start_probability: ArrayLike | None = None,
    step_cost: float = STEP_COST,
    schedule: Schedule | None = None,
    layout: Layout | None = None,
) -> Domain:
    """Check a domain and keep what can be reached from its starts, with states in their given order.

    States and actions are indices into the names. Goals do not stop that search. A state without
    actions, or one entered only as the episode ends, becomes an ending. Starts are uniform unless
    `start_probability` weights them. Without a `schedule`, one is chosen by size.
    A move's probabilities are scaled to sum to 1 if only rounding keeps them from it.
    """
    check_size(len(state_names), "Use a smaller one.")
    starts, goals = np.atleast_1d(starts).astype(np.int32), np.unique(goals).astype(np.int32)
    weights = np.ones(len(starts)) if start_probability is None else np.asarray(start_probability, float)
    starts, weights = starts[weights > 0], weights[weights > 0]
    rows = _sorted_rows(outcomes)
    check_starts(starts, goals, rows["state"], state_names)

    rows["ends"] |= np.bincount(rows["state"], minlength=len(state_names))[rows["next_state"]] == 0
    kept = _live_states(rows, starts, len(state_names))
    live = kept[rows["state"]]
    rows = {key: column[live] for key, column in rows.items()}
    kept[rows["next_state"]] = True
    if len(lost := goals[~kept[goals]]):
        raise InputError(
            f"The goal {state_names[lost[0]]} cannot be reached from any start. Open a way, or move it."
        )

    index = (np.cumsum(kept) - 1).astype(np.int32)
    names = tuple(state_names[state] for state in np.flatnonzero(kept).tolist())
    rows["state"], rows["next_state"] = index[rows["state"]], index[rows["next_state"]]
    dynamics = _dynamics(rows, names, action_names)
    reward = None if outcomes.reward is None else rows["reward"]
    task = Task(index[starts], weights / weights.sum(), index[goals], step_cost, reward)
    return Domain(
        dynamics,
        task,
        names,
        tuple(action_names),
        schedule or schedule_by_size(dynamics, task),
        None if layout is None else layout._replace(positions=np.asarray(layout.positions)[kept]),
    )


def dynamics_of(
    outcomes: Outcomes, state_names: Sequence[str], action_names: Sequence[str]
) -> tuple[Dynamics, np.ndarray | None]:
    """The dynamics on all these states, reachable or not, and each outcome's reward if it has its own."""
    rows = _sorted_rows(outcomes)
    return _dynamics(rows, state_names, action_names), rows.get("reward")


def schedule_by_size(dynamics: Dynamics, task: Task) -> Schedule:
    """100 epochs of one step for each state, and evaluations of four times the way to the farthest state.

    Both are rounded up to hundreds. Where moves can be undone, no two states are more than half an
    evaluation apart, so the schedule serves any task.
    A domain with rewards of its own is evaluated by episode.
    """
    _, part = connected_components(
        edge_matrix(dynamics.outcome_state(), dynamics.next_state, dynamics.states), directed=False
    )
    one_in_each_part = task.starts[np.unique(part[task.starts], return_index=True)[1]]
    steps = Distances(dynamics).from_states(one_in_each_part)
    depth = int(steps[np.isfinite(steps)].max())
    mode = "steps" if task.reward is None else "episode"
    return Schedule(100, in_hundreds(dynamics.states), mode, in_hundreds(4 * depth))


def in_hundreds(steps: int) -> int:
    """`steps` rounded up to 100, 200, 300 and so on."""
    return 100 * max(1, -(-steps // 100))


def _sorted_rows(outcomes: Outcomes) -> dict[str, np.ndarray]:
    """The outcomes that can happen, as columns sorted by state and action."""
    types = {"state": np.int32, "action": np.int32, "next_state": np.int32}
    types |= {"probability": np.float64, "ends": np.bool_, "reward": np.float64}  # type: ignore[dict-item]
    given = {key: np.asarray(value, types[key]) for key, value in vars(outcomes).items() if value is not None}
    rows = dict(zip(given, map(np.ravel, np.broadcast_arrays(*given.values())), strict=True))
    if not ((rows["probability"] >= 0).all() and np.isfinite(rows.get("reward", 0)).all()):
        raise InputError("Probabilities must not be negative, and rewards must be finite numbers.")
    move = rows["state"].astype(np.int64) << 32 | rows["action"]
    order, possible = np.argsort(move, kind="stable"), rows["probability"] > 0
    if not possible.all():
        # An action with no possible outcome stays, to be refused for its sum.
        order = order[(possible | ~np.isin(move, move[possible]))[order]]
    return {key: column[order] for key, column in rows.items()}


def check_starts(starts: np.ndarray, goals: np.ndarray, acting: np.ndarray, names: Sequence[str]) -> None:
    """Refuse starts from which no episode can run. `acting` lists the states that have actions."""
    if len(starts) == 0:
        raise InputError("The domain has no start state. Name at least one.")
    if len(wrong := np.intersect1d(starts, goals)):
        raise InputError(f"The start {names[wrong[0]]} is also a goal. Move one of them.")
    if len(wrong := starts[~np.isin(starts, acting)]):
        raise InputError(f"The start {names[wrong[0]]} has no actions. Give it one, or start elsewhere.")


def _live_states(rows: dict[str, np.ndarray], starts: np.ndarray, states: int) -> np.ndarray:
    """Whether the agent can be in each state with the episode still running."""
    graph = edge_matrix(rows["state"][~rows["ends"]], rows["next_state"][~rows["ends"]], states)
    return np.isfinite(dijkstra(graph, indices=starts, unweighted=True, min_only=True))


def _dynamics(rows: dict[str, np.ndarray], names: Sequence[str], action_names: Sequence[str]) -> Dynamics:
    state, action = rows["state"], rows["action"]
    first = np.flatnonzero(np.diff(state, prepend=-1) | np.diff(action, prepend=-1))
    sizes = np.diff(first, append=len(state))
    totals = np.add.reduceat(rows["probability"], first)
    wrong = np.abs(totals - 1) > PROBABILITY_TOLERANCE
    if wrong.any():
        wrong &= np.abs(totals - 1) >= _rounding_error(rows["probability"], first)
    if wrong.any():
        move = np.argmax(wrong)
        raise InputError(
            f"The probabilities of action {action_names[action[first[move]]]} in state "
            f"{names[state[first[move]]]} sum to {totals[move]:.7g}. Make them sum to 1."
        )
    return Dynamics(
        offsets(np.bincount(state[first], minlength=len(names))),
        action[first],
        offsets(sizes),
        rows["next_state"],
        rows["probability"] / np.repeat(totals, sizes),
        rows["ends"],
    )


def _rounding_error(probability: np.ndarray, first: np.ndarray) -> np.ndarray:
    """For each move, a bound on how far rounding can have taken the sum of its probabilities from 1.

    `first` is each move's first outcome. The precision is that of the move's coarsest probability with two
    decimals or more. So 0.33 three times is thirds, but 0.3 three times is a mistake.
    """
    last_digit = np.zeros(len(probability))
    for decimals in range(6, 0, -1):
        fits = np.abs(probability.round(decimals) - probability) < 1e-12
        last_digit[fits] = 10.0**-decimals if decimals > 1 else 0
    bound = np.diff(first, append=len(probability)) * np.maximum.reduceat(last_digit, first) / 2
    return np.minimum(bound - 1e-9, MOST_ROUNDING + 1e-9)
