"""Drawing a trial of Sarsa(λ), whose values belong to observations and not to states."""

from dataclasses import replace

import numpy as np

from skillexp.agents.sarsa import Sarsa, compute_features
from skillexp.environments.pictures import layout_of
from skillexp.mdp.dynamics import Dynamics
from skillexp.skills.table import assemble
lazy from skillexp.experiment.policy import Episode
lazy from skillexp.experiment.result import Trial

SIDE = 40  # points


def with_states(trial: Trial, episode: Episode) -> Trial:
    """The trial with a state at each point of a lattice in its plane; any other agent's trial as it is.

    The numbers of an observation that the plane leaves out are those at the episode's start.
    """
    agent, backdrop = trial.agent, trial.domain.layout and trial.domain.layout.backdrop
    if not isinstance(agent, Sarsa) or not backdrop or episode.points is None:
        return trial
    plane, points = list(backdrop.plane), np.tile(episode.points[0], (SIDE**2, 1))
    low, high = agent.basis.bounds[:, plane]
    points[:, plane] = low + (np.argwhere(np.ones((SIDE, SIDE))) + 0.5) / SIDE * (high - low)
    layout = layout_of(points, backdrop.names, backdrop.plane, None if backdrop.has_axes else backdrop)
    assert layout.backdrop
    layout = layout._replace(
        backdrop=layout.backdrop._replace(state_size=np.ptp(layout.backdrop.box(), axis=0) / SIDE)
    )
    dynamics = _standing_still(len(points), len(agent.weights))
    nowhere = np.empty(0, np.int32)
    return replace(
        trial,
        domain=replace(trial.domain, dynamics=dynamics, state_names=("",) * len(points), layout=layout),
        task=replace(trial.task, starts=nowhere, goals=nowhere),
        skills=assemble(dynamics, len(agent.weights), []),
        values=np.concatenate([_action_values(agent, point) for point in points]),
        agent=None,
        visits=None,
    )


def _action_values(agent: Sarsa, point: np.ndarray) -> np.ndarray:
    compute_features(basis := agent.test_basis._replace(seen=point))
    return agent.weights @ basis.features


def _standing_still(states: int, actions: int) -> Dynamics:
    first, moves = np.arange(states * actions + 1, dtype=np.int32), states * actions
    state, action = np.divmod(first[:-1], np.int32(actions))
    return Dynamics(first[::actions], action, first, state, np.ones(moves), np.zeros(moves, np.bool_))
