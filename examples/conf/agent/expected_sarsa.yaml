# Expected Sarsa over actions and skills.
_target_: my_agent.ExpectedSarsa
alpha: 0.4  # step size
gamma: 0.99  # discount
epsilon: 0.1  # chance of a random choice
