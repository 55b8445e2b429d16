"""The state graph: all that a discovery method may know of a domain."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from threading import Lock
from typing import Any, Concatenate

import numpy as np
from scipy import sparse
lazy import networkx as nx

from skillexp.errors import InputError
from skillexp.mdp.dynamics import Dynamics, edge_matrix, owners
from skillexp.mdp.experience import Experience


class Memo:
    """Values by key, each computed once however many threads ask for it."""

    def __init__(self) -> None:
        self._slots: dict[Hashable, tuple[Lock, list[Any]]] = {}

    def get[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        lock, value = self._slots.setdefault(key, (Lock(), []))
        with lock:
            if not value:
                value.append(compute())
        return value[0]


@dataclass(frozen=True, eq=False)
class StateGraph:
    """Undirected, unweighted and without self-loops. Nodes are state indices. It may be disconnected."""

    adjacency: sparse.csr_array  # float64 ones, int32 sorted indices, symmetric
    dynamics: Dynamics
    names: Sequence[str]
    _experience: Experience | None = field(default=None, repr=False)
    experience_was_used: bool = field(default=False, init=False, repr=False)
    _shared: Memo = field(default_factory=Memo, init=False, repr=False)
    _stages: Memo = field(default_factory=Memo, init=False, repr=False)
    _original: StateGraph | None = field(default=None, init=False, repr=False)

    @property
    def states(self) -> int:
        return len(self.names)

    @property
    def is_learned(self) -> bool:
        """Whether it holds only what the agent has seen so far."""
        return self._experience is not None

    @property
    def experience(self) -> Experience:
        """Visits, counts, rewards and trajectories, which only a learned model has."""
        if self._experience is None:
            raise InputError("This method uses graph.experience, which needs model=learned. Set that.")
        vars(self._original or self)["experience_was_used"] = True
        return self._experience

    def to_networkx(self) -> nx.Graph:
        """A new NetworkX graph with the nodes 0 to states − 1, in that order."""
        graph = nx.empty_graph(self.states)
        tail, head = edge_list(self.adjacency)
        graph.add_edges_from(zip(tail.tolist(), head.tolist(), strict=True))
        return graph

    def shared[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, called once for each key however many trials ask. Each run has keys of its own."""
        return self._shared.get(key, compute)

    def private_copy(self, shared: Memo) -> StateGraph:
        """A copy with arrays of its own, whose `shared` keeps its values in `shared`.

        A function marked `shared_stage` still works on the original, whatever is done to the copy.
        """
        arrays = Dynamics._make(array.copy() for array in self.dynamics)
        copy = StateGraph(self.adjacency.copy(), arrays, tuple(self.names), self._experience)
        vars(copy).update(_shared=shared, _original=self._original or self)
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        return StateGraph, (self.adjacency, self.dynamics, self.names)


def shared_stage[**P, T](
    function: Callable[Concatenate[StateGraph, P], T],
) -> Callable[Concatenate[StateGraph, P], T]:
    """Compute `function(graph, *arguments)` once for all runs on a domain, for each set of arguments.

    The arguments must be hashable, and must be all that the result depends on besides the graph.
    Every caller gets the same object, so copy it before you change it or hand it to a user.
    """

    @wraps(function)
    def once(graph: StateGraph, /, *args: P.args, **kwargs: P.kwargs) -> T:
        original = graph._original or graph
        key = (function, args, *kwargs.items())
        return original._stages.get(key, lambda: function(original, *args, **kwargs))

    return once


def state_graph(dynamics: Dynamics, names: Sequence[str], experience: Experience | None = None) -> StateGraph:
    """Join two states wherever some action can lead from one to the other."""
    moved = dynamics.outcome_state() != dynamics.next_state
    tail, head = dynamics.outcome_state()[moved], dynamics.next_state[moved]
    edges = (np.concatenate([tail, head]), np.concatenate([head, tail]))
    adjacency = edge_matrix(*edges, dynamics.states)
    adjacency.data[:] = 1
    return StateGraph(adjacency, dynamics, names, experience)


def edge_list(adjacency: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The lower and the higher end of each edge of a symmetric matrix, in the order of its rows."""
    tail, head = owners(adjacency.indptr), adjacency.indices
    return tail[tail < head], head[tail < head]
