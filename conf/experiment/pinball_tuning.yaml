# @package _global_
# Eighteen settings each for Sarsa(λ), Q-learning with and without skills, and prioritized sweeping.
tracking:
  experiment: pinball_tuning
sweep:
  domains: domain=pinball domain.layout=easy,hard trials=3 seed=1
  agents:
    - agent=sarsa_lambda agent.order=3,5,7 agent.alpha=0.0003,0.001,0.003 agent.gamma=0.99,0.997
    - method=primitive,louvain agent.epsilon=0.03,0.1,0.2 agent.alpha_decay=0,0.02,0.2 agent.gamma=0.99,0.995
    - method=primitive agent=prioritized_sweeping
      agent.epsilon=0.03,0.1,0.2 agent.planning_steps=10,50,100 agent.gamma=0.99,0.995
