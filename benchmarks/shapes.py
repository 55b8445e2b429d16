"""Growth on tables of other shapes than the built-in domains have, as users bring them. All have chance."""

from collections.abc import Iterator
from functools import partial
from math import isqrt

import networkx as nx
import numpy as np

from benchmarks.alone import cost_of
from benchmarks.growth import SLIP, described
from skillexp.mdp.build import Outcomes, build_domain
from skillexp.mdp.domain import Domain


def _domain(outcomes: Outcomes, states: int, goals: list[int]) -> Domain:
    actions = [str(action) for action in range(np.max(outcomes.action) + 1)]
    return build_domain(outcomes, list(map(str, range(states))), actions, 0, goals)


def _slipping(beside: np.ndarray, acting: np.ndarray, cost: np.ndarray | None = None) -> Outcomes:
    """`beside` [states, actions] is where each action leads. A slip takes another's. `cost` is by state."""
    actions = beside.shape[1]
    action, taken = np.indices((actions, actions)).reshape(2, -1)
    entered, chance = beside[acting][:, taken], np.where(action == taken, 1 - SLIP, SLIP / (actions - 1))
    return Outcomes(acting[:, None], action, entered, chance, reward=None if cost is None else -cost[entered])


def _room(states: int) -> np.ndarray:
    """[cells, 4]: the cell on each side of each, or itself at a wall."""
    side = isqrt(states)
    cell = np.pad(np.arange(side**2).reshape(side, side), 1, mode="edge")
    return np.stack([cell[:-2, 1:-1], cell[1:-1, :-2], cell[2:, 1:-1], cell[1:-1, 2:]], axis=2).reshape(-1, 4)


def room_with_a_reset(states: int) -> Domain:
    beside = np.pad(_room(states), [(0, 0), (0, 1)])
    return _domain(_slipping(beside, np.arange(len(beside))), len(beside), [len(beside) - 1])


def room_with_holes(states: int) -> Domain:
    """A twentieth of the cells are holes, which all lead to one ending."""
    beside = _room(states)
    cells = len(beside)
    is_hole = np.random.default_rng(11).random(cells) < 0.05
    is_hole[beside[[0, -1]]] = False
    beside[is_hole[beside]] = cells
    return _domain(_slipping(beside, np.flatnonzero(~is_hole)), cells + 1, [cells - 1])


def room_with_costs(states: int) -> Domain:
    beside = _room(states)
    cost = np.random.default_rng(11).uniform(1, 4, len(beside))
    return _domain(_slipping(beside, np.arange(len(beside)), cost), len(beside), [len(beside) - 1])


def _walk(network: nx.Graph) -> Domain:
    """An action for each neighbour. A slip stays in place."""
    moves = [(state, action, then) for state in network for action, then in enumerate(network[state])]
    state, action, then = np.array(moves).T
    outcomes = Outcomes(state, action, np.stack([then, state]), [[1 - SLIP], [SLIP]])
    return _domain(outcomes, len(network), [len(network) - 1])


def tree(states: int) -> Domain:
    return _walk(nx.full_rary_tree(2, states))


def small_world(states: int) -> Domain:
    return _walk(nx.connected_watts_strogatz_graph(states, 4, 0.05, seed=11))


def scale_free(states: int) -> Domain:
    return _walk(nx.barabasi_albert_graph(states, 2, seed=11))


def dense_random_table(states: int) -> Domain:
    """About forty neighbours for each state."""
    return _walk(nx.gnm_random_graph(states, 20 * states, seed=11))


def stock(states: int) -> Domain:
    """Order 0, 5, 10 or 15 items, and sell 0 to 14. Each step costs the distance from a half-full store."""
    level, order, sold = np.meshgrid(np.arange(states), np.arange(4), np.arange(15), indexing="ij")
    then = np.clip(level + 5 * order - sold, 0, states - 1)
    return _domain(Outcomes(level, order, then, 1 / 15, reward=-abs(level / states - 0.5)), states, [])


LARGE, SMALL = (10_000, 50_000), (2000, 10_000)
SHAPES = dict.fromkeys([tree, small_world, scale_free, room_with_a_reset], LARGE)
SHAPES |= {room_with_holes: LARGE, room_with_costs: LARGE, stock: SMALL, dense_random_table: LARGE}
SPECTRAL = [tree, room_with_a_reset, scale_free]  # on which the Laplacian's eigenvectors are hard to find


def measure() -> Iterator[tuple[str, str, str]]:
    cases = [(make, sizes, method) for make, sizes in SHAPES.items() for method in ("louvain", "graphwave")]
    cases += [(make, SMALL, method) for make in SPECTRAL for method in ("eigenoptions", "covering")]
    for make, sizes, method in cases:
        costs = [cost_of(partial(make, size), method) for size in sizes]
        stages = ", ".join(f"{stage} {seconds:.1f} s" for stage, seconds in costs[-1].stages.items())
        what = f"{make.__name__}, {method}, {sizes[0]:,} and {sizes[1]:,} states"
        yield what, f"{described(costs)}; {stages}", ""
