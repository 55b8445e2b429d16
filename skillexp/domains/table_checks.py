"""Checking that a Gymnasium environment does what its table says, by acting in it with fixed seeds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import isclose, lgamma, log
from numbers import Integral
from typing import Any, NamedTuple

lazy import gymnasium as gym

from skillexp.errors import InputError

CHECKED_STEPS = 10_000
# An environment that follows its table passes a test of its probabilities but for once in e to this power.
MOST_SURPRISE = 20
DISCOUNT = 0.95  # of the search for outcomes that have seldom been seen
CURE = "Remove the setting or wrapper that does this, or correct P."


class Transition(NamedTuple):
    """One item of `P[state][action]`."""

    probability: float
    next_state: int
    reward: float
    terminated: bool


Table = dict[int, dict[int, list[Transition]]]


def contradicts(counts: Sequence[int], chances: Sequence[float]) -> bool:
    """Whether the counts are far likelier under unknown probabilities than under `chances`.

    The unknown ones have a Dirichlet prior around `chances`. The ratio of the two likelihoods bounds the
    chance of a false alarm (Ville's inequality), however small the counts and whenever counting stopped.
    """
    size, total = len(chances), sum(chances)
    surprise = lgamma(size) - lgamma(size + sum(counts))
    for count, chance in zip(counts, chances, strict=True):
        prior = size * chance / total
        surprise += lgamma(prior + count) - lgamma(prior) - count * log(chance / total)
    return surprise > MOST_SURPRISE


def checked_time_limit(env: Any, table: Table, id: str) -> int | None:
    """Refuse an environment that acts outside its table. Returns the steps after which it truncates."""
    _check_setup(env, id)
    walk = _Walk(env, table, id)
    env.reset(seed=0)
    # First see many outcomes, in episodes that no trap can hold. Then put off endings, to meet a limit.
    while walk.steps < CHECKED_STEPS // 2:
        walk.episode(min(max(200, len(table)), CHECKED_STEPS // 2), avoid_endings=False)
    while walk.steps < CHECKED_STEPS:
        walk.episode(CHECKED_STEPS - walk.steps, avoid_endings=True)
    _check_probabilities(walk.seen, table, id)
    limit = min(walk.truncated_after, default=env.spec and env.spec.max_episode_steps)
    if limit is not None and walk.longest > limit:
        raise InputError(
            f"{id} truncated one episode after {limit} steps and let another run for {walk.longest}. "
            "Only a fixed time limit is possible: list other endings in P as terminated."
        )
    return limit


def _check_setup(env: Any, id: str) -> None:
    """Refuse what may act too rarely for any walk to be sure of meeting it."""
    if getattr(env.unwrapped, "fickle_passenger", False):
        raise InputError(
            f"With fickle_passenger, {id} acts outside its table P. Remove it from domain.kwargs."
        )
    while isinstance(env, gym.Wrapper):
        if isinstance(env, gym.RewardWrapper | gym.ActionWrapper):
            raise InputError(f"With the wrapper {type(env).__name__}, {id} acts outside its table P. {CURE}")
        env = env.env


def _check_probabilities(seen: Mapping[tuple[int, int], list[int]], table: Table, id: str) -> None:
    """Test each move alone, and together with all that list the same probabilities."""
    alike = defaultdict(list)
    for state, action in seen:
        alike[tuple(outcome.probability for outcome in table[state][action])].append((state, action))
    for chances, moves in alike.items():
        for group in [*([move] for move in moves), moves] if len(chances) > 1 else []:
            counts = [sum(column) for column in zip(*(seen[move] for move in group), strict=True)]
            if contradicts(counts, chances):
                (state, action), rounded = group[0], [round(chance, 3) for chance in chances]
                raise InputError(
                    f"{id} acts outside its table P: moves such as action {action} in state {state} had "
                    f"their outcomes {counts} times, but P gives them {rounded}. {CURE}"
                )


class _Walk:
    """Steers by the table towards outcomes that have seldom been seen, which random actions would miss."""

    def __init__(self, env: Any, table: Table, id: str) -> None:
        self.env, self.table, self.id = env, table, id
        self.seen: dict[tuple[int, int], list[int]] = {}  # for each move, how often each outcome came
        self.truncated_after: set[int] = set()
        self.steps = self.longest = 0
        self._value: dict[int, float] = defaultdict(lambda: 1 / (1 - DISCOUNT))

    def episode(self, most_steps: int, avoid_endings: bool) -> None:
        state = start = observed_state(self.env.reset()[0], self.table, self.id)
        for length in range(1, most_steps + 1):
            ending = -1 / (1 - DISCOUNT) if avoid_endings else self._value[start]
            self._value[state], action = max((self._novelty(state, a, ending), a) for a in self.table[state])
            after, reward, terminated, truncated, _ = self.env.step(action)
            self._count(state, action, after, reward, terminated)
            self.steps, self.longest = self.steps + 1, max(self.longest, length)
            if truncated and not terminated:
                self.truncated_after.add(length)
            if terminated or truncated:
                return
            state = observed_state(after, self.table, self.id)

    def _novelty(self, state: int, action: int, ending: float) -> float:
        """How much that is new an action leads to, now and later, where an ending is worth `ending`."""
        outcomes = self.table[state][action]
        counts = self.seen.get((state, action)) or [0] * len(outcomes)
        return sum(
            chance * (1 / (1 + count) ** 2 + DISCOUNT * (ending if ends else self._value[after]))
            for (chance, after, _, ends), count in zip(outcomes, counts, strict=True)
        )

    def _count(self, state: int, action: int, after: Any, reward: float, terminated: bool) -> None:
        outcomes = self.table[state][action]
        for place, listed in enumerate(outcomes):
            same = isinstance(after, Integral) and (listed.next_state, listed.terminated) == (
                after,
                terminated,
            )
            if same and isclose(listed.reward, reward, rel_tol=1e-6):
                self.seen.setdefault((state, action), [0] * len(outcomes))[place] += 1
                return
        raise InputError(
            f"{self.id} acts outside its table P: action {action} in state {state} led to {after} with "
            f"reward {reward} and terminated={terminated}, which P does not list. {CURE}"
        )


def observed_state(observation: Any, table: Table, id: str) -> int:
    """The state that an observation stands for, in an episode that goes on."""
    if not isinstance(observation, Integral) or int(observation) not in table:
        raise InputError(
            f"{id} gave the observation {observation!r:.60}, which has no actions in its table P. {CURE}"
        )
    return int(observation)
