"""The shortest routes to the targets of a level's skills."""

from typing import Any, NamedTuple

import numpy as np

from skillexp.compiled import draw_index, hot, index, new_stream, portable, record
from skillexp.heap import Heap, drop_least, first_places, heap_room, set_key
from skillexp.mdp.dynamics import owners, spans
from skillexp.mdp.grouping import find_sorted
from skillexp.prefetch import prefetch
from skillexp.progress import progress_bar
from skillexp.skills.model import Choices, Policies, outcomes_of
from skillexp.skills.targets import ANYWHERE, SkillTargets

PAIRS_AT_ONCE = 2**20  # between two looks at the progress bar
# Arrivals at one state. A reset or a shared ending is a gate for every cluster, and each needs only its own.
CROWDED = 256

# An outcome that enters a state: its cost, the state that it leaves, and its choice, or ~choice if it ends
# the episode. What a search reads together lies together, since a large level does not fit the cache.
_ARRIVAL = record(cost="f8", earlier="i4", choice="i4")
# The best way so far from a state that the present skill's search has met.
_WAY = record(distance="f8", state="i4", choice="i4", ties="i4")
_AHEAD = 4  # gates between asking for memory and reading it


class _Search(NamedTuple):
    """A state's arrivals from its own cluster are group 2 × state, and those from other clusters the next.

    A skill that stays in a cluster needs only the second at its gates, and only the first elsewhere. If the
    skills run anywhere, all are in the second.
    """

    first_arrival: np.ndarray  # int32 [groups + 1]
    arrivals: Any  # _ARRIVAL
    # int32 [arrivals], only in crowded groups: the cluster that each leaves, by which they are sorted.
    source: np.ndarray
    ways: Any  # _WAY, in the order of meeting, so that a small skill's lie together
    way_of: np.ndarray  # int32 [states]: its way, or −1
    queue: Heap  # of ways, by distance and then by state
    stream: np.ndarray


def _new_search(targets: SkillTargets, below: Choices, stream: np.ndarray) -> _Search:
    states, anywhere = len(targets.cluster), ANYWHERE in targets.source[:1]
    cluster = np.arange(states, dtype=np.int32) if anywhere else targets.cluster
    first = np.zeros(2 * states + 2, np.int32)
    _list_arrivals(below, cluster, first[2:], np.empty(0, _ARRIVAL))
    arrivals = np.empty(np.cumsum(first, out=first)[-1], _ARRIVAL)
    _list_arrivals(below, cluster, first[1:], arrivals)
    ways, way_of = np.empty(states, _WAY), np.full(states, -1, np.int32)
    source = np.empty(0, np.int32) if anywhere else _sort_crowded(first[:-1], arrivals, cluster)
    return _Search(first[:-1], arrivals, source, ways, way_of, heap_room(states), stream)


def _sort_crowded(first_arrival: np.ndarray, arrivals: Any, cluster: np.ndarray) -> np.ndarray:
    """Sort each crowded group by the cluster that its arrivals leave, and return `_Search.source`."""
    places, begins = spans(first_arrival, np.flatnonzero(np.diff(first_arrival) > CROWDED))
    left, source = cluster[arrivals["earlier"][places]], np.empty(len(arrivals), np.int32)
    order = np.lexsort((left, owners(begins)))
    arrivals[places], source[places] = arrivals[places[order]], left[order]
    return source


@hot
def _list_arrivals(below: Choices, cluster: np.ndarray, free: np.ndarray, arrivals: Any) -> None:
    """Put each at its group's `free` place, which moves on. Given no room, this counts them."""
    for choice, state in enumerate(below.state):
        outcome, stop = outcomes_of(below, choice)
        while outcome < stop:
            entered = index(below.next_state[outcome])
            if entered != state:  # Staying is never on a route.
                group = 2 * entered + (cluster[entered] != cluster[index(state)])
                if len(arrivals):
                    arrival = arrivals[index(free[group])]
                    arrival.cost = below.duration[choice] / below.probability[outcome]
                    arrival.earlier, arrival.choice = state, ~choice if below.ends[outcome] else choice
                free[group] += 1
            outcome = index(outcome + 1)


class Routes(NamedTuple):
    policies: Policies
    longest: np.ndarray  # float64 [skills]: the steps from each skill's farthest state


def shortest_routes(targets: SkillTargets, below: Choices, rng: np.random.Generator) -> Routes:
    """Each skill's quickest choice in every state from which its target can be reached; ties are drawn.

    Without chance this is the exact plan. With chance, an outcome counts as its duration over its
    probability, which gives a sound policy to improve on.
    """
    room = int(targets.reach.sum(dtype=np.int64))
    policies = Policies(
        np.zeros(len(targets.target) + 1, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
    )
    longest, skill = np.zeros(len(targets.target)), 0
    search = _new_search(targets, below, new_stream(rng))
    with progress_bar("routes", len(longest), "skills") as bar:
        while skill < len(longest):
            skill = _route_skills(targets, search, Routes(policies, longest), skill)
            bar.update(skill - bar.n)
    pairs = policies.first_pair[-1]
    return Routes(Policies(policies.first_pair, policies.state[:pairs], policies.choice[:pairs]), longest)


@hot
def _route_skills(targets: SkillTargets, search: _Search, routes: Routes, first: int) -> int:
    """Dijkstra's search back from each skill's gates. SciPy's would cost a whole graph for each skill.

    It does some skills from the `first` on, and returns the next.
    """
    policies, queue = routes.policies, search.queue
    pairs = index(policies.first_pair[first])
    for skill in range(first, len(targets.target)):
        if pairs > policies.first_pair[first] + PAIRS_AT_ONCE:
            return skill
        gate, last_gate = index(targets.first_gate[skill]), index(targets.first_gate[skill + 1])
        stop, met, settled = pairs + targets.reach[skill], 0, 0
        while pairs < stop and (gate < last_gate or settled < met):
            if gate < last_gate:
                _prefetch_gates(search, targets.gate, gate)
                distance, state, gate = 0.0, index(targets.gate[gate]), index(gate + 1)
            else:
                way = search.ways[index(queue.item[0])]
                drop_least(queue, met - settled)
                _prefetch_arrivals(search, 2 * index(queue.rank[0]) + (targets.source[skill] == ANYWHERE))
                distance, state, settled = way.distance, index(way.state), settled + 1
                policies.state[pairs], policies.choice[pairs] = state, way.choice
                routes.longest[skill], pairs = distance, pairs + 1
            met = _look_back(targets, search, skill, state, distance, met, settled)
        policies.first_pair[skill + 1] = pairs
        for item in range(met):
            search.way_of[index(search.ways[item].state)] = -1
    return len(targets.target)


@portable
def _look_back(
    targets: SkillTargets, search: _Search, skill: int, state: int, distance: float, met: int, settled: int
) -> int:
    """Offer the ways through a gate or a settled state. Return how many states the search has now met."""
    source = int(targets.source[skill])
    crosses = distance == 0 or source == ANYWHERE
    may_end = distance == 0 and targets.only_endings[targets.target[skill]]
    group = 2 * state + crosses
    first, stop = index(search.first_arrival[group]), index(search.first_arrival[group + 1])
    if stop - first > CROWDED and source != ANYWHERE:
        last = find_sorted(search.source, first, stop, source)
        first, stop = find_sorted(search.source, first, stop, source - 1), last + 1
    for place in range(first, stop):
        arrival = search.arrivals[index(place)]
        earlier, through = index(arrival.earlier), distance + arrival.cost
        if (crosses and not _may_run(targets, skill, earlier)) or (arrival.choice < 0 and not may_end):
            continue
        item, is_new = index(search.way_of[earlier]), search.way_of[earlier] < 0
        if is_new:
            item, met = index(met), met + 1
            search.way_of[earlier], search.queue.place[item] = item, item - settled
            prefetch(search.first_arrival, 2 * earlier, 1)
        way, choice = search.ways[item], max(arrival.choice, ~arrival.choice)
        if is_new or through < way.distance:
            way.state, way.distance, way.choice, way.ties = earlier, through, choice, 1
            set_key(first_places(search.queue, met - settled), item, through, arrival.earlier)
        elif through == way.distance:
            way.ties += 1
            if draw_index(search.stream, way.ties) == 0:
                way.choice = choice
    return met


@portable
def _may_run(targets: SkillTargets, skill: int, state: int) -> bool:
    source, cluster = targets.source[skill], targets.cluster[state]
    return cluster != targets.target[skill] if source == ANYWHERE else cluster == source


@portable
def _prefetch_gates(search: _Search, gates: np.ndarray, gate: int) -> None:
    """Gates lie anywhere in memory, but those to come are known, even of later skills."""
    if gate + 2 * _AHEAD < len(gates):
        prefetch(search.first_arrival, 2 * index(gates[gate + 2 * _AHEAD]), 1)
        _prefetch_arrivals(search, 2 * index(gates[gate + _AHEAD]) + 1)


@portable
def _prefetch_arrivals(search: _Search, group: int) -> None:
    first, stop = index(search.first_arrival[group]), index(search.first_arrival[group + 1])
    prefetch(search.arrivals, first, min((stop - first) // 4 + 1, 12))
