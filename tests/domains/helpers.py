"""Domains as plain dictionaries, for comparing them with other libraries and with each other."""

from collections import defaultdict
from importlib.resources import files

from skillexp.mdp.distances import Distances
from skillexp.mdp.dynamics import owners
from skillexp.mdp.task import make_mdp


def shipped_maps():
    root = files("simpleenvs") / "envs"
    folders = [root / kind / "data" for kind in ("discrete_rooms", "continuous_rooms")]
    return sorted(path for folder in folders for path in folder.iterdir() if path.name.endswith(".txt"))


def transitions(domain):
    """{(state, action): {(next state, reward, ends): probability}} under the default task, by name."""
    mdp, names = make_mdp(domain.dynamics, domain.task), domain.state_names
    state, found = domain.dynamics.move_state(), defaultdict(lambda: defaultdict(float))
    for outcome, move in enumerate(owners(mdp.first_outcome)):
        result = names[mdp.next_state[outcome]], round(mdp.reward[outcome], 9), bool(mdp.ends[outcome])
        action = domain.action_names[domain.dynamics.action[move]]
        found[names[state[move]], action][result] += mdp.probability[outcome]
    return {move: {key: round(p, 9) for key, p in results.items()} for move, results in found.items()}


def named(domain, states):
    return [domain.state_names[state] for state in states]


def described(domain):
    """Everything that a run's result depends on."""
    task = named(domain, domain.task.starts), named(domain, domain.task.goals)
    return domain.state_names, domain.action_names, transitions(domain), task, domain.schedule


def shortest_path(domain):
    return Distances(domain.dynamics).from_states(domain.task.starts)[domain.task.goals].min()


def edges(domain):
    return domain.graph.adjacency.nnz // 2


def written(folder, text, name="input.txt"):
    path = folder / name
    path.write_bytes(text.encode())
    return path
