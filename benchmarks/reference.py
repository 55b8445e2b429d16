"""Our domains and skills behind the interfaces of `simpleoptions`, for benchmarks and as a test oracle.

Every call is a list or dictionary look-up, so that what is timed is its agent and not this adapter.
"""

import random

from simpleoptions import BaseEnvironment, BaseOption, OptionAgent, PrimitiveOption

from skillexp.mdp.domain import Domain
from skillexp.mdp.dynamics import owners
from skillexp.mdp.task import make_mdp
from skillexp.settings import Agent
from skillexp.skills.table import EXPLORING, SkillTable


class TableEnvironment(BaseEnvironment):
    """States are indices. Each ending leads to one further state, the only terminal one."""

    def __init__(self, domain: Domain) -> None:
        super().__init__()
        mdp, self.over = make_mdp(domain.dynamics, domain.task), domain.states
        self.starts, self.start_weights = mdp.starts.tolist(), domain.task.start_probability.tolist()
        self.moves: list[dict[int, list]] = [{} for _ in range(domain.states + 1)]
        state, action = domain.dynamics.move_state(), domain.dynamics.action
        for outcome, move in enumerate(owners(mdp.first_outcome)):
            ends, reward = bool(mdp.ends[outcome]), float(mdp.reward[outcome])
            result = self.over if ends else int(mdp.next_state[outcome]), reward, ends, {}
            self.moves[state[move]].setdefault(int(action[move]), []).append(
                (result, mdp.probability[outcome])
            )

    def reset(self, state=None):
        self.current_state = random.choices(self.starts, self.start_weights)[0]
        return self.current_state

    def step(self, action, state=None):
        ways = self.moves[self.current_state][action]
        result = ways[0][0] if len(ways) == 1 else random.choices(*zip(*ways, strict=True))[0]
        self.current_state = result[0]
        return result

    def get_state_space(self):
        return set(range(self.over + 1))

    def get_action_space(self):
        return {action for moves in self.moves for action in moves}

    def get_available_actions(self, state=None):
        return list(self.moves[state])

    def is_state_terminal(self, state=None):
        return state == self.over

    def get_initial_states(self):
        return self.starts

    def get_successors(self, state=None, actions=None):
        return [(result[:2], chance) for ways in self.moves[state].values() for result, chance in ways]

    def render(self, mode="human"):
        raise NotImplementedError

    def close(self):
        pass


class TableOption(BaseOption):
    def __init__(self, skill: int) -> None:
        self.key = 10**6 + skill  # apart from the actions, which it compares with by hash
        self.choices: dict[int, BaseOption] = {}

    def initiation(self, state):
        return state in self.choices

    def policy(self, state, test=False):
        return self.choices[state]

    def termination(self, state):
        return 0.0 if state in self.choices else 1.0

    def __hash__(self):
        return self.key

    def __eq__(self, other):
        return self.key == hash(other)


def reference_agent(
    domain: Domain, table: SkillTable, settings: Agent
) -> tuple[OptionAgent, list[BaseOption]]:
    """An agent with the same skills, and its option for each of them."""
    env, test_env, actions = TableEnvironment(domain), TableEnvironment(domain), len(domain.action_names)
    options = [PrimitiveOption(action, env) for action in range(actions)]
    options += map(TableOption, range(actions, len(table.level)))
    for entry, state in enumerate(owners(table.first_entry).tolist()):
        if table.call[entry] >= 0:
            options[table.skill[entry]].choices[state] = options[table.skill[table.call[entry]]]
    exploring = {options[skill] for skill in set(table.skill[table.role == EXPLORING])}
    for each in (env, test_env):
        each.set_options([option for option in options if option not in exploring])
        each.set_exploration_options(list(exploring))
    agent = OptionAgent(
        env,
        test_env,
        epsilon=settings.epsilon,
        macro_alpha=settings.alpha,
        intra_option_alpha=settings.alpha,
        gamma=settings.gamma,
        default_action_value=settings.initial_value,
        n_step_updates=settings.n_step,
    )
    return agent, options
