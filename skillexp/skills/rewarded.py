"""Skills that earn as much as they can of a reward of their own."""

from collections.abc import Sequence

import numpy as np

from skillexp.compiled import hot
from skillexp.discovery.kinds import Rewards
from skillexp.errors import InputError
from skillexp.mdp.dynamics import offsets, owners, spans
from skillexp.progress import with_progress
from skillexp.skills.model import Choices, Links, Policies, can_take, link
from skillexp.skills.problem import Problem

# Both are relative to a skill's largest reward. A loop of ties cannot gain: TIE < NO_GAIN × (1 − γ).
NO_GAIN = 1e-9
TIE = 1e-13


def plan_rewards(
    rewards: Rewards, moves: Choices, names: Sequence[str], rng: np.random.Generator
) -> Policies:
    """Each skill's best move wherever it can still gain. One skill is solved at a time, to save memory."""
    acting = np.unique(moves.state)
    states, choices = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for skill, function in enumerate(with_progress("planning", rewards.functions, "skills")):
        if skill == 0 or rewards.stops is not None:
            allowed = acting if rewards.stops is None else acting[~np.isin(acting, rewards.stops[skill])]
            problem, links = _unrewarded_problem(moves, allowed, len(names))
            left, entered = moves.state[problem.choice][owners(links.first_link)], links.next_state
        reward = _checked_reward(function(left.copy(), entered.copy()), len(left), skill)
        scaled = problem._replace(reward=reward / (np.abs(reward).max(initial=0) or 1))
        pair_values, values = np.zeros(len(allowed)), np.zeros(len(problem.choice))
        _iterate(scaled, rewards.gamma, pair_values, values)
        chosen = problem.choice[problem.draw(problem.gaps(values, TIE), rng)]
        states.append(allowed[pair_values > NO_GAIN])
        choices.append(chosen[pair_values > NO_GAIN])
    policies = Policies(
        offsets(np.array([len(s) for s in states[1:]], int)), *map(np.concatenate, (states, choices))
    )
    _check_that_all_end(policies, moves, names)
    return policies


def _unrewarded_problem(moves: Choices, allowed: np.ndarray, states: int) -> tuple[Problem, Links]:
    """That of one skill which runs in the states `allowed`, with every reward still 0."""
    pairs = Policies(np.array([0, len(allowed)], np.int32), allowed, allowed)
    made, first_candidate = spans(offsets(np.bincount(moves.state, minlength=states)), allowed)
    links = link(moves, pairs, made, first_candidate[pairs.first_pair], states)
    per_link = links.next_pair, moves.probability[links.outcome], np.zeros(len(links.outcome))
    return Problem(first_candidate, made, moves.duration[made], links.first_link, *per_link), links


def _checked_reward(returned: object, steps: int, skill: int) -> np.ndarray:
    reward = np.asarray(returned)
    if reward.shape != (steps,) or reward.dtype.kind not in "biuf" or not np.isfinite(reward).all():
        raise InputError(
            f"Reward function {skill} must return one finite number for each of the {steps} steps that it is "
            f"given, but returned {reward.dtype} of shape {reward.shape}, or something not finite."
        )
    return reward.astype(np.float64)


def _check_that_all_end(policies: Policies, moves: Choices, names: Sequence[str]) -> None:
    links = link(moves, policies, policies.choice, policies.first_pair, len(names))
    ends = can_take(links.first_link, links.next_pair, links.next_pair < 0)
    if not ends.all():
        pair = np.argmin(ends)
        raise InputError(
            f"The skill of reward function {owners(policies.first_pair)[pair]} would never end from state "
            f"{names[policies.state[pair]]}, as it can gain in a loop. List where it ends in `stops`, "
            "or reward a difference such as f(next state) − f(state)."
        )


@hot
def _iterate(problem: Problem, gamma: float, pair_values: np.ndarray, values: np.ndarray) -> None:
    """Value iteration, where stopping is worth 0. It converges because γ is below 1."""
    change = np.inf
    while change > TIE / 100:
        change = 0.0
        for pair in range(len(pair_values)):
            best = pair_values[pair]
            for candidate in range(problem.first_candidate[pair], problem.first_candidate[pair + 1]):
                value = 0.0
                for each in range(problem.first_link[candidate], problem.first_link[candidate + 1]):
                    later = pair_values[problem.next_pair[each]] if problem.next_pair[each] >= 0 else 0.0
                    value += problem.probability[each] * (problem.reward[each] + gamma * later)
                values[candidate] = value
                best = max(best, value)
            change = max(change, best - pair_values[pair])
            pair_values[pair] = best
