"""The targets of a level's skills, and the shortest routes to them."""

import heapq
from typing import Any, NamedTuple

import numpy as np

from skillexp.compiled import draw_index, hot, index, kernel, new_stream, portable, record
from skillexp.mdp.dynamics import offsets, owners
from skillexp.mdp.grouping import distinct
from skillexp.prefetch import prefetch
from skillexp.progress import progress_bar
from skillexp.skills.model import BATCH, Choices, Policies

ANYWHERE = -1
PAIRS_AT_ONCE = 2**20  # between two looks at the progress bar


class SkillTargets(NamedTuple):
    """What each skill of a level is for. For subgoals, every state is a cluster of its own."""

    cluster: np.ndarray  # int32 [states]
    # bool [clusters]: whether all its states are endings. Only then may a skill end the episode to get there.
    only_endings: np.ndarray
    source: np.ndarray  # int32 [skills]: the cluster that it stays in, or ANYWHERE
    target: np.ndarray  # int32 [skills]
    reach: np.ndarray  # int32 [skills]: the most states that it covers
    first_gate: np.ndarray  # int32 [skills + 1]
    gate: np.ndarray  # int32: the states of the target that it can enter


def crossings(cluster: np.ndarray, acting: np.ndarray, below: Choices) -> SkillTargets:
    """A skill for each ordered pair of clusters that some choice can cross between.

    `acting` says of each state whether it has actions.
    """
    state = below.state if below.deterministic else below.state[owners(below.first_outcome)]
    found = [np.empty(0, np.int64)]
    for first in range(0, len(state), BATCH):
        source, entered = cluster[state[first : first + BATCH]], below.next_state[first : first + BATCH]
        crosses = source != cluster[entered]
        keys = source[crosses].astype(np.int64) << 32 | entered[crosses]
        # Neighbouring choices mostly cross at the same place; dropping those first keeps the sort small.
        found.append(keys[np.diff(keys, prepend=-1) != 0])
    keys = distinct(np.concatenate(found))
    gate = (keys & 0xFFFFFFFF).astype(np.int32)
    pairs, skill, gates = np.unique(keys - gate + cluster[gate], return_inverse=True, return_counts=True)
    source, target = (pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32)
    reach = np.bincount(cluster).astype(np.int32)[source]
    return SkillTargets(
        cluster,
        np.bincount(cluster, acting) == 0,
        source,
        target,
        reach,
        offsets(gates),
        gate[np.argsort(skill, kind="stable")],
    )


def subgoal_targets(subgoals: np.ndarray, reach: np.ndarray, acting: np.ndarray) -> SkillTargets:
    subgoals, first_gate = subgoals.astype(np.int32), np.arange(len(subgoals) + 1, dtype=np.int32)
    source = np.full(len(subgoals), ANYWHERE, np.int32)
    return SkillTargets(
        np.arange(len(acting), dtype=np.int32),
        ~acting,
        source,
        subgoals,
        reach.astype(np.int32),
        first_gate,
        subgoals,
    )


# An outcome that enters a state: its cost, the state that it leaves, and its choice, or ~choice if it ends
# the episode. What a search reads together lies together, since a large level does not fit the cache.
_ARRIVAL = record(cost="f8", earlier="i4", choice="i4")
# A state's cluster and its arrivals, and its best way so far for the last skill whose search met it.
_STATE = record(cluster="i4", first="i4", stop="i4", skill="i4", distance="f8", choice="i4", ties="i4")


@hot
def _list_arrivals(below: Choices, states: Any, arrivals: Any) -> None:
    """Group them by the state that they enter. Each state's `stop` must start at its `first`."""
    chance, outcome = len(below.next_state) > len(below.state), 0
    for choice in range(len(below.state)):
        while outcome < (below.first_outcome[choice + 1] if chance else choice + 1):
            entered = states[index(below.next_state[outcome])]
            arrival = arrivals[index(entered.stop)]
            arrival.cost = below.duration[choice] / (below.probability[outcome] if chance else 1.0)
            arrival.earlier, arrival.choice = below.state[choice], ~choice if below.ends[outcome] else choice
            entered.stop += below.next_state[outcome] != below.state[choice]  # Staying is never on a route.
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
    longest, states = np.zeros(len(targets.target)), np.empty(len(targets.cluster), _STATE)
    states["first"] = states["stop"] = offsets(np.bincount(below.next_state, minlength=len(states)))[:-1]
    states["cluster"], states["skill"] = targets.cluster, -1
    arrivals, stream, skill = np.empty(len(below.next_state), _ARRIVAL), new_stream(rng), 0
    _list_arrivals(below, states, arrivals)
    with progress_bar("routes", len(longest), "skills") as bar:
        while skill < len(longest):
            skill = _search(targets, arrivals, Routes(policies, longest), states, skill, stream)
            bar.update(skill - bar.n)
    pairs = policies.first_pair[-1]
    return Routes(Policies(policies.first_pair, policies.state[:pairs], policies.choice[:pairs]), longest)


@kernel
def _search(
    targets: SkillTargets, arrivals: Any, routes: Routes, states: Any, first: int, stream: np.ndarray
) -> int:
    """Dijkstra's search back from each skill's gates. SciPy's would cost a whole graph for each skill.

    It does some skills from the `first` on, and returns the next.
    """
    policies = routes.policies
    pairs = index(policies.first_pair[first])
    for skill in range(first, len(targets.target)):
        if pairs > policies.first_pair[first] + PAIRS_AT_ONCE:
            return skill
        source, target, stop = targets.source[skill], targets.target[skill], pairs + targets.reach[skill]
        queue = [
            (0.0, gate) for gate in targets.gate[targets.first_gate[skill] : targets.first_gate[skill + 1]]
        ]
        while queue and pairs < stop:
            distance, state = heapq.heappop(queue)
            here = states[index(state)]
            if distance > 0:
                if distance > here.distance:
                    continue
                policies.state[pairs], policies.choice[pairs] = state, here.choice
                routes.longest[skill], pairs = distance, pairs + 1
            place, may_end = index(here.first), distance == 0 and targets.only_endings[target]
            while place < here.stop:
                # One state's ways here mostly come together, and only the best need join the queue.
                earlier, is_nearer = arrivals[place].earlier, False
                known = states[index(earlier)]
                inside = known.cluster != target if source == ANYWHERE else known.cluster == source
                while place < here.stop and arrivals[place].earlier == earlier:
                    through, choice = distance + arrivals[place].cost, arrivals[place].choice
                    if inside and (choice >= 0 or may_end):
                        is_nearer |= _offer(known, skill, through, max(choice, ~choice), stream)
                    place = index(place + 1)
                if is_nearer:
                    heapq.heappush(queue, (known.distance, earlier))
                    prefetch(arrivals, index(known.first), 2)
        policies.first_pair[skill + 1] = pairs
    return len(targets.target)


@portable
def _offer(known: Any, skill: int, distance: float, choice: int, stream: np.ndarray) -> bool:
    """Let a state take this way if it is the best so far, or wins a tie. Return whether it is now nearer."""
    if known.skill != skill or distance < known.distance:
        known.skill, known.distance, known.choice, known.ties = skill, distance, choice, 1
        return True
    if distance == known.distance:
        known.ties += 1
        if draw_index(stream, known.ties) == 0:
            known.choice = choice
    return False
