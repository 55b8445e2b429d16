"""Discovery methods: from a state graph to a hierarchy, subgoals or rewards.

numba, NetworkX and igraph are imported only once a method needs them.
"""

from skillexp import catalog
from skillexp.discovery.auto import auto
from skillexp.discovery.baselines.betweenness import edge_betweenness, node_betweenness
from skillexp.discovery.baselines.controls import primitive, random
from skillexp.discovery.baselines.propagation import label_propagation
from skillexp.discovery.baselines.spectral import covering, eigenoptions
from skillexp.discovery.check import split_disconnected
from skillexp.discovery.graphwave.method import graphwave
from skillexp.discovery.hierarchy_file import file
from skillexp.discovery.kinds import Discovery, Hierarchy, Rewards, Subgoals
from skillexp.discovery.modularity.methods import leiden, louvain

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
    "label_propagation",
    "leiden",
    "louvain",
    "node_betweenness",
    "primitive",
    "random",
    "split_disconnected",
]
