"""The state graph: all that a discovery method may know of a domain."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from scipy import sparse

from skillexp.mdp.dynamics import Dynamics, edge_matrix

if TYPE_CHECKING:
    import networkx as nx

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class StateGraph:
    """Undirected, unweighted and without self-loops. Nodes are state indices. It may be disconnected."""

    adjacency: sparse.csr_array  # float64 ones, int32 sorted indices, symmetric
    dynamics: Dynamics
    names: Sequence[str]
    _shared: dict[Hashable, tuple[Lock, list[Any]]] = field(default_factory=dict, repr=False)

    @property
    def states(self) -> int:
        return len(self.names)

    def to_networkx(self) -> "nx.Graph":
        """A new NetworkX graph with the nodes 0 to states − 1, in that order."""
        import networkx as nx

        graph = nx.empty_graph(self.states)
        upper = sparse.triu(self.adjacency, format="coo")
        graph.add_edges_from(zip(upper.row.tolist(), upper.col.tolist(), strict=True))
        return graph

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, called once for this graph and key however many trials or threads ask."""
        lock, value = self._shared.setdefault(key, (Lock(), []))
        with lock:
            if not value:
                value.append(compute())
        return value[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return StateGraph, (self.adjacency, self.dynamics, self.names)


def state_graph(dynamics: Dynamics, names: Sequence[str]) -> StateGraph:
    """Join two states wherever some action can lead from one to the other."""
    moved = dynamics.outcome_state() != dynamics.next_state
    tail, head = dynamics.outcome_state()[moved], dynamics.next_state[moved]
    edges = (np.concatenate([tail, head]), np.concatenate([head, tail]))
    adjacency = edge_matrix(*edges, dynamics.states)
    adjacency.data[:] = 1
    return StateGraph(adjacency, dynamics, names)
