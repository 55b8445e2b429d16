"""How long skills take under chance and how often they succeed, from sampled runs, in linear time.

A run from one pair goes on only until it meets a pair that has been sampled, and takes over that pair's
figures from there. By the Markov property such an estimate is unbiased.

Where slips lead far back, or leave a skill little headway, the runs are long and a few of them decide all
figures. Sampling then gives up.
"""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable, uniform
from skillexp.skills.model import Links

CHOICES_PER_LINK = 4  # the most that the runs may take on average
_IN_LINE = -2  # in place of a pair's likeliest next one, once it waits to be sampled


class _Chain(NamedTuple):
    links: Links
    probability: np.ndarray  # [links]
    succeeds: np.ndarray  # [links]
    steps: np.ndarray  # [pairs]: what its choice takes
    leaves: np.ndarray  # [pairs]: the chance that its choice does not lead back to it
    duration: np.ndarray  # [pairs]
    success: np.ndarray  # [pairs]
    is_sampled: np.ndarray  # [pairs]: whether it has those figures


def sample_runs(
    links: Links, probability: np.ndarray, succeeds: np.ndarray, steps: np.ndarray, stream: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """Each pair's duration and success, or None if the runs are too long.

    `probability` and `succeeds` are by link, and `steps` by pair.
    """
    leaves, duration, success = np.empty((3, len(steps)))
    likeliest, waiting = np.empty((2, len(steps)), np.int32)
    is_sampled = np.zeros(len(steps), np.bool_)
    chain = _Chain(links, probability, succeeds, steps, leaves, duration, success, is_sampled)
    _sample_all(chain, likeliest, waiting, int(CHOICES_PER_LINK * len(probability)), stream)
    return (duration, success) if is_sampled.all() else None


@hot
def _sample_all(
    chain: _Chain, likeliest: np.ndarray, waiting: np.ndarray, choices_left: int, stream: np.ndarray
) -> None:
    """Each pair waits for the one that it most likely leads to, which keeps its own runs short."""
    links = chain.links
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
        while pair >= 0 and likeliest[pair] != _IN_LINE:
            waiting[count], count, onward = pair, count + 1, likeliest[pair]
            likeliest[pair], pair = _IN_LINE, onward
        for place in range(count - 1, -1, -1):
            choices_left = _sample(chain, index(waiting[place]), choices_left, stream)
            if choices_left < 0:
                return


@portable
def _sample(chain: _Chain, start: int, choices_left: int, stream: np.ndarray) -> int:
    """One run begins with each of the pair's links, and counts by that link's chance.

    Return how many choices are left to later runs, or −1 if these needed more.
    """
    links, duration, success = chain.links, chain.steps[start], 0.0
    for first in range(links.first_link[start], links.first_link[start + 1]):
        link, pair, steps = index(first), links.next_pair[first], 0.0
        if pair == start:
            continue
        while pair >= 0 and not chain.is_sampled[pair]:
            if choices_left == 0:
                return -1
            steps, choices_left = steps + chain.steps[pair] / chain.leaves[pair], choices_left - 1
            link = _way_out(chain, index(pair), stream)
            pair = links.next_pair[link]
        duration += chain.probability[first] * (steps + chain.duration[pair] if pair >= 0 else steps)
        success += chain.probability[first] * (chain.success[pair] if pair >= 0 else chain.succeeds[link])
    chain.duration[start] = duration / chain.leaves[start]
    chain.success[start] = success / chain.leaves[start]
    chain.is_sampled[start] = True
    return choices_left


@portable
def _way_out(chain: _Chain, pair: int, stream: np.ndarray) -> int:
    """Draw one of the pair's links that do not lead back to it."""
    links = chain.links
    link, left = index(links.first_link[pair]), uniform(stream) * chain.leaves[pair]
    for each in range(link, index(links.first_link[pair + 1]) - 1):
        left -= chain.probability[index(each)] * (links.next_pair[index(each)] != pair)
        link += left >= 0
    return index(link)
