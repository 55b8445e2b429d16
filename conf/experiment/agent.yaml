# @package _global_
# Ablation: the agent's learning rate and exploration.
sweep:
  domains: domain=four_rooms,hanoi
  methods: method=graphwave,louvain,primitive
  agent: agent.alpha=0.1,0.2,0.4,0.8 agent.epsilon=0.02,0.05,0.1,0.2
