"""Discovery methods: from a state graph to a hierarchy, subgoals or rewards.

Modules import numba, NetworkX and igraph only once a method needs them, so that this package is cheap to import.
"""

from skillexp.discovery.check import split_disconnected
from skillexp.discovery.controls import primitive
from skillexp.discovery.found import Found, Hierarchy, Rewards, Subgoals
from skillexp.discovery.modularity import louvain
from skillexp.discovery.structural import graphwave

__all__ = [
    "Found",
    "Hierarchy",
    "Rewards",
    "Subgoals",
    "graphwave",
    "louvain",
    "primitive",
    "split_disconnected",
]
