"""How long skills take under chance and how often they succeed, from sampled runs, in linear time.

A run from one pair goes on only until it meets a pair that has been sampled, and takes over that pair's
figures from there. By the Markov property every estimate is unbiased.
"""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable, uniform
from skillexp.skills.model import Links

MOST_CHOICES = 10_000  # a run that has met no sampled pair by then has failed
_NEW, _WAITING, _SAMPLED = range(3)


class _Chain(NamedTuple):
    links: Links
    probability: np.ndarray  # [links]
    succeeds: np.ndarray  # [links]
    steps: np.ndarray  # [pairs]: what its choice takes
    leaves: np.ndarray  # [pairs]: the chance that its choice does not lead back to it
    duration: np.ndarray  # [pairs]
    success: np.ndarray  # [pairs]
    status: np.ndarray  # [pairs]


def sample_runs(
    links: Links, probability: np.ndarray, succeeds: np.ndarray, steps: np.ndarray, stream: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's duration and success. `probability` and `succeeds` are by link, and `steps` by pair."""
    leaves, duration, success = np.empty((3, len(steps)))
    status = np.full(len(steps), _NEW, np.int8)
    chain = _Chain(links, probability, succeeds, steps, leaves, duration, success, status)
    _sample_all(chain, np.empty((2, len(steps)), np.int32), stream)
    return duration, success


@hot
def _sample_all(chain: _Chain, room: np.ndarray, stream: np.ndarray) -> None:
    """Each pair waits for the one that it most likely leads to, which keeps its own runs short."""
    links, likeliest, waiting = chain.links, room[0], room[1]
    for pair in range(len(likeliest)):
        likeliest[pair], leaves, highest = -1, 0.0, 0.0
        for link in range(links.first_link[pair], links.first_link[pair + 1]):
            if links.next_pair[link] != pair:
                leaves += chain.probability[link]
                if chain.probability[link] > highest:
                    highest, likeliest[pair] = chain.probability[link], links.next_pair[link]
        chain.leaves[pair] = leaves or 1.0
    for start in range(len(likeliest)):
        pair, count = start, 0
        while pair >= 0 and chain.status[pair] == _NEW:
            chain.status[pair], waiting[count] = _WAITING, pair
            pair, count = likeliest[pair], count + 1
        for place in range(count - 1, -1, -1):
            _sample(chain, index(waiting[place]), stream)


@portable
def _sample(chain: _Chain, start: int, stream: np.ndarray) -> None:
    """One run begins with each of the pair's links, and counts by that link's chance."""
    links, duration, success = chain.links, chain.steps[start], 0.0
    for first in range(links.first_link[start], links.first_link[start + 1]):
        link, weight = index(first), chain.probability[first]
        for _ in range(MOST_CHOICES * (links.next_pair[link] != start)):
            pair = links.next_pair[link]
            if pair < 0:
                success += weight * chain.succeeds[link]
                break
            if chain.status[pair] == _SAMPLED:
                duration += weight * chain.duration[pair]
                success += weight * chain.success[pair]
                break
            duration += weight * chain.steps[pair] / chain.leaves[pair]
            link = _way_out(chain, index(pair), stream)
    chain.duration[start], chain.success[start] = (
        duration / chain.leaves[start],
        success / chain.leaves[start],
    )
    chain.status[start] = _SAMPLED


@portable
def _way_out(chain: _Chain, pair: int, stream: np.ndarray) -> int:
    """Draw one of the pair's links that do not lead back to it."""
    links = chain.links
    link, left = index(links.first_link[pair]), uniform(stream) * chain.leaves[pair]
    for each in range(link, index(links.first_link[pair + 1]) - 1):
        left -= chain.probability[index(each)] * (links.next_pair[index(each)] != pair)
        link += left >= 0
    return index(link)
