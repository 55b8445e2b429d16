"""A method that reads trajectories: subgoals by diverse density (McGovern and Barto 2001)."""

import numpy as np

from skillexp import Subgoals


def diverse_density(graph, rng, subgoals, margin):
    """States that lie on the episodes that reached a reward, and not on the others."""
    score, eligible = np.zeros(graph.states), np.ones(graph.states, bool)
    paid = False
    for episode in graph.experience.trajectories:
        inside = np.isin(np.arange(graph.states), episode.states)
        if episode.terminated and episode.rewards[-1] > 0:
            score, paid = score + np.log(np.where(inside, 0.9, 0.1)), True
            # Every such episode passes the states next to its start and its end, so those say nothing.
            eligible[episode.states[:margin]] = eligible[episode.states[-margin:]] = False
        elif episode.terminated:
            score += np.log(np.where(inside, 0.1, 0.9))
    best = [state for state in np.argsort(-score, kind="stable") if eligible[state]]
    return Subgoals(best[:subgoals] if paid else [])
