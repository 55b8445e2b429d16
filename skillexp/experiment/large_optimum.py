"""The optimal result of an evaluation for which backward induction, at states × steps, would take too long.

Where only arriving pays, the policy that takes the fewest steps on average is all but optimal. It is planned
as one skill that covers the domain, and its result is the mean of simulated evaluations.
"""

import numpy as np

from skillexp.compiled import hot, index, new_stream
from skillexp.mdp.task import MDP
from skillexp.skills.crossing import CrossingProblems
from skillexp.skills.model import moves_as_choices
from skillexp.skills.routes import shortest_routes
from skillexp.skills.solving import best_choices, optimality_gaps
from skillexp.skills.targets import SkillTargets
from skillexp.worlds.table import TableWorld

SIMULATED_STEPS, FEWEST_RUNS = 2**23, 64


def estimated_optimum(mdp: MDP, steps: int, restart: bool) -> float | None:
    """It depends on no seed. None if more than arriving pays, or if the goal can be lost for good."""
    step, prize = np.unique(mdp.reward[~mdp.ends]), np.unique(mdp.reward[mdp.ends])
    is_goal = np.bincount(mdp.next_state[mdp.arrives], minlength=len(mdp.first_move) - 1) > 0
    only_goals_end = np.array_equal(mdp.ends, is_goal[mdp.next_state]) and not is_goal[mdp.starts].any()
    if not (only_goals_end and len(step) == len(prize) == 1 and step[0] <= min(prize[0], 0)):
        return None
    rng = np.random.default_rng(0)
    action = _quickest_actions(mdp, is_goal, rng)
    if (action[~is_goal] < 0).any():
        return None
    runs = max(SIMULATED_STEPS // steps, FEWEST_RUNS)
    return _mean_result(TableWorld(mdp, new_stream(rng)), action, runs, steps, restart)


def _quickest_actions(mdp: MDP, is_goal: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each state's, or −1 where no goal can be reached."""
    moves, goals = moves_as_choices(mdp), np.flatnonzero(is_goal)
    # One skill, from cluster 0 to cluster 1, with the goals as its gates.
    skill = (np.array(each, np.int32) for each in ([0], [1], [len(is_goal)], [0, len(goals)], goals))
    targets = SkillTargets(is_goal.astype(np.int32), np.array([False, True]), *skill)
    routes = shortest_routes(targets, moves, rng)
    problem = CrossingProblems(targets, moves, routes).of(slice(None), routes.policies, exact=False)
    gaps = optimality_gaps(problem, routes.policies, exact=False)
    action = np.full(len(is_goal), -1, np.int32)
    action[routes.policies.state] = mdp.action[best_choices(problem, routes.policies, gaps, rng)]
    return action


@hot
def _mean_result(world: TableWorld, action: np.ndarray, runs: int, steps: int, restart: bool) -> float:
    total = 0.0
    for _ in range(runs):
        state, earned = world.reset(), 0.0
        for step in range(steps):
            response = world.step(state, index(action[state]), steps - step)
            state, earned = response.observation, earned + response.reward
            if response.terminated:
                if not restart:
                    break
                state = world.reset()
        total += earned
    return total / runs
