"""Discovery methods: from a state graph to a hierarchy, subgoals or rewards.

numba, NetworkX and igraph are imported only once a method needs them.
"""

from skillexp import catalog
from skillexp.discovery.auto import auto
from skillexp.discovery.baselines.betweenness import edge_betweenness, node_betweenness
from skillexp.discovery.baselines.controls import primitive, random
from skillexp.discovery.baselines.propagation import label_propagation
from skillexp.discovery.baselines.spectral import covering, eigenoptions
from skillexp.discovery.calling import Method
from skillexp.discovery.check import split_disconnected
from skillexp.discovery.graphwave.method import graphwave, graphwave_choice
from skillexp.discovery.hierarchy_file import file
from skillexp.discovery.kinds import Discovery, Hierarchy, Rewards, Subgoals
from skillexp.discovery.modularity.methods import leiden, louvain
from skillexp.errors import InputError

METHODS = tuple(catalog.METHODS)

__all__ = [
    "METHODS",
    "Discovery",
    "Hierarchy",
    "Rewards",
    "Subgoals",
    "auto",
    "covering",
    "edge_betweenness",
    "eigenoptions",
    "file",
    "graphwave",
    "graphwave_choice",
    "label_propagation",
    "leiden",
    "louvain",
    "node_betweenness",
    "primitive",
    "random",
    "split_disconnected",
]


def method_function(method: Method | str) -> Method:
    """A function as it is, or the built-in of this name."""
    if callable(method):
        return method
    if method not in METHODS:
        raise InputError(f"The method must be a function or one of {', '.join(METHODS)}, not {method!r}.")
    return globals()[method]
