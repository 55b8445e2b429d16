import networkx as nx
import numpy as np
import pytest

from skillexp import domains
from skillexp.skills.frontier import PARTS, frontier_layer


@pytest.mark.parametrize("seed", range(3))
def test_each_skill_takes_a_shortest_path_to_its_part_from_every_other_state(seed):
    rng, dynamics = np.random.default_rng(seed), domains.four_rooms().dynamics
    gates = np.sort(rng.choice(dynamics.states, 3 * PARTS, replace=False))
    policies = frontier_layer(dynamics, np.isin(np.arange(dynamics.states), gates), rng).policies
    backwards = nx.DiGraph(zip(dynamics.next_state, dynamics.outcome_state(), strict=True))
    for skill, part in enumerate(np.split(gates, PARTS)):
        steps = nx.multi_source_dijkstra_path_length(backwards, set(part))
        own = slice(*policies.first_pair[skill : skill + 2])
        assert sorted(policies.state[own]) == sorted(set(steps) - set(part))
        for state, move in zip(policies.state[own], policies.choice[own], strict=True):
            assert steps[dynamics.next_state[move]] == steps[state] - 1
