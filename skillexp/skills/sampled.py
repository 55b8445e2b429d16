"""How long skills take under chance and how often they succeed, from sampled runs, in linear time.

A run from one pair goes on only until it meets a pair that has been sampled, and takes over that pair's
figures from there. By the Markov property such an estimate is unbiased.

Where a slip leads far back, each pair would have to run the whole way again. So a long run also lends what
was left of it to each pair that it passes, until that pair is sampled itself. That may bring a bias.
"""

from typing import NamedTuple

import numpy as np

from skillexp.compiled import hot, index, portable, uniform
from skillexp.skills.model import Links

LONG_RUN = 256  # choices
MOST_REPEATS = 10_000  # A run that comes back so often to pairs that it has passed counts as failed.
_UNKNOWN, _PASSED, _KNOWN = range(3)
_IN_LINE = -2  # in place of a pair's likeliest next one, once it waits to be sampled


class _Chain(NamedTuple):
    links: Links
    probability: np.ndarray  # [links]
    succeeds: np.ndarray  # [links]
    steps: np.ndarray  # [pairs]: what its choice takes
    leaves: np.ndarray  # [pairs]: the chance that its choice does not lead back to it
    duration: np.ndarray  # [pairs]
    success: np.ndarray  # [pairs]
    status: np.ndarray  # [pairs]: whether it has those figures
    passed: np.ndarray  # room for the pairs that a long run passes


def sample_runs(
    links: Links, probability: np.ndarray, succeeds: np.ndarray, steps: np.ndarray, stream: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's duration and success. `probability` and `succeeds` are by link, and `steps` by pair."""
    leaves, duration, success = np.empty((3, len(steps)))
    passed, likeliest, waiting = np.empty((3, len(steps)), np.int32)
    status = np.full(len(steps), _UNKNOWN, np.int8)
    chain = _Chain(links, probability, succeeds, steps, leaves, duration, success, status, passed)
    _sample_all(chain, likeliest, waiting, stream)
    return duration, success


@hot
def _sample_all(chain: _Chain, likeliest: np.ndarray, waiting: np.ndarray, stream: np.ndarray) -> None:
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
            _sample(chain, index(waiting[place]), stream)


@portable
def _sample(chain: _Chain, start: int, stream: np.ndarray) -> None:
    """One run begins with each of the pair's links, and counts by that link's chance."""
    links, duration, success = chain.links, chain.steps[start], 0.0
    for link in range(links.first_link[start], links.first_link[start + 1]):
        if links.next_pair[link] != start:
            steps, won = _run(chain, index(link), stream)
            duration += chain.probability[link] * steps
            success += chain.probability[link] * won
    chain.duration[start] = duration / chain.leaves[start]
    chain.success[start] = success / chain.leaves[start]
    chain.status[start] = _KNOWN


@portable
def _run(chain: _Chain, link: int, stream: np.ndarray) -> tuple[float, float]:
    """The steps and the success of one run, from this link on."""
    steps, success, choices, passed = 0.0, 0.0, 0, 0
    while choices < MOST_REPEATS + passed:
        pair = chain.links.next_pair[link]
        if pair < 0:
            success += chain.succeeds[link]
            break
        if chain.status[pair] == _KNOWN:
            steps, success = steps + chain.duration[pair], chain.success[pair]
            break
        if choices >= LONG_RUN and chain.status[pair] == _UNKNOWN:
            chain.status[pair], chain.duration[pair], chain.passed[passed] = _PASSED, steps, pair
            passed += 1
        steps, choices = steps + chain.steps[pair] / chain.leaves[pair], choices + 1
        link = _way_out(chain, index(pair), stream)
    for place in range(passed):
        own = chain.passed[place]
        chain.status[own], chain.duration[own], chain.success[own] = (
            _KNOWN,
            steps - chain.duration[own],
            success,
        )
    return steps, success


@portable
def _way_out(chain: _Chain, pair: int, stream: np.ndarray) -> int:
    """Draw one of the pair's links that do not lead back to it."""
    links = chain.links
    link, left = index(links.first_link[pair]), uniform(stream) * chain.leaves[pair]
    for each in range(link, index(links.first_link[pair + 1]) - 1):
        left -= chain.probability[index(each)] * (links.next_pair[index(each)] != pair)
        link += left >= 0
    return index(link)
