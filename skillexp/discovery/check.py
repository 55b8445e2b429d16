"""Checks what a method returned, and puts it in one form."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np

from skillexp.catalog import DISCOUNT
from skillexp.discovery.graph_tools.partitions import as_hierarchy, connected_pieces, count_clusters
from skillexp.discovery.kinds import Discovery, Hierarchy, Rewards, Subgoals
from skillexp.errors import InputError
from skillexp.mdp.graph import StateGraph
from skillexp.rules import FLAG

SPLIT = "Give each piece its own label, or return skillexp.discovery.split_disconnected(graph, levels)."


def checked(found: Any, graph: StateGraph) -> Discovery:
    """`found` with int32 arrays, and with clusters numbered in the order of their first states.

    A hierarchy may also be one partition or several, finest first. A partition is a label for each
    state, a dict from states to labels, or a collection of sets of states.
    """
    if found is None:
        return None
    if isinstance(found, Subgoals):
        return _subgoals(found, graph)
    if isinstance(found, Rewards):
        return _rewards(found, graph)
    return connected_hierarchy(found, graph, SPLIT)


def split_disconnected(graph: StateGraph, levels: Any) -> Hierarchy:
    """Nested partitions, in any form that a method may return, with each connected piece as a cluster."""
    return as_hierarchy(
        (connected_pieces(graph.adjacency, level) for level in _nested(levels, graph)), graph.states
    )


def connected_hierarchy(levels: Any, graph: StateGraph, cure: str) -> Hierarchy:
    """The partitions as a Hierarchy. `cure` ends the error for a cluster that is not connected."""
    given = _nested(levels, graph)
    split = [connected_pieces(graph.adjacency, level) for level in given]
    for index, (labels, piece) in enumerate(zip(given, split, strict=True)):
        if apart := _split_pair(labels, piece, graph):
            raise InputError(
                f"A cluster of level {index + 1} is not connected: no path inside it joins {apart}. {cure}"
            )
    return as_hierarchy(split, graph.states)


def _nested(found: Any, graph: StateGraph) -> list[np.ndarray]:
    """The labels of each level of what a method returned. Levels that do not nest are refused."""
    partitions = _partitions(found.labels if isinstance(found, Hierarchy) else found, graph.states)
    levels = [_labels(partition, f"Level {index + 1}", graph) for index, partition in enumerate(partitions)]
    for index in range(1, len(levels)):
        if apart := _split_pair(levels[index - 1], levels[index], graph):
            backwards = not _split_pair(levels[index], levels[index - 1], graph)
            raise InputError(
                f"The levels do not nest: {apart} share a cluster at level {index} "
                f"but not at level {index + 1}. "
                + (
                    "Put the finest level first."
                    if backwards
                    else "Make each level by merging whole clusters."
                )
            )
    return levels


def _split_pair(labels: np.ndarray, other: np.ndarray, graph: StateGraph) -> str:
    """The names of two states that are together in `labels` and apart in `other`, or nothing."""
    member = np.empty(count_clusters(labels), np.int64)
    member[labels] = np.arange(len(labels))
    if not len(strays := np.flatnonzero(other != other[member[labels]])):
        return ""
    return f"{graph.names[strays[0]]} and {graph.names[member[labels[strays[0]]]]}"


def _is_collection(value: object) -> bool:
    return (
        isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0
    )


def _unwrapped(partition: Any) -> Any:
    """igraph's clustering or a pandas Series as a dict from states to labels; a DataFrame as its columns.

    Read as sequences, they would give clusters, labels without their index, and the columns' names.
    """
    if isinstance(getattr(partition, "columns", None), Iterable):
        return [partition[name] for name in partition.columns]
    if hasattr(partition, "membership"):
        return dict(enumerate(partition.membership))
    if hasattr(partition, "to_dict") and partition.ndim == 1 and partition.index.dtype.kind in "iu":
        return partition.to_dict()
    return partition


def _partitions(found: Any, states: int) -> list[Any]:
    """What a method returned as a list of partitions, whether it is one partition or several."""
    found = _unwrapped(found)
    if not _is_collection(found):
        raise InputError(
            f"A method must return a Hierarchy, a list of partitions, Subgoals, Rewards or None, "
            f"not {found!r:.60}."
        )
    if isinstance(found, Mapping):
        return [found]
    if isinstance(found, Set) and not all(map(_is_collection, found)):
        raise InputError("A set of states is no partition. If these are subgoals, return Subgoals(states).")
    items = [list(i) if _is_collection(i) and not hasattr(i, "__len__") else _unwrapped(i) for i in found]
    if not all(map(_is_collection, items)):
        return [items]
    if any(isinstance(item, Mapping) or _is_collection(next(iter(item), None)) for item in items):
        return items
    sets = any(isinstance(item, Set) for item in items)
    return [items] if sets or (len(items) > 1 and sum(map(len, items)) == states) else items


def _labels(partition: Any, level: str, graph: StateGraph) -> np.ndarray:
    """A partition as labels from 0 without gaps."""
    if isinstance(partition, Mapping):
        partition = _in_state_order(list(partition), list(partition.values()), level, graph)
    elif len(partition) and all(map(_is_collection, partition)):
        members = [state for cluster in partition for state in cluster]
        owner = [index for index, cluster in enumerate(partition) for _ in cluster]
        partition = _in_state_order(members, owner, level, graph)
    if len(partition) != graph.states:
        raise InputError(
            f"{level} has {len(partition):,} labels for {graph.states:,} states. Give each state one label; "
            "or, if these are subgoals, return Subgoals(states)."
        )
    labels = _array(partition)
    if (
        labels.dtype.kind == "U"
        and labels.ndim == 1
        and not all(isinstance(label, str) for label in partition)
    ):
        # NumPy has turned every label into text, which hides NaN and makes 1 and "1" the same.
        labels = _array([f"{isinstance(each, str)}{each}" if each == each else None for each in partition])
    if labels.shape != (graph.states,) or labels.dtype.kind not in "biufU" or (labels != labels).any():
        raise InputError(f"{level} must have a number or a string as the label of every state, and no NaN.")
    return np.unique(labels, return_inverse=True)[1]


def _array(values: Any) -> np.ndarray:
    """An array of any collection. Ragged input gives an array of objects."""
    if isinstance(values, np.ndarray) and values.dtype != object:
        return values
    try:
        return np.asarray(list(values) if _is_collection(values) else values)
    except ValueError:
        return np.array([None])


def _in_state_order(states: list[Any], labels: list[Any], level: str, graph: StateGraph) -> list[Any]:
    """The labels of `states`, reordered by state. Each state must be listed once."""
    indices = _states(states, level, graph)
    times = np.bincount(indices, minlength=graph.states)
    if (times != 1).any():
        state = int(np.argmax(times != 1))
        raise InputError(
            f"{level} puts state {state} ({graph.names[state]}) in {times[state]} clusters. "
            "Put every state in exactly one."
        )
    return [labels[index] for index in np.argsort(indices).tolist()]


def _whole_numbers(values: Any, least: int, most: int, rule: str) -> np.ndarray:
    array = np.atleast_1d(_array(values))
    if array.size and (array.ndim != 1 or array.dtype.kind not in "iu"):
        raise InputError(f"{rule}, not {values!r:.60}.")
    if len(wrong := array[(array < least) | (array > most)]):
        raise InputError(f"{rule}, not {wrong[0]}.")
    return array.astype(np.int32).ravel()


def _states(values: Any, what: str, graph: StateGraph) -> np.ndarray:
    last = graph.states - 1
    return _whole_numbers(values, 0, last, f"{what} must hold state indices, whole numbers from 0 to {last}")


def _states_by_skill(lists: Any, skills: int, what: str, graph: StateGraph) -> tuple[np.ndarray, ...] | None:
    if lists is None:
        return None
    lists = list(lists) if _is_collection(lists) else None
    if lists is None or len(lists) != skills:
        raise InputError(f"{what} must be None, or a list of states for each of the {skills} skills.")
    return tuple(np.unique(_states(states, what, graph)) for states in lists)


def _number_by_skill(values: Any, skills: int, what: str) -> np.ndarray | None:
    if values is None:
        return None
    numbers = _whole_numbers(values, 1, 2**31 - 1, f"{what} must hold whole numbers of at least 1")
    if len(numbers) not in (1, skills):
        raise InputError(f"{what} must be one number, or one for each of the {skills} subgoals.")
    return np.resize(numbers, skills)


def _subgoals(found: Subgoals, graph: StateGraph) -> Subgoals:
    states = _states(found.states, "Subgoals.states", graph)
    reach = _number_by_skill(found.reach, len(states), "Subgoals.reach")
    level = _number_by_skill(found.level, len(states), "Subgoals.level")
    starts = _states_by_skill(found.starts, len(states), "Subgoals.starts", graph)
    used = [] if level is None else np.unique(level).tolist()
    if used != list(range(1, len(used) + 1)):
        raise InputError(f"Subgoals.level must use every level from 1 to the highest, not only {used}.")
    if len(used) > 1 and starts is not None:
        raise InputError("Subgoals.level cannot be above 1 together with Subgoals.starts. Leave one out.")
    return replace(found, states=states, reach=reach, starts=starts, level=level)


def _rewards(found: Rewards, graph: StateGraph) -> Rewards:
    functions: Any = tuple(found.functions) if _is_collection(found.functions) else [None]
    if not all(map(callable, functions)):
        raise InputError("Rewards.functions must be a list of functions of (states, next_states).")
    DISCOUNT.check("Rewards.gamma", found.gamma)
    FLAG.check("Rewards.exploration_only", found.exploration_only)
    stops = _states_by_skill(found.stops, len(functions), "Rewards.stops", graph)
    return replace(found, functions=functions, gamma=float(found.gamma), stops=stops)
